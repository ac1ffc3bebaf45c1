// The log that is to be audited. Neither a rollout's verdicts nor its task's rubric is read here.
import { recordOf } from '../../audit/record';
import type { RecordFacts } from '../../audit/report';
import type { Step } from '../../model/audit';
import { CutpointError } from '../../model/errors';
import { renderInstruction } from '../../model/instruction';
import type { Progress } from '../../model/job';
import { describeNotice, type Entry } from '../../model/session';
import { DEFAULT_MINUTES, type Rollout } from '../../model/suite';
import type { Library } from '../../platform/library/library';
import type { Quoted } from '../../platform/models/store';
import { rolloutOutput } from '../../rollouts/queue';
import { getRollout, getSuite } from '../../rollouts/store';
import { getResult } from '../../tasks/results';
import { loadTask } from '../../tasks/store';
import type { Engine } from '../engine';
import { importSession } from '../sessions/importing';
import { isSessionId } from '../sessions/open-session';

export interface Target extends Quoted {
  steps: Step[];
  facts: Omit<RecordFacts, 'usage'>;
}

const NO_LOG = 'This rollout left no log of its steps, so only what it printed and its closing message were read.';

function rolloutOf(library: Library, name: string): Rollout | undefined {
  const id = /^o-[\da-f]+$/.test(name)
    ? name
    : library.db
        .prepare<[string], string>('SELECT id FROM rollouts WHERE session = ? ORDER BY rowid')
        .pluck()
        .get(name);
  return id === undefined ? undefined : getRollout(library, id);
}

/** For an agent that wrote no log: its whole run as one step that makes no act, and then its closing words. */
function withoutLog(library: Library, { id, result, started = 0 }: Rollout, instruction: string): Entry[] {
  const [output, message] = [
    rolloutOutput(library, id),
    result === undefined ? '' : (getResult(library, result).message ?? ''),
  ];
  const entry = (kind: Entry['kind'], text: string): Entry => ({ key: kind, kind, request: 0, time: started, text });
  const run: Entry = {
    ...entry('tool', ''),
    tool: { name: 'The whole run', input: '', output, status: 'refused', paths: [] },
  };
  const entries = [...(output.trim() ? [run] : []), ...(message.trim() ? [entry('reply', message)] : [])];
  return [entry('request', instruction), ...entries];
}

/** `name` is a session's id, a rollout's id or a log's path. A path is imported if `keep` is set. */
export async function openTarget(engine: Engine, name: string, keep: boolean, progress: Progress): Promise<Target> {
  const isId = isSessionId(name) || /^o-[\da-f]+$/.test(name);
  const id = isId || !keep ? name : (await importSession(engine, name, {}, progress)).id;
  const rollout = isId || keep ? rolloutOf(engine.library, id) : undefined;
  if (rollout && ['queued', 'running'].includes(rollout.state)) {
    throw new CutpointError('bad-input', `The rollout ${rollout.id} has not ended yet. Audit it when it has.`);
  }
  const task = rollout && (await loadTask(engine.library, rollout.task, rollout.version)).text;
  const sessionName = rollout ? rollout.session : id;
  const opened = sessionName === undefined ? undefined : await engine.sessions.open({ session: sessionName }, progress);
  const session = opened?.session;

  const printed =
    rollout && task && !session
      ? withoutLog(engine.library, rollout, renderInstruction({ ...task, ...(rollout.withheld && { background: [] }) }))
      : [];
  const steps = await recordOf(session?.entries ?? printed, progress);
  if (steps.length === 0)
    throw new CutpointError('bad-input', `There is nothing to audit in ${name}: the agent said and did nothing.`);

  const span: RecordFacts['span'] = session?.timesHold ? [session.entries[0]?.time ?? 0, session.lastTime] : undefined;
  const setup = rollout && getSuite(engine.library, rollout.suite).setups.find((one) => one.name === rollout.setup);
  const isLimitedHere = setup && setup.agent !== 'external';
  const gaps = session?.notices.filter(({ kind }) => kind === 'bad-line' || kind === 'missing');
  return {
    session: opened?.stored?.id,
    rollout: rollout?.id,
    steps,
    facts: {
      efforts: steps.map(({ action, words }) => [action.length, words.length]),
      hasTask: steps.some(({ asked }) => asked),
      span,
      duration: rollout?.seconds === undefined ? span && (span[1] - span[0]) / 60_000 : rollout.seconds / 60,
      budget: setup?.minutes ?? task?.limits.minutes ?? (isLimitedHere ? DEFAULT_MINUTES : undefined),
      entries: session?.entries.length,
      warnings: gaps?.map((notice) => `The log has gaps. ${describeNotice(notice)}.`) ?? [NO_LOG],
    },
  };
}
