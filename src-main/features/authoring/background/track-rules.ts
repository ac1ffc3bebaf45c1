// Drafts the Background without a model: tracks each rule, in the user's words, from where it was set to the cut.
import { hasCue } from '../language/cues';
import { isGeneralStatement } from '../language/grammar';
import { splitClauses, splitSentences } from '../language/sentences';
import { containsQuote, countSharedTerms, extractTopic, type Topic } from '../language/words';
import type { BackgroundDraft, Citation, DraftStatement } from '../shared/drafts';
import { isUnusedPlan, leavePlanOut, trackResponse, trackToolDialogue } from './agent-proposals';
import type { BeforeCut, DialogueTurn, EarlierRequest, MemoryFile } from './before-cut';
import { type ClassifiedSentence, classifySentences, detectRuleForce } from './classify-sentences';
import { findWordingDoubt, isJobOpen, MAY_BE_ONE_OFF, opensWithRule, saysItLasts, wasOnlyNoted } from './doubts';
import { RuleBook } from './rule-book';

/** A statement that cites no request says in words where it comes from. */
export function withSourceNote<T extends DraftStatement>(statement: T): T {
  const [first] = statement.citations;
  if (statement.requests.length > 0 || !first || (first.file && statement.text.includes(first.file))) return statement;
  return { ...statement, text: `${statement.text} (from ${first.file ?? first.session?.title})` };
}

/** An index's link before its entry, and a cross-reference. Both lead to notes that the task's agent does not get. */
const MEMORY_LINK = /^\[[^\]]+\]\([^)]+\.md\) [—–-] | \(see \[\[[^\]]+\]\]\)/g;
/** "Step 2" names an item of the note, which a statement would lack. */
const NUMBERED_ITEM = /\b\p{Lu}\p{Ll}+ \d(?![.\d]\d|\w)/u;

function trackMemoryFile(book: RuleBook, { path, text }: MemoryFile): void {
  for (const sentence of classifySentences(text).filter(({ force, passing }) => force && !passing)) {
    // Such a file is a document. The agent keeps notes on its work there too, and a terse one leans on those around it.
    const isRule =
      saysItLasts(sentence.text) && extractTopic(sentence.text).terms.size > 1 && !NUMBERED_ITEM.test(sentence.text);
    const doubt = isRule ? findWordingDoubt({ ...sentence, looksPasted: false }) : 'It may be only a note.';
    const citations = [{ file: path, quote: sentence.text }];
    const stated = sentence.text.replace(MEMORY_LINK, '');
    book.add({ text: stated, requests: [], origin: 'memory', citations, force: 'standing', doubt });
  }
}

