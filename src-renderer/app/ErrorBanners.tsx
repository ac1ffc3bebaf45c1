import type { ReactNode } from 'react';
import { reconnect, useConnection } from '../rpc/events';
import { discardSaves, type Keep, retrySaves, saveKeeping, useSaves } from '../rpc/saves';
import { Button } from '../ui/Button';
import { Callout } from '../ui/feedback';

/** Faults that belong to no one screen, and so stand above all of them. */
export function Troubles(): ReactNode {
  const { lost, failure } = useConnection();
  const unsaved = useSaves((saves) => saves.failure);
  const conflict = useSaves((saves) => saves.conflict);
  // A failure shows here again.
  const keep = (whose: Keep) => (): void => void saveKeeping(whose).catch(() => undefined);
  const saveActions = conflict ? (
    <>
      <Button onClick={keep('mine')}>Keep mine</Button>
      <Button onClick={keep('theirs')}>Keep theirs</Button>
    </>
  ) : (
    <>
      <Button onClick={retrySaves}>Save again</Button>
      <Button variant="quiet" onClick={discardSaves}>
        Discard them
      </Button>
    </>
  );
  return (
    <div className="banners">
      {lost && (
        <Callout tone="bad" action={<Button onClick={reconnect}>Reconnect</Button>}>
          {lost}
        </Callout>
      )}
      {unsaved && (
        <Callout tone="bad" action={saveActions}>
          {unsaved}
        </Callout>
      )}
      {failure && (
        <Callout
          tone="warn"
          action={<Button onClick={() => useConnection.setState({ failure: undefined })}>Dismiss</Button>}
        >
          Following your logs went wrong, so a session may be out of date. {failure}
        </Callout>
      )}
    </div>
  );
}
