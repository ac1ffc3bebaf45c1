// Which work units would make good tasks, and why. A request is judged by what followed it, never by its length.
import { getOrCompute } from '../../lib/maps';
import { withRelativePaths } from '../../lib/paths';
import { sum } from '../../lib/statistics';
import { count, listSome, oneLine } from '../../lib/words';
import type { CutSoundness } from '../replay/shared/file-tree';
import { type Request, requestAt, type Session } from '../sessions/shared/session';
import { collectBeforeCut } from './background/before-cut';
import { draftBackgroundFromCues } from './background/track-rules';
import { isCodeFile, isTestFile } from './file-roles';
import { isNearDuplicate, sketchTexts, type UnitSketch } from './near-duplicates';
import { listOwnTerms } from './referents/pointers';
import { hasChangedFiles, listWrittenLines, type RequestWork } from './request-work';
import type { CutReason, CutSuggestion, WorkUnit } from './shared/drafts';
import { groupWorkUnits, isComplaint, listReworkedFiles, workBetween } from './work-units';

export interface CutCandidate extends Omit<CutSuggestion, 'session' | 'tasks'> {
  /** The project's files that the log shows changed. */
  files: string[];
  sketch: UnitSketch;
}

export interface RankedCut extends CutCandidate {
  session: string;
  /** Names a better cut that is nearly the same. */
  duplicate?: string;
}

/** Tests can decide a task. A correction shows that the request is hard, and what a good delivery needs. */
const POINTS = {
  mostWork: 4,
  tested: 6,
  mostRules: 2,
  corrected: 5,
  reworked: 1,
  sound: 1,
  refused: -4,
  aside: -3,
  repeated: -0.5,
  mostRepeated: -2,
  duplicate: -10,
};

const roundPoints = (points: number): number => Math.round(points * 10) / 10;
const sumReasons = (reasons: CutReason[]): Pick<CutCandidate, 'score' | 'reasons'> => ({
  score: roundPoints(sum(reasons.map(({ points }) => points))),
  reasons: reasons.map((reason) => ({ ...reason, points: roundPoints(reason.points) })),
});

type Scored = Pick<CutCandidate, 'score' | 'reasons' | 'request'>;

const withReason = <T extends Scored>(cut: T, reason: CutReason): T => ({
  ...cut,
  ...sumReasons([...cut.reasons, reason]),
});

export const compareCutCandidates = (a: Scored, b: Scored): number => b.score - a.score || a.request - b.request;

function workReason(work: RequestWork): CutReason {
  const { files, commands, changing } = work;
  const amount = 2 * Math.max(files.size, Math.min(1, changing.length)) + commands.length / 2;
  const actions = [
    files.size > 0 && `changed ${listSome([...files], 3)}`,
    commands.length > 0 && `ran ${count(commands.length, 'command')}`,
  ];
  const points = Math.min(hasChangedFiles(work) ? POINTS.mostWork : 1, Math.log2(1 + amount));
  return { kind: 'work', text: `The agent ${actions.filter(Boolean).join(' and ')}.`, points };
}

/** The log may not show which file a shell command changed, and Rust keeps its tests among its code. */
function testsReason({ files, changing, edits }: RequestWork): CutReason[] {
  const inline = edits.filter((edit) => edit.path.endsWith('.rs') && listWrittenLines(edit).join().includes('#[test]'));
  const tests = new Set([...[...files].filter(isTestFile), ...inline.map(({ path }) => path)]);
  if (tests.size === 0 || (![...files].some(isCodeFile) && changing.length === 0)) return [];
  const text = `It changed ${count(tests.size, 'test file')}, which may be able to decide the task.`;
  return [{ kind: 'tests', text, points: POINTS.tested / ([...files].some(isCodeFile) ? 1 : 2) }];
}

/** Whether a request corrects the unit's first attempt: by its wording, or by changing the same files again. */
function findCorrection(session: Session, unit: WorkUnit): { reason: CutReason; correctedIn?: number } | undefined {
  const last = (unit.corrections[0] ?? unit.last + 1) - 1;
  const next = session.requests[last];
  if (next?.parent !== last) return undefined;
  const work = workBetween(session, unit.request, last);
  const reworkedFiles = listReworkedFiles(session, work, next.n);
  if (isComplaint(session, next)) {
    const text = `Request ${next.n} reads as a correction of the result: “${oneLine(next.text, 100)}”`;
    const share = hasChangedFiles(work) ? 0.8 : 0.4;
    const points = (reworkedFiles.length > 0 ? 1 : share) * POINTS.corrected;
    return { reason: { kind: 'corrected', text, points }, correctedIn: next.n };
  }
  if (reworkedFiles.length === 0) return undefined;
  const text = `Request ${next.n} went back over ${listSome(reworkedFiles, 3)}.`;
  const isFullRework =
    reworkedFiles.length === work.files.size && workBetween(session, next.n, next.n).files.size <= reworkedFiles.length;
  return { reason: { kind: 'corrected', text, points: (isFullRework ? 2 : 1) * POINTS.reworked } };
}

