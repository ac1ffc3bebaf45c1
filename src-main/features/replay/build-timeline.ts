// Builds the timeline: puts a session's events and all other evidence about its folder into one order.
import { foldersAbove } from '../../lib/paths';
import type { RecordedCut, RecordedFolder } from '../recorder/cuts/recorded-cut';
import type { CommandEvent, SavedTree, SessionEvent } from '../sessions/shared/events';
import type { Session } from '../sessions/shared/session';
import { checkMtimes } from './check-mtimes';
import { SpanIndex } from './evidence/lookups';
import { type CausedEvent, mergeSessions } from './evidence/merge-sessions';
import { PathIndex } from './evidence/path-index';
import { ABSENT, countBelow, DOUBT, type ObservedFile, PRESENT, type StepCause } from './evidence/steps';
import { type ProjectCopy, TodaysProject } from './evidence/todays-project';
import { addBarrier, addChange, addObservation } from './evidence/tool-steps';
import { GitEvidence, type GitSources } from './git/evidence';
import { GitSteps } from './git/git-steps';
import { addScriptFindings } from './script-findings';
import { CommandSteps, indexCommandPaths, type ParsedCommand } from './shell/command-steps';
import { parseShellCommand } from './shell/parse-command';
import { INSTANT, LOG_END, Timeline } from './timeline';
import { isStaleSnapshotPath, type WorkFolder } from './work-folders';

/** Longer than a file's mtime can lag behind the last logged moment of a turn. */
const TURN_MARGIN_MS = 50;

/** All the evidence besides the log. */
export interface ReplayEvidence extends GitSources {
  /** The work folder to replay. */
  folder: WorkFolder;
  /** That folder as it is today. Absent if it is gone, although its repository may be available. */
  project?: ProjectCopy;
  /** The folder on this machine that the files or the repository come from. */
  source?: string;
  others: Session[];
  recorded: RecordedCut[];
  /** What the author should know about evidence that is missing. */
  warnings: string[];
}

interface BuiltTimeline {
  timeline: Timeline;
  calls: ParsedCommand[];
  /** For each request, from 1, when the work on it had ended. */
  turnEnds: number[];
}

function toParsedCommand({ event, cause }: CausedEvent<CommandEvent>, requestTimes: number[]): ParsedCommand {
  const { effects, detaches } = parseShellCommand(event);
  const { start, end } = cause;
  const spansRequest = countBelow(requestTimes, end) > countBelow(requestTimes, start + INSTANT);
  if (detaches) cause.end = Infinity;
  const times: ParsedCommand['times'] = end === Infinity || spansRequest ? [start, Math.min(end, LOG_END)] : [end];
  const { text, cwd, exitCode, changed } = event;
  return { cause, text, cwd, exitCode, output: () => event.output, changed, effects, times, runs: [] };
}

/**
 * Another session's changes count only if they can still have been in the folder. Those from before the first known
 * commit are either in that commit or long gone. Without a reflog, the same goes for those on another branch.
 */
function isRelevant({ history }: Timeline, start: number, { cause, other }: CausedEvent): boolean {
  const first = history?.moves[0];
  if (!other || !first || cause.start > start) return true;
  if (first.verb !== 'found') return cause.end >= first.time || first.commit.parents.length === 0;
  const branch = history.branchAt(start);
  return cause.start > first.commit.time + 1000 && (other.branch ?? branch) === (branch ?? other.branch);
}

function findTurnEnds({ requests, entries, events }: Session): number[] {
  const turns = requests.map(({ time }) => time);
  const ends = [0, ...turns];
  const note = (request: number, time: number): void => void (ends[request] = Math.max(ends[request] ?? 0, time));
  for (const { request, time, kind } of entries) if (kind !== 'note') note(request, time);
  // The agent's snapshots and notes are not its work.
  const isWork = (event: SessionEvent): boolean =>
    event.kind === 'observation' ? event.source === 'read' : event.kind !== 'head' && event.kind !== 'barrier';
  for (const { start, end } of events.filter(isWork)) if (end < Infinity) note(countBelow(turns, start + INSTANT), end);
  return ends.map((end, n) => Math.min(end + TURN_MARGIN_MS, (requests[n]?.time ?? Infinity) - 2 * INSTANT));
}

function addPauses(timeline: Timeline, { requests }: Session, turnEnds: number[], requestTimes: number[]): void {
  const pause = (start: number, end: number, what: string, level: number = DOUBT.pause): StepCause => {
    const cause: StepCause = { start, end, what, request: 0 };
    for (const time of new Set([start, end])) timeline.addDoubt(time, cause, level);
    return cause;
  };
  for (const { n, time } of requests) {
    const cause = pause(turnEnds[n - 1] ?? 0, time - INSTANT, `the pause before request ${n}`);
    if (n > 1) timeline.pauses.push(timeline.insert(cause.end, { cause }));
  }
  pause(turnEnds.at(-1) ?? 0, LOG_END, 'the time since the session', DOUBT.laterWork);
  const own = new Set(requests.map(({ time }) => time));
  for (const time of requestTimes.filter((at) => !own.has(at)))
    pause(time - INSTANT, time - INSTANT, 'a pause in another session');
}

