// Tracks which of the agent's proposals the user accepted, and how the user answered its questions.
import { oneLine } from '../../../lib/words';
import { hasCue } from '../language/cues';
import { isQuestion, splitSentences } from '../language/sentences';
import { countSharedTerms, extractTopic } from '../language/words';
import type { DraftStatement } from '../shared/drafts';
import type { DialogueTurn } from './before-cut';
import { classifySentences, detectRuleForce } from './classify-sentences';
import { answersQuestion, isAcceptance, type UserAnswer } from './dialogue';
import { choosesDesign, MAY_BE_ONE_OFF, RECOMMENDATION, saysItLasts } from './doubts';
import type { RuleBook } from './rule-book';

const ORDINALS = ['first|former|1|a|一', 'second|latter|2|b|二', 'third|3|c|三', 'fourth|4|d|四'];
/** More points than this are a plan of work, not a set of decisions. */
const MAX_POINTS = 8;

const citedStatement = (
  origin: 'proposal' | 'answer',
  text: string,
  quotes: string[],
  request: number,
): DraftStatement => ({
  text,
  requests: [request],
  origin,
  citations: quotes.map((quote) => ({ request, quote })),
});

const listPoints = (reply: string): string[] => splitSentences(reply).flatMap(({ text, leads }) => (leads ? text : []));

const listOffers = (reply: string): string[] =>
  splitSentences(reply).flatMap(({ text }) => (hasCue('proposing', text) ? text : []));

/** The text of the last line that opens with one of these marks, as "- **B)** Wait" and "2. Wait" do. */
function findMarkedPoint(reply: string, marks: string): string | undefined {
  const opening = String.raw`^[ #*-]*(?:(?:option|plan|approach|方案) ?)?(?:${marks})\**[.):：、]\**(?!\d) *(.+)`;
  const line = [...reply.matchAll(new RegExp(opening, 'gim'))].at(-1)?.[1];
  return line && splitSentences(line)[0]?.text;
}

/** The one point that an answer such as "option B" picks. A reply may hold other lists before its options. */
function pickedPoint(text: string, reply: string): string | undefined {
  const picks = ORDINALS.map((names) =>
    new RegExp(`^(${names})[.)]?$|(?:\\b(?:option|plan|approach|the) |方案|第)(${names})(?![a-z\\d])`, 'i').exec(text),
  );
  const at = picks.findIndex(Boolean);
  const [, alone, named = alone] = picks[at] ?? [];
  if (!named) return undefined;
  if (!findMarkedPoint(reply, '1|a')) return listPoints(reply)[at];
  return findMarkedPoint(reply, /^\w$/.test(named) ? named : (ORDINALS[at] ?? named));
}

function addAnswer(book: RuleBook, { question, answer }: UserAnswer, n: number, isSure = false): void {
  const text = `Asked “${question}”, the user answered “${answer.replace(RECOMMENDATION, '')}”.`;
  const doubt = isSure ? undefined : MAY_BE_ONE_OFF;
  book.add({ ...citedStatement('answer', text, [question, answer], n), force: 'deciding', doubt });
}

function addAccepted(book: RuleBook, points: string[], n: number, doubt?: string): void {
  const plain = points.map((point) => point.replaceAll('**', ''));
  const text = `The user accepted what the agent proposed:${plain.length > 1 ? plain.map((point) => `\n- ${point}`).join('') : ` “${plain[0]}”`}`;
  book.add({ ...citedStatement('proposal', text, points, n), force: 'deciding', doubt });
}

/** Records how the request responds to the reply before it. Returns whether it accepted something that binds. */
export function trackResponse(book: RuleBook, before: DialogueTurn, turn: DialogueTurn): boolean {
  const { reply } = before;
  const { text, n } = turn;
  const opening = classifySentences(text)[0]?.text ?? text;
  if (!isAcceptance(opening) || isQuestion(opening)) {
    const question = answersQuestion(text, reply) ? splitSentences(reply).at(-1)?.text : undefined;
    const chooses =
      question &&
      countSharedTerms(extractTopic(question).terms, extractTopic(text).terms) > 0 &&
      !hasCue('proposing', question);
    if (chooses && !isQuestion(text) && !hasCue('declining', text))
      addAnswer(book, { question, answer: text.trim() }, n);
    return false;
  }
  const points = listPoints(reply);
  const offers = listOffers(reply);
  const picked = pickedPoint(opening, reply);
  const agrees = hasCue('deciding', opening) && points.length <= MAX_POINTS;
  // "OK" opens many a request that has nothing to do with the reply.
  const bare = extractTopic(opening).terms.size <= 1;
  const lasting = offers.filter((offer) => ['standing', 'binding'].includes(detectRuleForce(offer) ?? ''));
  let binding = bare || agrees ? lasting : [];
  if (picked) binding = [picked];
  else if (agrees && points.length > 0) binding = points;
  const isOnlyAnswer = splitSentences(text).length === 1;
  // Options that the person asked for are a design. Those that the agent lists after a job are a menu of next steps.
  const picksDesign = picked !== undefined && bare && isQuestion(before.text) && !before.usedTools;
  const acceptsRule = binding === lasting && offers.length === 1 && binding.every((offer) => saysItLasts(offer));
  const isAskedAgain = !turn.changedFiles && isQuestion(turn.reply);
  const isSure = isOnlyAnswer && ((picksDesign && !isAskedAgain) || acceptsRule);
  if (binding.length > 0) addAccepted(book, binding, n, isSure ? undefined : MAY_BE_ONE_OFF);
  else if (bare && offers.length > 0) {
    const why = `Request ${n} accepted it, and it asks for nothing beyond that turn.`;
    book.leaveOut(citedStatement('proposal', offers.join(' '), offers, n), { reason: 'finished', why, endedIn: n });
  }
  return binding.length > 0;
}

/** `isOpen` says that the turn's job is still under way at the cut, so that what was chosen for it still binds. */
export function trackToolDialogue(book: RuleBook, { answers, approvedPlans, n }: DialogueTurn, isOpen: boolean): void {
  for (const answer of answers) addAnswer(book, answer, n, isOpen && choosesDesign(answer));
  for (const plan of approvedPlans) {
    const lasting = classifySentences(plan).filter(
      ({ force, text }) => force === 'standing' || (force && hasCue('negating', text)),
    );
    const firstLines = lasting.map(({ text }) => text.split('\n')[0] ?? text);
    if (firstLines.length > 0) addAccepted(book, firstLines, n, MAY_BE_ONE_OFF);
  }
}

/** Whether the turn only planned work, which the next request did not take up. */
export function isUnusedPlan(turn: DialogueTurn, next?: DialogueTurn): boolean {
  if (turn.changedFiles || (next && isAcceptance(next.text))) return false;
  const steps = listPoints(turn.reply).length > 1;
  return hasCue('pondering', turn.text)
    ? steps || listOffers(turn.reply).length > 0
    : steps && hasCue('passing', turn.text);
}

export function leavePlanOut(book: RuleBook, { n, reply }: DialogueTurn): void {
  const steps = listPoints(reply).length > 0 ? listPoints(reply) : listOffers(reply);
  const why = `The agent planned this at request ${n}, and was not told to go ahead. Stating it could give an answer away.`;
  book.leaveOut(citedStatement('proposal', oneLine(steps.join(' '), 400), steps, n), { reason: 'plan', why });
}
