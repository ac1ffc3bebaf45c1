import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, type CallOptions } from '../../rpc/client';
import { refresh } from '../../rpc/queries';
import { type DialogReport, ReportingDialog } from '../../ui/dialogs';
import { Callout, Loaded } from '../../ui/feedback';
import type { RecorderStatus } from './queries';

export interface HookChange extends Pick<RecorderStatus['hooks'][number], 'agent' | 'title'> {
  action: 'install' | 'uninstall';
}

const WORDS = {
  install: { verb: 'Install', done: 'The hook is in', rest: 'The rest of the file stays as it is.' },
  uninstall: { verb: 'Uninstall', done: 'The hook is out of', rest: 'Snapshots stay until you prune them.' },
};
const TONES: Record<string, string> = { '+': 'good', '-': 'bad' };

function Patch({ diff }: { diff: string }): ReactNode {
  // The first two lines only name the file.
  const lines = diff.trimEnd().split('\n').slice(2);
  return (
    <pre className="patch output" role="group" aria-label="The change" tabIndex={0}>
      {lines.map((line, index) => (
        <span key={index} data-tone={TONES[line.charAt(0)]}>
          {line}
        </span>
      ))}
    </pre>
  );
}

/** Shows what would change in the agent's own settings, and writes nothing until the user agrees. */
export function HookDialog({ agent, title: name, action, onClose }: HookChange & { onClose: () => void }): ReactNode {
  const { verb, done, rest } = WORDS[action];
  const plan = useQuery({
    queryKey: ['hook-plan', action, agent],
    queryFn: ({ signal }) => api.recorder[action]({ agents: [agent], dryRun: true }, { signal }),
    gcTime: 0,
  });
  async function apply(call: CallOptions): Promise<DialogReport | undefined> {
    const [made] = await api.recorder[action]({ agents: [agent] }, call);
    refresh('system');
    return made && { summary: `${done} ${made.file}.`, warnings: made.notes };
  }
  return (
    <ReportingDialog
      wide
      title={`${verb} the hook for ${name}`}
      description={`This is the change to its settings. ${rest}`}
      disabled={!plan.data?.[0]?.changed}
      work={apply}
      {...{ verb, onClose }}
    >
      <Loaded query={plan}>
        {(changes) =>
          changes.map(({ file, changed, diff, notes }) => (
            <div key={file} className="stack">
              <code className="verbatim">{file}</code>
              {changed ? <Patch diff={diff} /> : <Callout>{['Nothing would change.', ...notes].join(' ')}</Callout>}
            </div>
          ))
        }
      </Loaded>
    </ReportingDialog>
  );
}