/** The requests in which each rule was set and ended, from one pass over the session's last branch. */
function ruleSpans(session: Session): [set: number, ended: number][] {
  const { statements, leftOut } = draftBackgroundFromCues(collectBeforeCut(session, session.requests.length));
  return [
    ...statements.map(({ requests }): [number, number] => [requests[0] ?? 0, Infinity]),
    ...leftOut.flatMap(({ requests, reason, endedIn }): [number, number][] =>
      reason === 'superseded' ? [[requests[0] ?? 0, endedIn ?? 0]] : [],
    ),
  ];
}

/** The penalties for a request that does not stand on its own. */
function contextReasons({ midTurn, abandoned, inherited, missingImages }: Request): CutReason[] {
  return [
    midTurn && 'It was typed while the agent was at work on another.',
    abandoned && 'The user rewound past it.',
    inherited && 'It belongs to the session that this one was forked from.',
    missingImages > 0 && 'The log lacks an image that was pasted into it.',
  ].flatMap((text) => (text ? { kind: 'context', text, points: POINTS.aside } : []));
}

/** The units that work followed, each with its own score. The workspace is not yet weighed. */
export function scoreWorkUnits(session: Session): CutCandidate[] {
  const spans = session.requests.length > 1 ? ruleSpans(session) : [];
  return groupWorkUnits(session).flatMap((unit): CutCandidate[] => {
    const request = requestAt(session, unit.request);
    const work = workBetween(session, unit.request, unit.last);
    if (work.files.size + work.commands.length === 0) return [];
    const rules = spans.filter(([set, ended]) => set < request.n && request.n <= ended).length;
    const { reason: corrected = [], correctedIn } = findCorrection(session, unit) ?? {};
    const reasons = [workReason(work), testsReason(work), corrected, contextReasons(request)].flat();
    if (rules > 0) {
      const text = `${count(rules, 'earlier rule binds', 'earlier rules bind')}.`;
      reasons.push({ kind: 'rules', text, points: Math.min(POINTS.mostRules, Math.log2(1 + rules) / 2) });
    }
    const title = oneLine(withRelativePaths(request.text, session.root));
    const written = work.edits.flatMap(listWrittenLines).flatMap((line) => line.trim() || []);
    const sketch = { asked: sketchTexts(listOwnTerms(request.text)), written: sketchTexts(written) };
    return [{ ...unit, title, stages: [], correctedIn, files: [...work.files], sketch, ...sumReasons(reasons) }];
  });
}

/** Best first. A cut loses points for each better one on the same files, so that the top is not all of one kind. */
export function rankCuts(cuts: RankedCut[]): RankedCut[] {
  const compare = (a: RankedCut, b: RankedCut): number =>
    compareCutCandidates(a, b) || a.session.localeCompare(b.session);
  const betterByFile = new Map<string, RankedCut[]>();
  const weigh = (cut: RankedCut): RankedCut => {
    const lists = cut.files.map((file) => getOrCompute(betterByFile, file, () => []));
    const better = [...new Set(lists.flat())];
    const twin = better.find((other) => other.session !== cut.session && isNearDuplicate(other.sketch, cut.sketch));
    if (twin) {
      const text = `It is nearly the same as request ${twin.request} of ${twin.session}.`;
      return { ...withReason(cut, { kind: 'variety', text, points: POINTS.duplicate }), duplicate: text };
    }
    const repeats = Math.min(...lists.map(({ length }) => length), better.length);
    for (const list of lists) list.push(cut);
    if (repeats === 0) return cut;
    const text = `${count(repeats, 'better cut changes', 'better cuts change')} the same files.`;
    const points = Math.max(POINTS.mostRepeated, repeats * POINTS.repeated);
    return withReason(cut, { kind: 'variety', text, points });
  };
  return cuts.toSorted(compare).map(weigh).sort(compare);
}

/** Adds to the score a reason for how much of the workspace replay could verify. */
export function withSoundness<T extends Scored>(candidate: T, soundness: CutSoundness): T {
  const { verified, decided, inferred, doubtful, unknown, refused } = soundness;
  const total = verified + decided + inferred + unknown;
  const share = total === 0 ? 0 : (total - doubtful - 3 * unknown) / total;
  const reason: CutReason = refused
    ? { kind: 'workspace', text: 'A file has to be supplied or dropped first.', points: POINTS.refused }
    : {
        kind: 'workspace',
        text: `The workspace has ${count(verified, 'verified file')}, ${inferred} inferred (${doubtful} doubtful) and ${unknown} unknown.`,
        points: share * POINTS.sound,
      };
  return { ...withReason(candidate, reason), soundness };
}
