// Drafts the Background without a model: tracks each rule, in the user's words, from where it was set to the cut.
import type { BackgroundDraft, Citation, DraftStatement } from '../../model/drafts';
import { says } from '../language/cues';
import { clausesOf, sentencesOf } from '../language/sentences';
import { shared, type Topic, topicOf } from '../language/words';
import type { MemoryFile, Past, Turn } from './past';
import { followResponse, followToolDialogue, isIdlePlan, leavePlanOut } from './proposals';
import { forceOf, type Reading, readingsOf } from './reading';
import { RuleBook } from './rule-book';

/** A longer memory file is pointed to, not copied, if the agent can read it in the workspace. */
const MAX_MEMORY_RULES = 6;

/** A statement that cites no request says in words where it comes from. */
export function withSource<T extends DraftStatement>(statement: T): T {
  const [first] = statement.citations;
  if (statement.requests.length > 0 || !first || (first.file && statement.text.includes(first.file))) return statement;
  return { ...statement, text: `${statement.text} (from ${first.file ?? first.session?.title})` };
}

function trackMemoryFile(book: RuleBook, { path, text, inWorkspace }: MemoryFile): void {
  const rules = readingsOf(text).filter(({ force, passing }) => force && !passing);
  const add = (said: string, quotes: string[]): void => {
    const citations = quotes.map((quote) => ({ file: path, quote }));
    book.add({ text: said, requests: [], origin: 'memory', citations, force: 'standing' });
  };
  const quotes = rules.map((rule) => rule.text);
  if (inWorkspace && rules.length > MAX_MEMORY_RULES) add(`The rules in ${path} hold.`, quotes);
  else for (const quote of quotes) add(quote, [quote]);
}

/** Whether a sentence that lifts a rule goes on to say what holds in its place. */
function setsReplacementRule({ text }: Reading, ended: Topic): boolean {
  const clauses = clausesOf(text);
  return clauses
    .slice(clauses.findIndex((clause) => says('lifting', clause)) + 1)
    .some((clause) => forceOf(clause) ?? shared(topicOf(clause).terms, ended.terms) > 0);
}

/** A mild wish is the job itself if the request asks for nothing else, and a rule if it comes on top of the job. */
function isTheJob(reading: Reading, all: Reading[]): boolean {
  const asksMore = all.some(({ force, question, text }) => !force && !question && topicOf(text).terms.size > 1);
  return (
    reading.force === 'wishing' && !says('general', reading.text) && (!asksMore || topicOf(reading.text).terms.size < 2)
  );
}

function trackRequest(book: RuleBook, turn: Turn, context: { agreed: boolean; idle: boolean; plans: Topic[] }): void {
  const { n } = turn;
  const readings = readingsOf(turn.text);
  readings.forEach((reading, at) => {
    const before = readings[at - 1];
    const ended = book.revise(reading, before?.text ?? '', n);
    const { force, revises } = reading;
    // "Use five from now on" needs the sentence that says five of what.
    const vague = ended && before && !before.force && shared(topicOf(reading.text).terms, ended.terms) === 0;
    const quotes = vague ? [before.text, reading.text] : [reading.text];
    const citations = quotes.map((quote): Citation => ({ request: n, quote }));
    const statement: DraftStatement = { text: quotes.join(' '), requests: [n], origin: 'request', citations };
    const finish = (why: string): void => book.leaveOut(statement, { reason: 'finished', why, endedIn: n });

    if (ended) {
      if (revises === 'lifting' && !setsReplacementRule(reading, ended)) finish('It only lifts an earlier rule.');
      else book.add({ ...statement, force: 'standing' });
    } else if (revises === 'lifting' && context.plans.some(({ terms }) => shared(terms, topicOf(reading.text).terms))) {
      book.leaveOut(statement, { reason: 'plan', why: 'It only drops a plan that was never carried out.' });
    } else if (!force) {
      // The rule that it revises may stand above in other words, so the reader has to see both.
      const mayRevise =
        revises === 'permitting' || (revises === 'lifting' && /\b(?:rule|limit|cap|restriction)/i.test(reading.text));
      if (mayRevise && book.rules.length > 0) book.add({ ...statement, force: 'deciding' });
    } else if (reading.passing) finish(`It held only for request ${n}.`);
    else if (context.idle && (force === 'wishing' || force === 'deciding'))
      book.leaveOut(statement, { reason: 'plan', why: 'It belongs to a plan that was never carried out.' });
    else if (turn.changedFiles && isTheJob(reading, readings))
      finish(`It was the job of request ${n}, which was done.`);
    else if (!(context.agreed && at === 0 && force === 'deciding')) book.add({ ...statement, force });
  });
}

export function followRules({ turns, memory, earlier }: Past): BackgroundDraft {
  const book = new RuleBook();
  for (const file of memory) trackMemoryFile(book, file);

  // Only standing rules carry over from another session.
  for (const { title, n, text } of earlier) {
    for (const reading of readingsOf(text)) {
      const ended = book.revise(reading, '');
      if (reading.revises === 'lifting' || (reading.force !== 'standing' && !ended)) continue;
      const citations = [{ session: { title, request: n }, quote: reading.text }];
      book.add({ text: reading.text, requests: [], origin: 'earlier-session', citations, force: 'standing' });
    }
  }

  const plans: Topic[] = [];
  turns.forEach((turn, at) => {
    const before = turns[at - 1];
    if (before && sentencesOf(turn.text).some(({ text }) => says('undoing', text))) book.withdraw(before.n, turn.n);
    const agreed = before !== undefined && followResponse(book, before, turn);
    const idle = isIdlePlan(turn, turns[at + 1]);
    trackRequest(book, turn, { agreed, idle, plans });
    followToolDialogue(book, turn);
    if (!idle) return;
    leavePlanOut(book, turn);
    plans.push(topicOf(turn.text));
  });

  return {
    statements: book.rules.map(({ force, ...statement }) => withSource(statement)),
    leftOut: book.leftOut.map(withSource),
    warnings: [],
  };
}
