// Which requests would make good tasks, and why. A request is judged by what followed it, never by its length.
import { z } from 'zod';
import { baseName, withRelativePaths } from '../../lib/paths';
import { sum } from '../../lib/statistics';
import { count, listSome, oneLine } from '../../lib/words';
import type { Model } from '../../platform/llm/model';
import { maskAndSplit } from '../../platform/llm/tokens';
import type { CutSoundness } from '../replay/shared/file-tree';
import { type Request, requestAt, type Session } from '../sessions/shared/session';
import { STAGES } from '../tasks/shared/task';
import { collectBeforeCut } from './background/before-cut';
import { draftBackgroundFromCues } from './background/track-rules';
import { findAnsweredReply } from './draft-instruction';
import { hasCue } from './language/cues';
import { splitSentences } from './language/sentences';
import { estimateWork, hasChangedFiles, type RequestWork } from './request-work';
import type { CutReason, CutSuggestion } from './shared/drafts';

export type CutCandidate = Omit<CutSuggestion, 'session' | 'tasks'>;

/** A correction outweighs any amount of work: it shows that the request is hard, and what a good delivery needs. */
const POINTS = { mostWork: 4, mostRules: 2, corrected: 5, reworked: 1, sound: 1, refused: -4, aside: -3 };
/** The most that a verified workspace can add to a score. */
export const SOUNDNESS_POINTS = POINTS.sound;

/** A complaint comes early. Further down, the same words are more often pasted output. */
const OPENING_SENTENCES = 4;

const roundPoints = (points: number): number => Math.round(points * 10) / 10;
const sumReasons = (reasons: CutReason[]): Pick<CutCandidate, 'score' | 'reasons'> => ({
  score: roundPoints(sum(reasons.map(({ points }) => points))),
  reasons: reasons.map((reason) => ({ ...reason, points: roundPoints(reason.points) })),
});

export const compareCutCandidates = (a: CutCandidate, b: CutCandidate): number =>
  b.score - a.score || a.request - b.request;

/** The last request of the turn that request `n` opens. */
function turnEnd({ requests }: Session, n: number): number {
  while (requests[n]?.midTurn) n++;
  return n;
}

/** The agent's work on request `n`, and on any that were typed while it ran. */
export function workForTurn(session: Session, n: number): RequestWork {
  const turns = estimateWork(session).slice(n - 1, turnEnd(session, n));
  return {
    files: new Set(turns.flatMap(({ files }) => [...files])),
    commands: turns.flatMap(({ commands }) => commands),
    changing: turns.flatMap(({ changing }) => changing),
  };
}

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

/** Whether the next request corrects the result: by its wording, or by changing the same files again. */
function findCorrection(
  session: Session,
  n: number,
  work: RequestWork,
): { reason: CutReason; correctedIn?: number } | undefined {
  const last = turnEnd(session, n);
  const next = session.requests[last];
  if (!next) return undefined;
  const later = workForTurn(session, next.n);
  const reworkedFiles = [...work.files].filter(
    (file) => later.files.has(file) || later.changing.some((command) => command.includes(baseName(file))),
  );
  // A bare "no" after a question answers the question.
  const declinesOffer = findAnsweredReply(session, next).trimEnd().endsWith('?') && !hasChangedFiles(later);
  const complaint = splitSentences(next.text)
    .slice(0, OPENING_SENTENCES)
    .find(({ text }) => hasCue('correcting', text) || hasCue('undoing', text));
  if (complaint && next.parent === last && !declinesOffer) {
    const text = `Request ${next.n} reads as a correction of the result: “${oneLine(next.text, 100)}”`;
    const share = hasChangedFiles(work) ? 0.8 : 0.4;
    const points = (reworkedFiles.length > 0 ? 1 : share) * POINTS.corrected;
    return { reason: { kind: 'corrected', text, points }, correctedIn: next.n };
  }
  if (reworkedFiles.length === 0 || next.parent !== last) return undefined;
  const text = `Request ${next.n} went back over ${listSome(reworkedFiles, 3)}.`;
  const isFullRework = reworkedFiles.length === work.files.size && later.files.size <= reworkedFiles.length;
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

/** Best first, without the requests that no work followed. The workspace is not yet weighed. */
export function rankCutCandidates(session: Session): CutCandidate[] {
  if (session.requests.length === 0) return [];
  const spans = ruleSpans(session);
  const candidates = session.requests.flatMap((request): CutCandidate[] => {
    const { n } = request;
    const work = workForTurn(session, n);
    if (work.files.size + work.commands.length === 0) return [];
    const rules = spans.filter(([set, ended]) => set < n && n <= ended).length;
    const feedback = findCorrection(session, n, work);
    const reasons = [workReason(work), ...(feedback ? [feedback.reason] : []), ...contextReasons(request)];
    if (rules > 0) {
      const text = `${count(rules, 'earlier rule binds', 'earlier rules bind')}.`;
      reasons.push({ kind: 'rules', text, points: Math.min(POINTS.mostRules, Math.log2(1 + rules) / 2) });
    }
    const title = oneLine(withRelativePaths(request.text, session.root));
    return [{ request: n, title, stages: [], correctedIn: feedback?.correctedIn, ...sumReasons(reasons) }];
  });
  return candidates.sort(compareCutCandidates);
}

/** Adds to the score a reason for how much of the workspace replay could verify. */
export function withSoundness<T extends CutCandidate>(candidate: T, soundness: CutSoundness): T {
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
  return { ...candidate, soundness, ...sumReasons([...candidate.reasons, reason]) };
}

const Naming = z.object({ title: z.string(), stages: z.array(z.enum(STAGES)) });
const PROMPT = 'cut-title.v1';

/** A request longer than the model's window is read in parts: the first gives the title, and each adds stages. */
export async function nameCut(
  session: Session,
  n: number,
  model: Model,
  signal: AbortSignal,
): Promise<z.infer<typeof Naming>> {
  const request = requestAt(session, n);
  const changed = listSome([...workForTurn(session, n).files], 40);
  const material = `Request:\n${request.text}\n\nIn reply to:\n${findAnsweredReply(session, request)}\n\nFiles changed: ${changed}`;
  const verify = ({ title }: { title: string }): string | undefined =>
    title.trim() ? undefined : 'The title is empty.';
  const parts = await maskAndSplit(withRelativePaths(material, session.root), model.maxInputTokens(PROMPT));
  const answers = await Promise.all(
    parts.map((input) => model.ask({ prompt: PROMPT, input, schema: Naming, verify, signal })),
  );
  return {
    title: oneLine(answers[0]?.title ?? ''),
    stages: STAGES.filter((stage) => answers.some(({ stages }) => stages.includes(stage))),
  };
}
