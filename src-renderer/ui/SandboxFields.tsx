import type { ReactNode } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { splitTrimmedLines, splitWords } from '../lib/lists';
import { Callout } from './feedback';
import { ConvertedField } from './fields';

/** What the user lets into the sandbox, for trials, grading and reruns alike. */
export const useSandboxAccess = create(
  persist(() => ({ allow: [] as string[], variables: [] as string[] }), { name: 'cutpoint:sandbox' }),
);

export const ACCESS_FIELDS = {
  allow: { label: 'Folders that commands may read', placeholder: 'One on each line, such as a conda environment' },
  variables: { label: 'Environment variables that commands get', placeholder: 'Names, with spaces between' },
};

/** Going without the sandbox is never remembered: it is asked for anew each time. */
export function SandboxFields({ off, onOff }: { off: boolean; onOff: (off: boolean) => void }): ReactNode {
  const { allow, variables } = useSandboxAccess();
  const opened = allow.length + variables.length;
  return (
    <details>
      <summary className="faint">
        Sandbox: {off ? 'off' : `no network, ${opened > 0 ? `${opened} let in` : 'nothing extra let in'}`}
      </summary>
      <div className="stack" style={{ marginTop: 8 }}>
        <ConvertedField
          {...ACCESS_FIELDS.allow}
          mono
          lines={1}
          value={allow.join('\n')}
          onChange={(text) => useSandboxAccess.setState({ allow: splitTrimmedLines(text) })}
        />
        <ConvertedField
          {...ACCESS_FIELDS.variables}
          mono
          value={variables.join(' ')}
          onChange={(text) => useSandboxAccess.setState({ variables: splitWords(text) })}
        />
        <label className="row">
          <input type="checkbox" checked={off} onChange={(event) => onOff(event.target.checked)} />
          Run without a sandbox
        </label>
        {off && <Callout tone="warn">Commands will have all your rights, your files and the network.</Callout>}
      </div>
    </details>
  );
}
