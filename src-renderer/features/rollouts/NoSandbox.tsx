import type { ReactNode } from 'react';
import { Choice } from '../../ui/Choice';
import { Callout } from '../../ui/feedback';

/** Going without the sandbox is never remembered: it is asked for anew each time. */
export function NoSandboxField({ off, onOff }: { off: boolean; onOff: (off: boolean) => void }): ReactNode {
  return (
    <details>
      <summary className="faint">Sandbox: {off ? 'off' : 'on'}</summary>
      <div className="stack" style={{ marginTop: 8 }}>
        <Choice label="Run without a sandbox" checked={off} onChange={onOff} />
        {off && (
          <Callout tone="warn">
            Agents and checks will have all your rights, your files and the network, and can read the answers. The
            report will say so.
          </Callout>
        )}
      </div>
    </details>
  );
}
