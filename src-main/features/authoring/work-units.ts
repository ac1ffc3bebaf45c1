// Groups a session's requests into work units: a request, with the go-aheads and corrections that follow it.
import { baseName } from '../../lib/paths';
import { closingMessage, type Request, requestAt, type Session, turnEntries } from '../sessions/shared/session';
import { isAcceptance } from './background/dialogue';
import { findAnsweredReply } from './draft-instruction';
import { isCodeFile } from './file-roles';
import { hasCue } from './language/cues';
import { splitSentences } from './language/sentences';
import { hasFewTerms, isBare, listLabels, listOwnTerms, SLASH_COMMAND } from './referents/pointers';
import { estimateWork, hasChangedFiles, mergeWork, type RequestWork } from './request-work';
import type { WorkUnit } from './shared/drafts';

/** A complaint comes early. Further down, the same words are more often pasted output. */
const OPENING_SENTENCES = 4;
/** With more terms, a complaint is a bug report that stands on its own, and a reply is a proposal. */
const MAX_REMARK_TERMS = 40;
/** If one is missed, the cut stays at the go-ahead, whose instruction quotes what it accepts. */
const ASKS_FOR_WORK =
  /\b(?:add|implement|fix|write|create|build|make|change|rename|remove|refactor|update|support|replace|handle)\b/i;

/** The last request of the turn that request `n` opens. */
export function findTurnEnd({ requests }: Session, n: number): number {
  while (requests[n]?.midTurn) n++;
  return n;
}

/** The agent's work on these requests, and on any that were typed while the last one ran. */
export const workBetween = (session: Session, first: number, last: number): RequestWork =>
  mergeWork(estimateWork(session).slice(first - 1, findTurnEnd(session, last)));

/** The files of `work` that the turn of request `n` changed again. */
export function listReworkedFiles(session: Session, work: RequestWork, n: number): string[] {
  const later = workBetween(session, n, n);
  return [...work.files].filter(
    (file) => later.files.has(file) || later.changing.some((command) => command.includes(baseName(file))),
  );
}

export function isComplaint(session: Session, request: Request): boolean {
  const findsFault = splitSentences(request.text)
    .slice(0, OPENING_SENTENCES)
    .some(({ text }) => hasCue('correcting', text) || hasCue('undoing', text));
  if (!findsFault) return false;
  // A bare "no" after a question answers the question.
  const followsQuestion = findAnsweredReply(session, request).trimEnd().endsWith('?');
  return !followsQuestion || hasChangedFiles(workBetween(session, request.n, request.n));
}

const isRemark = (text: string): boolean => listOwnTerms(text).size <= MAX_REMARK_TERMS;

/** It says to go on, and makes no choice. */
const isGoAhead = ({ text }: Request): boolean =>
  isAcceptance(text) && isBare(text) && !SLASH_COMMAND.test(text) && listLabels(text).length === 0;

/** Whether a go-ahead carries on with the unit's own work, and does not accept something new that the agent proposed. */
function isStillOpen(session: Session, unit: WorkUnit, work: RequestWork): boolean {
  const reply = closingMessage(turnEntries(session, unit.goAheads.at(-1) ?? unit.request));
  const { text } = requestAt(session, unit.request);
  if (reply === undefined) return hasChangedFiles(work) || !hasFewTerms(text);
  if ([...work.files].some(isCodeFile)) return false;
  return ASKS_FOR_WORK.test(text) && !hasCue('pondering', text) && !hasFewTerms(text) && isRemark(reply);
}

function findRole(session: Session, unit: WorkUnit, request: Request): 'goAheads' | 'corrections' | undefined {
  if (request.parent !== unit.last) return undefined;
  const work = workBetween(session, unit.request, unit.last);
  if (unit.corrections.length === 0 && isGoAhead(request) && isStillOpen(session, unit, work)) return 'goAheads';
  const isCorrection =
    isRemark(request.text) && listReworkedFiles(session, work, request.n).length > 0 && isComplaint(session, request);
  return isCorrection ? 'corrections' : undefined;
}

/** Every request is in a unit. One that was typed in mid-turn is in that turn's, and has one of its own as well. */
export function groupWorkUnits(session: Session): WorkUnit[] {
  const units: WorkUnit[] = [];
  let open: WorkUnit | undefined;
  for (const request of session.requests) {
    const { n, midTurn } = request;
    const last = findTurnEnd(session, n);
    const role = open && !midTurn && findRole(session, open, request);
    if (open && role) {
      open[role].push(n);
      open.last = last;
      continue;
    }
    const unit = { request: n, last, goAheads: [], corrections: [] };
    units.push(unit);
    if (!midTurn) open = unit;
  }
  return units;
}
