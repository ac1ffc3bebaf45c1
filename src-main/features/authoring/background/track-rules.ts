// Drafts the Background without a model: tracks each rule, in the user's words, from where it was set to the cut.
import { hasCue } from '../language/cues';
import { splitClauses, splitSentences } from '../language/sentences';
import { countSharedTerms, extractTopic, type Topic } from '../language/words';
import type { BackgroundDraft, Citation, DraftStatement } from '../shared/drafts';
import { isUnusedPlan, leavePlanOut, trackResponse, trackToolDialogue } from './agent-proposals';
import type { BeforeCut, DialogueTurn, MemoryFile } from './before-cut';
import { type ClassifiedSentence, classifySentences, detectRuleForce } from './classify-sentences';
import { RuleBook } from './rule-book';

/** A longer memory file is pointed to, not copied, if the agent can read it in the workspace. */
const MAX_MEMORY_RULES = 6;

/** A statement that cites no request says in words where it comes from. */
export function withSourceNote<T extends DraftStatement>(statement: T): T {
  const [first] = statement.citations;
  if (statement.requests.length > 0 || !first || (first.file && statement.text.includes(first.file))) return statement;
  return { ...statement, text: `${statement.text} (from ${first.file ?? first.session?.title})` };
}

function trackMemoryFile(book: RuleBook, { path, text, inWorkspace }: MemoryFile): void {
  const rules = classifySentences(text).filter(({ force, passing }) => force && !passing);
  const add = (statement: string, quotes: string[]): void => {
    const citations = quotes.map((quote) => ({ file: path, quote }));
    book.add({ text: statement, requests: [], origin: 'memory', citations, force: 'standing' });
  };
  const quotes = rules.map((rule) => rule.text);
  if (inWorkspace && rules.length > MAX_MEMORY_RULES) add(`The rules in ${path} hold.`, quotes);
  else for (const quote of quotes) add(quote, [quote]);
}

/** Whether a sentence that lifts a rule goes on to say what holds in its place. */
function setsReplacementRule({ text }: ClassifiedSentence, ended: Topic): boolean {
  const clauses = splitClauses(text);
  return clauses
    .slice(clauses.findIndex((clause) => hasCue('lifting', clause)) + 1)
    .some((clause) => detectRuleForce(clause) ?? countSharedTerms(extractTopic(clause).terms, ended.terms) > 0);
}

/** Whether a mild wish is the request's own task. If the request asks for something else too, the wish is a rule. */
function isRequestsOwnTask(sentence: ClassifiedSentence, all: ClassifiedSentence[]): boolean {
  const asksMore = all.some(({ force, question, text }) => !force && !question && extractTopic(text).terms.size > 1);
  return (
    sentence.force === 'wishing' &&
    !hasCue('general', sentence.text) &&
    (!asksMore || extractTopic(sentence.text).terms.size < 2)
  );
}

/** Adds, revises or leaves out a rule for each sentence of one request. */
function trackRequest(
  book: RuleBook,
  turn: DialogueTurn,
  context: { agreed: boolean; idle: boolean; plans: Topic[] },
): void {
  const { n } = turn;
  const sentences = classifySentences(turn.text);
  sentences.forEach((sentence, at) => {
    const before = sentences[at - 1];
    const ended = book.revise(sentence, before?.text ?? '', n);
    const { force, revises } = sentence;
    // "Use five from now on" needs the sentence that says five of what.
    const vague =
      ended && before && !before.force && countSharedTerms(extractTopic(sentence.text).terms, ended.terms) === 0;
    const quotes = vague ? [before.text, sentence.text] : [sentence.text];
    const citations = quotes.map((quote): Citation => ({ request: n, quote }));
    const statement: DraftStatement = { text: quotes.join(' '), requests: [n], origin: 'request', citations };
    const finish = (why: string): void => book.leaveOut(statement, { reason: 'finished', why, endedIn: n });

    if (ended) {
      if (revises === 'lifting' && !setsReplacementRule(sentence, ended)) finish('It only lifts an earlier rule.');
      else book.add({ ...statement, force: 'standing' });
    } else if (
      revises === 'lifting' &&
      context.plans.some(({ terms }) => countSharedTerms(terms, extractTopic(sentence.text).terms))
    ) {
      book.leaveOut(statement, { reason: 'plan', why: 'It only drops a plan that was never carried out.' });
    } else if (!force) {
      // The rule that it revises may stand above in other words, so the reader has to see both.
      const mayRevise =
        revises === 'permitting' || (revises === 'lifting' && /\b(?:rule|limit|cap|restriction)/i.test(sentence.text));
      if (mayRevise && book.rules.length > 0) book.add({ ...statement, force: 'deciding' });
    } else if (sentence.passing) finish(`It held only for request ${n}.`);
    else if (context.idle && (force === 'wishing' || force === 'deciding'))
      book.leaveOut(statement, { reason: 'plan', why: 'It belongs to a plan that was never carried out.' });
    else if (turn.changedFiles && isRequestsOwnTask(sentence, sentences))
      finish(`It was the job of request ${n}, which was done.`);
    else if (!(context.agreed && at === 0 && force === 'deciding')) book.add({ ...statement, force });
  });
}

export function draftBackgroundFromCues({ turns, memory, earlier }: BeforeCut): BackgroundDraft {
  const book = new RuleBook();
  for (const file of memory) trackMemoryFile(book, file);

  // Only standing rules carry over from another session.
  for (const { title, n, text } of earlier) {
    for (const sentence of classifySentences(text)) {
      const ended = book.revise(sentence, '');
      if (sentence.revises === 'lifting' || (sentence.force !== 'standing' && !ended)) continue;
      const citations = [{ session: { title, request: n }, quote: sentence.text }];
      book.add({ text: sentence.text, requests: [], origin: 'earlier-session', citations, force: 'standing' });
    }
  }

  const plans: Topic[] = [];
  turns.forEach((turn, at) => {
    const before = turns[at - 1];
    if (before && splitSentences(turn.text).some(({ text }) => hasCue('undoing', text)))
      book.withdraw(before.n, turn.n);
    const agreed = before !== undefined && trackResponse(book, before, turn);
    const idle = isUnusedPlan(turn, turns[at + 1]);
    trackRequest(book, turn, { agreed, idle, plans });
    trackToolDialogue(book, turn);
    if (!idle) return;
    leavePlanOut(book, turn);
    plans.push(extractTopic(turn.text));
  });

  return {
    statements: book.rules.map(({ force, ...statement }) => withSourceNote(statement)),
    leftOut: book.leftOut.map(withSourceNote),
    warnings: [],
  };
}
