// Loads the log that is to be audited, as steps. Neither a rollout's verdicts nor its task's rubric is read here.
import { badInput } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { count } from '../../lib/words';
import type { Library } from '../../platform/library/library';
import type { Engine } from '../../rpc/engine';
import { DEFAULT_MINUTES } from '../agents/shared/setup';
import type { CacheOwner } from '../models/store';
import { getResult } from '../results/store';
import { renderArmInstruction } from '../rollouts/arm-instruction';
import { readRolloutOutput } from '../rollouts/queue-store';
import { toArm } from '../rollouts/shared/arms';
import type { Rollout } from '../rollouts/shared/suite';
import { getRollout } from '../rollouts/store';
import { getSuite } from '../rollouts/suite-store';
import { readLog } from '../sessions/read';
import { isShortened } from '../sessions/reading/builder';
import { describeNotice, isTranscriptGap, type Session, type TranscriptEntry } from '../sessions/shared/session';
import { loadSession } from '../sessions/store/store';
import { loadTask } from '../tasks/store';
import { importSession } from '../workspaces/import/import-session';
import { isSessionId, openSession, type OpenSession } from '../workspaces/open-session';
import type { LogFacts } from './report';
import type { AuditStep } from './shared/audit';
import { buildSteps } from './steps';
import { findRolloutId } from './store';

export interface AuditTarget extends CacheOwner {
  steps: AuditStep[];
  facts: Omit<LogFacts, 'usage'>;
}

const NO_LOG = 'This rollout left no log of its steps, so only what it printed and its closing message were read.';

/** Of a tool's input or output. Agents are seldom shown more, and a result may be anywhere in it. */
const MAX_TEXT = 48_000;
const ROLLOUT_ID = /^o-[\da-f]+$/;

const countShortened = ({ entries }: Session, max?: number): number =>
  entries.filter(({ tool }) => tool && (isShortened(tool.input, max) || isShortened(tool.output, max))).length;

/** A transcript keeps only the ends of a long output, so a log that has one is read again. */
async function loadInFull(engine: Engine, opened: OpenSession, progress: Progress): Promise<Session> {
  const { session, stored, log } = opened;
  if (countShortened(session) === 0) return session;
  return stored
    ? loadSession(engine.library, stored, progress, MAX_TEXT)
    : readLog(log, progress, { mostShown: MAX_TEXT });
}

function describeGaps(session: Session): string[] {
  const gaps = session.notices.filter(isTranscriptGap);
  const shortened = countShortened(session, MAX_TEXT);
  const unread = `In ${count(shortened, 'step')}, a tool's input or output is longer than ${count(MAX_TEXT, 'character')}. Neither the judge nor a pattern reads its middle.`;
  return [...gaps.map((notice) => `The log has gaps. ${describeNotice(notice)}.`), ...(shortened > 0 ? [unread] : [])];
}

function findRollout(library: Library, name: string): Rollout | undefined {
  const id = ROLLOUT_ID.test(name) ? name : findRolloutId(library, name);
  return id === undefined ? undefined : getRollout(library, id);
}

/** For an agent that wrote no log: its whole run as one step that counts as no act, and then its closing message. */
function loglessEntries(
  library: Library,
  { id, result, started = 0 }: Rollout,
  instruction: string,
): TranscriptEntry[] {
  const output = readRolloutOutput(library, id);
  const message = result === undefined ? '' : (getResult(library, result).message ?? '');
  const entry = (kind: TranscriptEntry['kind'], text: string): TranscriptEntry => ({
    key: kind,
    kind,
    request: 0,
    time: started,
    text,
  });
  const run: TranscriptEntry = {
    ...entry('tool', ''),
    tool: { name: 'The whole run', input: '', output, status: 'refused', paths: [] },
  };
  const entries = [...(output.trim() ? [run] : []), ...(message.trim() ? [entry('reply', message)] : [])];
  return [entry('request', instruction), ...entries];
}

/** Whether the agent said or did anything. */
export async function hasSteps(engine: Engine, rollout: Rollout): Promise<boolean> {
  const { session } = rollout;
  const entries =
    session === undefined
      ? loglessEntries(engine.library, rollout, '')
      : (await openSession(engine, { session })).session.entries;
  return entries.some(({ kind }) => kind !== 'request' && kind !== 'note');
}

/** `name` is a session's id, a rollout's id or a log's path. A path is imported if `keep` is set. */
export async function loadAuditTarget(
  engine: Engine,
  name: string,
  keep: boolean,
  progress: Progress,
): Promise<AuditTarget> {
  const isId = isSessionId(name) || ROLLOUT_ID.test(name);
  const id = isId || !keep ? name : (await importSession(engine, name, {}, progress)).id;
  const rollout = isId || keep ? findRollout(engine.library, id) : undefined;
  if (rollout && ['queued', 'running'].includes(rollout.state)) {
    throw badInput(`The rollout ${rollout.id} has not ended yet. Audit it when it has.`);
  }
  const task = rollout && (await loadTask(engine.library, rollout.task, rollout.version));
  const sessionName = rollout ? rollout.session : id;
  const opened = sessionName === undefined ? undefined : await openSession(engine, { session: sessionName }, progress);
  const session = opened && (await loadInFull(engine, opened, progress));

  const printed =
    rollout && task && !session
      ? loglessEntries(engine.library, rollout, renderArmInstruction(task, toArm(rollout)))
      : [];
  const steps = await buildSteps(session?.entries ?? printed, progress);
  if (steps.length === 0) throw badInput(`There is nothing to audit in ${name}: the agent said and did nothing.`);

  const span: LogFacts['span'] = session?.timesReliable ? [session.entries[0]?.time ?? 0, session.lastTime] : undefined;
  const setup =
    rollout && getSuite(engine.library, rollout.suite).setups.find((candidate) => candidate.name === rollout.setup);
  const isLimitedHere = setup && setup.agent !== 'external';
  return {
    session: opened?.stored?.id,
    rollout: rollout?.id,
    steps,
    facts: {
      efforts: steps.map(({ action, words }) => [action.length, words.length]),
      hasTask: steps.some(({ asked }) => asked),
      // A scripted model answers under whichever name the agent asked for.
      model: opened?.stored?.scripted ? 'scripted model' : session?.models.join(' + ') || undefined,
      span,
      duration: rollout?.seconds === undefined ? span && (span[1] - span[0]) / 60_000 : rollout.seconds / 60,
      budget: setup?.minutes ?? task?.text.limits.minutes ?? (isLimitedHere ? DEFAULT_MINUTES : undefined),
      entries: session?.entries.length,
      warnings: session ? describeGaps(session) : [NO_LOG],
    },
  };
}
