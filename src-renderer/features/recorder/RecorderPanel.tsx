import { Eraser } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count, formatBytes } from '../../../src-main/lib/words';
import { describeAge, describeMoment } from '../../lib/time';
import { useCommands } from '../../state/commands';
import { Button, IconButton } from '../../ui/Button';
import { TableHead } from '../../ui/DataTable';
import { Warnings } from '../../ui/dialogs';
import { Badge, Callout } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { type HookChange, HookDialog } from './HookDialog';
import { PruneDialog } from './PruneDialog';
import type { RecorderStatus } from './queries';

const COLUMNS = [
  'Project',
  'Sessions',
  'Snapshots',
  { name: 'Unrecorded', title: 'Runs of the hook that left no snapshot' },
  { name: 'Space', title: 'Projects may share some of it' },
  'Latest',
  null,
];

function Projects({
  projects,
  onPrune,
}: Pick<RecorderStatus, 'projects'> & { onPrune: (root: string) => void }): ReactNode {
  return (
    <table className="tally card">
      <TableHead columns={COLUMNS} />
      <tbody>
        {projects.map(({ root, sessions, snapshots, unrecorded, bytes, last }) => (
          <tr key={root}>
            <th scope="row" className="mono verbatim">
              {root}
            </th>
            {[sessions, snapshots, unrecorded].map((total, column) => (
              <td key={column}>{total.toLocaleString('en')}</td>
            ))}
            <td>{formatBytes(bytes)}</td>
            <td>{describeAge(last)}</td>
            <td>
              <IconButton label={`Prune ${root}`} icon={Eraser} onClick={() => onPrune(root)} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function RecorderPanel({ status }: { status: RecorderStatus }): ReactNode {
  const { hooks, projects, snapshots, bytes, faults } = status;
  const [hookChange, setHookChange] = useState<HookChange>();
  const [pruning, setPruning] = useState<{ project?: string }>();
  const prune = (
    <Button icon={Eraser} disabled={bytes === 0} onClick={() => setPruning({})}>
      Prune…
    </Button>
  );
  useCommands([
    ...hooks.map(({ agent, title, installed }) => ({
      title: `${installed ? 'Uninstall' : 'Install'} the hook for ${title}…`,
      run: () => setHookChange({ agent, title, action: installed ? 'uninstall' : 'install' }),
    })),
    { title: 'Prune the snapshots…', disabled: bytes === 0, run: () => setPruning({}) },
  ]);
  const nextStep = hooks.some(({ installed }) => installed)
    ? 'The first comes with your next request to the agent.'
    : 'Install a hook above, then work with the agent as usual.';
  return (
    <ScrollPage className="settings-sheet">
      <Section title="Hooks" hint="A hook snapshots the project before each request, so that its cuts are exact.">
        <ul className="stack">
          {hooks.map(({ agent, title, file, installed, problems, lastRun }) => (
            <li key={agent} className="card padded stack" aria-label={title}>
              <div className="row">
                <div className="grow">
                  <h3 className="row">
                    {title}
                    {installed ? (
                      <Badge tone={problems.length > 0 ? 'warn' : 'good'}>installed</Badge>
                    ) : (
                      <Badge>not installed</Badge>
                    )}
                  </h3>
                  <p className="faint verbatim">
                    {file} · {lastRun === undefined ? 'never ran' : `last ran ${describeAge(lastRun)}`}
                  </p>
                </div>
                {(!installed || problems.length > 0) && (
                  <Button onClick={() => setHookChange({ agent, title, action: 'install' })}>
                    {installed ? 'Install again…' : 'Install…'}
                  </Button>
                )}
                {installed && (
                  <Button onClick={() => setHookChange({ agent, title, action: 'uninstall' })}>Uninstall…</Button>
                )}
              </div>
              <Warnings warnings={problems} />
            </li>
          ))}
        </ul>
      </Section>
      <Section title="Space" hint={`${count(snapshots, 'snapshot')}, ${formatBytes(bytes)} in all.`} tools={prune}>
        {projects.length > 0 ? (
          <Projects projects={projects} onPrune={(project) => setPruning({ project })} />
        ) : (
          <Callout>{`No snapshots yet. ${nextStep}`}</Callout>
        )}
      </Section>
      {faults.length > 0 && (
        <Section title="Recent faults" hint="A fault never stops the agent. Replay does without that snapshot.">
          <Warnings
            warnings={faults.map(
              ({ time, agent, root, message }) =>
                `${[describeMoment(time), agent, root].filter(Boolean).join(' · ')}\n${message}`,
            )}
          />
        </Section>
      )}
      {hookChange && <HookDialog {...hookChange} onClose={() => setHookChange(undefined)} />}
      {pruning && <PruneDialog {...pruning} onClose={() => setPruning(undefined)} />}
    </ScrollPage>
  );
}