/** Another session was other work, so only what the person typed there as a standing rule carries over. */
function trackEarlierRequest(book: RuleBook, { title, n, text }: EarlierRequest): void {
  for (const sentence of classifySentences(text)) {
    book.revise(sentence, '');
    book.castDoubt(sentence);
    const isStanding = sentence.force === 'standing' && sentence.revises !== 'lifting' && saysItLasts(sentence.text);
    if (!isStanding || findWordingDoubt(sentence)) continue;
    const citations = [{ session: { title, request: n }, quote: sentence.text }];
    const doubt = opensWithRule(sentence.text) ? undefined : 'It may have held only for the work of that session.';
    book.add({ text: sentence.text, requests: [], origin: 'earlier-session', citations, force: 'standing', doubt });
  }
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
  context: { agreed: boolean; idle: boolean; plans: Topic[]; lastReply: string; isJobDone: boolean },
): void {
  const { n } = turn;
  const sentences = classifySentences(turn.text);
  sentences.forEach((sentence, at) => {
    const before = sentences[at - 1];
    const ended = book.revise(sentence, before?.text ?? '', n);
    book.castDoubt(sentence, n);
    const { force, revises } = sentence;
    const replacesSureRule = ended && !ended.rule.doubt && (force ?? revises !== 'changing');
    const lasts =
      saysItLasts(sentence.text, context.isJobDone) ||
      isGeneralStatement(sentence.text) ||
      wasOnlyNoted(turn) ||
      replacesSureRule;
    // "Use five from now on" needs the sentence that says five of what.
    const vague =
      ended && before && !before.force && countSharedTerms(extractTopic(sentence.text).terms, ended.topic.terms) === 0;
    const quotes = vague ? [before.text, sentence.text] : [sentence.text];
    const citations = quotes.map((quote): Citation => ({ request: n, quote }));
    const statement: DraftStatement = { text: quotes.join(' '), requests: [n], origin: 'request', citations };
    const looksPasted = sentence.looksPasted || containsQuote(context.lastReply, sentence.text);
    const doubt =
      findWordingDoubt({ ...sentence, text: statement.text, looksPasted }) ?? (lasts ? undefined : MAY_BE_ONE_OFF);
    const finish = (why: string): void => book.leaveOut(statement, { reason: 'finished', why, endedIn: n });

    if (ended) {
      if (revises === 'lifting' && !setsReplacementRule(sentence, ended.topic))
        finish('It only lifts an earlier rule.');
      else book.add({ ...statement, force: 'standing', doubt });
    } else if (
      revises === 'lifting' &&
      context.plans.some(({ terms }) => countSharedTerms(terms, extractTopic(sentence.text).terms))
    ) {
      book.leaveOut(statement, { reason: 'plan', why: 'It only drops a plan that was never carried out.' });
    } else if (!force) {
      // The rule that it revises may stand above in other words, so the author has to see both.
      const mayRevise =
        revises === 'permitting' || (revises === 'lifting' && /\b(?:rule|limit|cap|restriction)/i.test(sentence.text));
      if (mayRevise && book.rules.length > 0)
        book.add({ ...statement, force: 'deciding', doubt: 'It may only lift an earlier rule.' });
    } else if (sentence.passing) finish(`It held only for request ${n}.`);
    else if (context.idle && (force === 'wishing' || force === 'deciding'))
      book.leaveOut(statement, { reason: 'plan', why: 'It belongs to a plan that was never carried out.' });
    else if (turn.changedFiles && isRequestsOwnTask(sentence, sentences))
      finish(`It was the job of request ${n}, which was done.`);
    else if (!(context.agreed && at === 0 && force === 'deciding')) book.add({ ...statement, force, doubt });
  });
}

export function draftBackgroundFromCues({ turns, memory, earlier, cut }: BeforeCut): BackgroundDraft {
  const book = new RuleBook();
  for (const file of memory) if (!file.inWorkspace) trackMemoryFile(book, file);
  for (const request of earlier) trackEarlierRequest(book, request);

  const plans: Topic[] = [];
  const lastCommit = turns.findLastIndex(({ committed }) => committed);
  turns.forEach((turn, at) => {
    const before = turns[at - 1];
    if (before && splitSentences(turn.text).some(({ text }) => hasCue('undoing', text)))
      book.withdraw(before.n, turn.n);
    const agreed = before !== undefined && trackResponse(book, before, turn);
    const idle = isUnusedPlan(turn, turns[at + 1]);
    trackRequest(book, turn, { agreed, idle, plans, lastReply: before?.reply ?? '', isJobDone: at <= lastCommit });
    trackToolDialogue(book, turn, isJobOpen(turns.slice(at)));
    if (!idle) return;
    leavePlanOut(book, turn);
    plans.push(extractTopic(turn.text));
  });

  for (const sentence of classifySentences(cut.text)) {
    book.revise(sentence, '', cut.n);
    book.castDoubt(sentence, cut.n);
  }

  const statements: DraftStatement[] = [];
  for (const { force, doubt, ...statement } of book.rules) {
    const copied = memory.find(
      ({ text, inWorkspace }) => inWorkspace && containsQuote(text, statement.text.replace(/[.。]$/, '')),
    );
    if (copied) book.leaveOut(statement, { reason: 'given', why: `The agent can read it in ${copied.path}.` });
    else if (doubt) book.leaveOut(statement, { reason: 'unsure', why: doubt });
    else statements.push(withSourceNote(statement));
  }
  return { statements, leftOut: book.leftOut.map(withSourceNote), warnings: [] };
}
