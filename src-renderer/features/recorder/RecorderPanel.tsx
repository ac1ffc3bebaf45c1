import { Eraser } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { byteSize, count } from '../../../src-main/model/words';
import { Button, IconButton } from '../../ui/Button';
import { Warnings } from '../../ui/dialogs';
import { Badge, Callout } from '../../ui/feedback';
import { Section } from '../../ui/layout';
import { describeAge, describeMoment } from '../../lib/time';
import { HookDialog, type HookOrder } from './HookDialog';
import { PruneDialog } from './PruneDialog';
import type { RecorderStatus } from '../models/queries';

function Projects({
  projects,
  onPrune,
}: Pick<RecorderStatus, 'projects'> & { onPrune: (root: string) => void }): ReactNode {
  return (
    <table className="tally card">
      <thead>
        <tr>
          <th>Project</th>
          <th>Sessions</th>
          <th>Snapshots</th>
          <th title="Runs of the hook that left no snapshot">Unrecorded</th>
          <th title="Projects may share some of it">Space</th>
          <th>Latest</th>
          <td />
        </tr>
      </thead>
      <tbody>
        {projects.map(({ root, sessions, snapshots, unrecorded, bytes, last }) => (
          <tr key={root}>
            <th scope="row" className="mono verbatim">
              {root}
            </th>
            {[sessions, snapshots, unrecorded].map((total, column) => (
              <td key={column}>{total.toLocaleString('en')}</td>
            ))}
            <td>{byteSize(bytes)}</td>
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

export function Recorder({
  status: { hooks, projects, snapshots, bytes, faults },
}: {
  status: RecorderStatus;
}): ReactNode {
  const [order, setOrder] = useState<HookOrder>();
  const [pruning, setPruning] = useState<{ project?: string }>();
  const prune = (
    <Button icon={Eraser} disabled={bytes === 0} onClick={() => setPruning({})}>
      Prune…
    </Button>
  );
  const nextStep = hooks.some(({ installed }) => installed)
    ? 'The first comes with your next request to the agent.'
    : 'Install a hook above, then work with the agent as usual.';
  return (
    <div className="scroll">
      <div className="settings-sheet stack">
        <Section title="Hooks" hint="A hook snapshots the project before each request, so that its cuts are exact.">
          <ul className="stack">
            {hooks.map(({ agent, title, file, installed, problems, lastRun }) => (
              <li key={agent} className="card padded stack" aria-label={title}>
                <div className="row">
                  <div className="grow">
                    <h3 className="row">
                      {title}
                      <Badge tone={!installed ? 'neutral' : problems.length > 0 ? 'warn' : 'good'}>
                        {installed ? 'installed' : 'not installed'}
                      </Badge>
                    </h3>
                    <p className="faint verbatim">
                      {file} · {lastRun === undefined ? 'never ran' : `last ran ${describeAge(lastRun)}`}
                    </p>
                  </div>
                  {(!installed || problems.length > 0) && (
                    <Button onClick={() => setOrder({ agent, title, action: 'install' })}>
                      {installed ? 'Install again…' : 'Install…'}
                    </Button>
                  )}
                  {installed && (
                    <Button onClick={() => setOrder({ agent, title, action: 'uninstall' })}>Uninstall…</Button>
                  )}
                </div>
                <Warnings warnings={problems} />
              </li>
            ))}
          </ul>
        </Section>
        <Section title="Space" hint={`${count(snapshots, 'snapshot')}, ${byteSize(bytes)} in all.`} tools={prune}>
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
      </div>
      {order && <HookDialog {...order} onClose={() => setOrder(undefined)} />}
      {pruning && <PruneDialog {...pruning} onClose={() => setPruning(undefined)} />}
    </div>
  );
}
