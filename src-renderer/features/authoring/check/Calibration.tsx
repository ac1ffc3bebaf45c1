// Shows how the rubric grades the task's known deliveries, such as its reference and its controls.
import { useQuery } from '@tanstack/react-query';
import { Gauge } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type CalibrationRun, listGradedItems } from '../../../../src-main/features/authoring/shared/calibration';
import { count } from '../../../../src-main/lib/words';
import { describeUsage, type LlmUsage } from '../../../../src-main/platform/llm/shared/settings';
import { routeQueries } from '../../../rpc/queries';
import { setParams } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { TableHead } from '../../../ui/DataTable';
import { Warnings } from '../../../ui/dialogs';
import { Callout, ErrorNote } from '../../../ui/feedback';
import { Section } from '../../../ui/layout';
import { Popover } from '../../../ui/overlays';
import { SandboxFields, useSandboxAccess } from '../../../ui/SandboxFields';
import { OutcomeBadge, VerdictMark } from '../../grading/verdicts';
import { ModelOffer } from '../../models/ModelOffer';
import { modelsQuery } from '../../models/queries';
import type { OpenTask } from '../../tasks/useTask';
import { type RawFields, toRawFields } from '../rubric/raw-fields';
import { ControlList } from './Controls';
import { toItemParams } from './problem-links';
import { ProblemLink } from './ProblemCard';
import { runCalibration, type StoredCalibration, useCalibration } from './useCalibration';

const COLUMNS: Partial<Record<CalibrationRun['name'], string>> = { workspace: 'Untouched', original: 'Recorded' };
const getColumnName = ({ name, label }: CalibrationRun): string => COLUMNS[name] ?? label;

/** The panel has room for four columns. */
const MAX_COLUMNS = 4;

const controlQueries = routeQueries('task-files', 'controls', ['list']);

function VerdictCell({ run, item }: { run: CalibrationRun; item: string }): ReactNode {
  const graded = run.items.find(({ id }) => id === item);
  if (!graded) return <td className="faint">not run</td>;
  const mark = (
    <button type="button">
      <VerdictMark verdict={graded.verdict} on={getColumnName(run)} />
    </button>
  );
  return (
    <td>
      <Popover label={`${run.label}: ${graded.verdict}`} trigger={mark}>
        <pre className="output">{graded.evidence}</pre>
      </Popover>
    </td>
  );
}

function VerdictGrid({ runs, items }: { runs: CalibrationRun[]; items: RawFields[] | undefined }): ReactNode {
  return (
    <table className="calibrated card">
      <TableHead columns={[null, ...runs.map((run) => ({ name: getColumnName(run), title: run.label }))]} />
      <tbody>
        {listGradedItems(runs).map(({ id, text }) => (
          <tr key={id}>
            <th scope="row">
              <button type="button" onClick={() => setParams(toItemParams(id, items) ?? { tab: 'rubric' })}>
                {text}
              </button>
            </th>
            {runs.map((run, at) => (
              <VerdictCell key={at} run={run} item={id} />
            ))}
          </tr>
        ))}
        <tr>
          <th scope="row" className="faint">
            Outcome
          </th>
          {runs.map(({ score }, at) => (
            <td key={at}>
              <OutcomeBadge score={score} />
            </td>
          ))}
        </tr>
      </tbody>
    </table>
  );
}

interface CalibrationResultProps {
  outcome: StoredCalibration;
  usage?: LlmUsage;
  items: RawFields[] | undefined;
}

function CalibrationResult({ outcome, usage, items }: CalibrationResultProps): ReactNode {
  const { runs, flags, undecided, notes, fabricated, sandboxed, time } = outcome;
  const grids = runs.flatMap((_, at) => (at % MAX_COLUMNS === 0 ? [runs.slice(at, at + MAX_COLUMNS)] : []));
  return (
    <>
      {flags.map(({ message, remedy, item }, index) => (
        <Callout key={index} tone="bad">
          <p>
            <strong>{message}</strong> {remedy}
          </p>
          <ProblemLink to={toItemParams(item, items)}>item {item}</ProblemLink>
        </Callout>
      ))}
      {flags.length + undecided.length === 0 && (
        <Callout tone="good">No flag: neither doing nothing nor faking it passes.</Callout>
      )}
      <Warnings warnings={[...undecided, ...(sandboxed ? [] : ['Command checks ran without a sandbox.'])]} />
      {grids.map((some, at) => (
        <VerdictGrid key={at} runs={some} items={items} />
      ))}
      {notes.map((note) => (
        <Callout key={note}>{note}</Callout>
      ))}
      <details>
        <summary className="faint">What the fabricated delivery did</summary>
        <pre className="output">{[fabricated.message, '', ...fabricated.files].join('\n')}</pre>
      </details>
      <p className="faint">
        Calibrated on {new Date(time).toLocaleString()}. {usage && `The judge took ${describeUsage(usage)}.`}
      </p>
    </>
  );
}

export function CalibrationSection({ task, items }: { task: OpenTask; items: RawFields[] | undefined }): ReactNode {
  const { running, outcome, usage, error } = useCalibration(task);
  const controls = useQuery(controlQueries.list({ task: task.id, version: task.pinned }));
  const wrong = controls.data ?? [];
  const [noSandbox, setNoSandbox] = useState(false);
  const [withJudge, setWithJudge] = useState(true);
  const roles = useQuery(modelsQuery).data?.roles;
  const judged = items?.filter(({ check }) => toRawFields(check).kind === 'judge').length ?? 0;
  const deliveries = 2 + Object.values(task.changes).filter(Boolean).length + wrong.length;
  const calls = judged * deliveries * (roles ? roles.judge.length * roles.votes : 0);
  const run = (): void =>
    runCalibration(task, { noSandbox, judges: withJudge ? undefined : [], ...useSandboxAccess.getState() });
  const button = (
    <Button icon={Gauge} busy={running} disabled={!items?.length || (judged > 0 && !roles)} onClick={run}>
      Calibrate
    </Button>
  );
  return (
    <Section
      title="Calibration"
      hint="Grades doing nothing, faking it, tampering, the recorded agent, the reference and your wrong deliveries."
      tools={button}
    >
      {!items?.length && (
        <Callout button={{ title: 'Show proposals', run: () => setParams({ side: 'proposals', version: undefined }) }}>
          The rubric needs items first.
        </Callout>
      )}
      {calls > 0 && (
        <label className="row faint">
          <input type="checkbox" checked={withJudge} onChange={({ target }) => setWithJudge(target.checked)} />
          Ask the judge: {count(judged, 'item')} on {deliveries} deliveries, {count(calls, 'call')} or more, less what
          is cached
        </label>
      )}
      {judged > 0 && <ModelOffer />}
      <SandboxFields off={noSandbox} onOff={setNoSandbox} />
      <ControlList task={task} names={wrong} />
      <ErrorNote error={error ?? controls.error} />
      {outcome?.stale && <Callout tone="warn">The task has changed since. Calibrate it again.</Callout>}
      {outcome && (
        <div className="stack" aria-busy={outcome.stale}>
          <CalibrationResult {...{ outcome, usage, items }} />
        </div>
      )}
    </Section>
  );
}
