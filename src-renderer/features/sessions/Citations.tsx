import type { ReactNode } from 'react';

/** Without `onJump`, there is no session to jump to. */
export function Citations({ requests, onJump }: { requests: number[]; onJump?: (request: number) => void }): ReactNode {
  return requests.map((n) => (
    <button
      key={n}
      type="button"
      className="badge"
      data-tone={onJump ? 'accent' : 'neutral'}
      title={onJump && 'Show it in the transcript'}
      disabled={!onJump}
      onClick={() => onJump?.(n)}
    >
      request {n}
    </button>
  ));
}