function seenInRecording(folder: RecordedFolder, path: string): ObservedFile | undefined {
  const entry = folder.entries.get(path);
  if (entry) return { form: 'entry', entry, exact: true };
  if (folder.lost.includes(path)) return PRESENT;
  const unseen = (above: string): boolean => folder.leftOut.includes(above) || folder.lost.includes(above);
  return path.startsWith('/') || foldersAbove(path).some(unseen) ? undefined : ABSENT;
}

function indexTodaysPaths(pathIndex: PathIndex, { entries, unreadable, emptyFolders }: ProjectCopy): void {
  for (const path of [...entries.keys(), ...unreadable]) pathIndex.addFile(path, true);
  for (const [path, entry] of entries) if (entry.kind === 'link') pathIndex.addLink(path, entry.target);
  for (const path of emptyFolders) pathIndex.addFolder(path);
}

export function buildTimeline(session: Session, evidence: ReplayEvidence): BuiltTimeline {
  const today = evidence.project && new TodaysProject(evidence.project);
  const pathIndex = new PathIndex(evidence.folder, new Set(today?.copy.leftOut));
  const timeline = new Timeline(pathIndex, today);
  const own = session.events.filter((event) => !isStaleSnapshotPath(evidence.folder, event));
  const { events: merged, requestTimes, warnings } = mergeSessions({ ...session, events: own }, evidence.others);
  timeline.warnings.push(...evidence.warnings, ...warnings);
  timeline.timesReliable = session.timesReliable;
  if (today) indexTodaysPaths(pathIndex, today.copy);

  const turns = session.requests.map(({ time }) => time);
  const commands = merged
    .filter((caused): caused is CausedEvent<CommandEvent> => caused.event.kind === 'command')
    .map((caused) => toParsedCommand(caused, turns));
  commands.sort((a, b) => a.times[0] - b.times[0]);
  const busy = new SpanIndex<StepCause>();
  for (const { effects, cause } of commands)
    if (effects.some((effect) => effect.kind === 'run' && effect.argv[0] !== 'git')) busy.add(cause);

  const allEvents = merged.map(({ event }) => event);
  const git = new GitEvidence(timeline, evidence, allEvents);
  // A gap for a missing earlier log starts at 0.
  const start = session.events.reduce(
    (first, event) => Math.min(first, event.start || first),
    turns[0] ?? session.lastTime,
  );
  git.openHistory(
    { start, end: session.lastTime, events: merged, commands, timesReliable: session.timesReliable },
    { requests: turns, isBusy: (from, to) => busy.during(from, to) !== undefined },
  );
  const irrelevant = new Set(merged.filter((caused) => !isRelevant(timeline, start, caused)).map(({ cause }) => cause));
  const events = merged.filter(({ cause }) => !irrelevant.has(cause));
  const calls = commands.filter(({ cause }) => !irrelevant.has(cause));
  for (const call of calls) indexCommandPaths(timeline, call);

  for (const { event, cause } of events) {
    if (event.kind === 'observation') addObservation(timeline, event, cause);
    else if (event.kind === 'barrier') addBarrier(timeline, event, cause);
    else if (event.kind !== 'command' && event.kind !== 'head' && event.kind !== 'saved-tree')
      addChange(timeline, event, cause);
  }
  git.addSavedTrees(events.filter((caused): caused is CausedEvent<SavedTree> => caused.event.kind === 'saved-tree'));
  const gitCalls = calls.flatMap((call) => git.projectCalls(call).map((logged) => logged.git));
  const gitSteps = new GitSteps(timeline, git.readStashes(), gitCalls);
  const commandSteps = new CommandSteps(timeline, (effect, call) => gitSteps.add(effect, call));
  for (const call of calls) commandSteps.add(call);
  commandSteps.finish();
  gitSteps.finish();

  const turnEnds = findTurnEnds(session);
  timeline.sessionEnd = turnEnds.at(-1) ?? Infinity;
  addPauses(timeline, session, turnEnds, requestTimes);
  for (const cut of evidence.recorded) {
    const time = session.requests[cut.request - 1]?.time ?? cut.end;
    const what = `the recorder’s snapshot before request ${cut.request}`;
    const cause = { start: cut.start, end: cut.end, what, request: 0 };
    const seen = (path: string): ObservedFile | undefined => {
      const folder = cut.load();
      return folder && seenInRecording(folder, path);
    };
    timeline.addListing(time, { cause, seen });
  }
  if (today) {
    const time = today.copy.takenAt ?? Infinity;
    const cause = { start: time, end: time, what: 'the project as it is today', request: 0 };
    timeline.todayListing = timeline.addListing(time, { cause, seen: (path) => today.seen(path) });
  }

  timeline.close();
  addScriptFindings(timeline, calls);
  if (timeline.timesReliable) checkMtimes(timeline, session);
  return { timeline, calls, turnEnds };
}
