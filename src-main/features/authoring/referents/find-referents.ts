// Chooses the earlier messages that a request cannot be understood without.
// It errs towards quoting: the recorded agent had all of them, and a missing one makes the task unfair.
import type { Request, Session } from '../../sessions/shared/session';
import { isAcceptance, isResponseTo } from '../background/dialogue';
import { hasCue } from '../language/cues';
import { isQuestion } from '../language/sentences';
import { countSharedTerms } from '../language/words';
import { estimateWork, hasChangedFiles } from '../request-work';
import { listMessagesBefore, type Message } from './dialogue-before';
import {
  findListItem,
  findNamedItem,
  hasFewTerms,
  hasPluralPronoun,
  isBare,
  type Label,
  listLabels,
  listOwnTerms,
  opensWithPronoun,
  SLASH_COMMAND,
} from './pointers';

/** With more terms, a request is a brief of its own, and shares words with earlier messages by its subject alone. */
const MAX_FOLLOW_UP_TERMS = 40;
/** Up to this many terms, a request is a remark, and one shared term ties it to a message. */
const MAX_REMARK_TERMS = 8;
/** Beyond that, this share of the terms of the shorter of the two has to be in the other. */
const MIN_SHARED = 1 / 4;
/** A message with fewer terms can only acknowledge or ask. It does not describe work. */
const MIN_SUBSTANCE = 25;
/** A term that more messages have says nothing about which of them is meant. */
const MAX_MESSAGES_WITH_TERM = 3;
/** How far back "this" can reach. */
const MAX_MESSAGES_BACK = 10;
const POINTED_NOUN = /\b(?:this|these|those|your) (\p{L}+)/giu;
const CLOSING_LINES = 3;
const OPENING_CHARACTERS = 40;
const SECOND_PERSON = /(?<!\b(?:can|could|would|will|need|want|like) )\byour?\b/i;
const LIST_LINE = /^\s*(?:[-*•|]|#* ?\**\d+[.)、])/gm;

const hasList = (text: string): boolean => (text.match(LIST_LINE)?.length ?? 0) >= 2;

const closingLines = (text: string): string[] => text.trim().split(/\n+/).slice(-CLOSING_LINES);

/** The question may come before the choices that it offers. */
const endsWithQuestion = (text: string): boolean => closingLines(text).some((line) => /[?？](?!\w)/.test(line));

export const endsWithOffer = (text: string): boolean =>
  endsWithQuestion(text) || closingLines(text).some((line) => hasCue('proposing', line));

function isFollowUp(terms: Set<string>, message: Message): boolean {
  const shared = countSharedTerms(terms, message.terms);
  if (terms.size <= MAX_REMARK_TERMS) return shared > 0;
  return shared > 1 && shared >= Math.min(terms.size, message.terms.size) * MIN_SHARED;
}

const isInterrupted = (last: Message): boolean => last.kind === 'request' || (last.kind === 'reply' && last.interim);

function pointsBack({ text, midTurn }: Request, terms: Set<string>, last: Message): boolean {
  const [, command] = SLASH_COMMAND.exec(text) ?? [];
  // The agent may have named the command as the next step.
  if (command) return opensWithPronoun(text) || isFollowUp(listOwnTerms(command.replace(/^.*:/, '')), last);
  if (isInterrupted(last) && terms.size <= MAX_FOLLOW_UP_TERMS) return true;
  if (midTurn || isResponseTo(text, last.text) || isFollowUp(terms, last) || hasCue('correcting', text)) return true;
  // A short question is about the work in hand, since nothing else gives it a subject.
  if (terms.size <= MAX_REMARK_TERMS && isQuestion(text)) return true;
  // An answer may put its choice in words of its own, and add others that the question did not have.
  if (terms.size <= MAX_FOLLOW_UP_TERMS && endsWithQuestion(last.text) && countSharedTerms(terms, last.terms) > 0)
    return true;
  const opening = terms.size <= MAX_FOLLOW_UP_TERMS ? text : text.slice(0, OPENING_CHARACTERS);
  if (opensWithPronoun(opening) || SECOND_PERSON.test(opening)) return true;
  const isOneWord = /^[\p{sc=Latin}\p{sc=Cyrillic}\d]+\W*$/u.test(text);
  const leavesChoice = hasList(last.text) || isQuestion(last.text);
  return isOneWord || (/[a-z]/i.test(text) && isBare(text)) || (hasFewTerms(text) && leavesChoice);
}

const listCertainLabels = (text: string): Label[] => listLabels(text).filter(({ certain }) => certain);

/** The items that the request names, or takes up from the last message without naming any work. */
function listWantedItems(text: string, terms: Set<string>, last: Message): Label[] {
  if (terms.size > MAX_FOLLOW_UP_TERMS) {
    // A long request has lists of its own. But an item that both speak of is one that they share.
    const spokenOf = new Set(listCertainLabels(last.text).map(({ mark }) => mark));
    return listCertainLabels(text).filter(({ mark }) => spokenOf.has(mark));
  }
  const own = listLabels(text);
  if (own.length > 0 || terms.size > 1) return own;
  return listCertainLabels(closingLines(last.text).at(-1) ?? '').filter(({ noun }) => noun);
}

/** For each "2" or "batch 2", the latest message with such an item. */
function findLists(labels: Label[], terms: Set<string>, messages: Message[]): Message[] {
  const said = messages.filter(({ kind, interim }) => kind !== 'reply' || !interim);
  return labels.flatMap((label) => {
    const named = messages.filter((message) => findNamedItem(message.text, label));
    // A progress report repeats the name, so the message that first gave it is needed too.
    if (named.length > 0) return named.filter((_, at) => at === 0 || at === named.length - 1);
    // Any other number may be a quantity, unless the request has little else to say.
    const candidates = label.certain || terms.size <= 1 ? said : said.slice(-1);
    return candidates.findLast((message) => findListItem(message.text, label)) ?? [];
  });
}

/** The message that has the most of the request's rare terms, of those that nothing quoted so far explains. */
function findByOverlap(terms: Set<string>, messages: Message[], quoted: Message[]): Message | undefined {
  if (terms.size > MAX_FOLLOW_UP_TERMS) return undefined;
  const said = messages.filter(({ kind, interim }) => kind === 'plan' || (kind === 'reply' && !interim));
  const isRare = (term: string): boolean =>
    said.filter((message) => message.terms.has(term)).length <= MAX_MESSAGES_WITH_TERM;
  const open = new Set([...terms].filter((term) => !quoted.some((message) => message.terms.has(term)) && isRare(term)));
  const scores = said.map((message) =>
    countSharedTerms(terms, message.terms) >= terms.size / 2 ? countSharedTerms(open, message.terms) : 0,
  );
  const best = Math.max(0, ...scores);
  return best > 0 ? said[scores.lastIndexOf(best)] : undefined;
}

/** The latest request that names its work, and the plan, the proposals and the command that were agreed on since. */
function findWorkInHand(messages: Message[]): Message[] {
  const start = messages.findLastIndex(({ kind, text }) => kind === 'request' && !hasFewTerms(text));
  const since = messages.slice(Math.max(0, start));
  const proposals = since.filter(({ kind, terms }, at) => {
    const isAnswered = since[at + 1]?.kind === 'request';
    return kind === 'reply' && isAnswered && terms.size >= MIN_SUBSTANCE;
  });
  const plan = since.findLast(({ kind }) => kind === 'plan');
  const agreed = plan ? [plan] : [proposals[0], proposals.at(-1)];
  const command = since.findLast(({ kind, text }) => kind === 'request' && SLASH_COMMAND.test(text));
  return [since[0], ...agreed, command].filter((message) => message !== undefined);
}

/** For "this idea", the latest exchange that speaks of an idea, unless something quoted so far does. */
function findNamedThings(text: string, messages: Message[], quoted: Message[]): Message[] {
  const recent = messages.filter(({ kind, interim }) => kind !== 'reply' || !interim).slice(-MAX_MESSAGES_BACK);
  const nouns = listOwnTerms([...text.matchAll(POINTED_NOUN)].map(([, noun]) => noun).join(' '));
  return [...nouns].flatMap((noun) => {
    const speaks = ({ terms }: Message): boolean => terms.has(noun);
    const found = quoted.some(speaks) ? undefined : recent.findLast(speaks);
    if (found?.kind !== 'request') return found ?? [];
    // The person, too, only named what the agent had described.
    const at = recent.indexOf(found);
    return recent.slice(Math.max(0, at - 1), at + 2);
  });
}

/** The requests that the agent was still working on, from the one that found it idle, and what that one answered. */
function findUnfinishedRequests({ requests }: Session, messages: Message[]): Message[] {
  const start = messages.findLastIndex(({ kind, request }, at) => {
    const before = messages[at - 1];
    return kind === 'request' && !requests[request - 1]?.midTurn && !(before && isInterrupted(before));
  });
  const asked = messages.slice(Math.max(0, start)).filter(({ kind }) => kind === 'request');
  const [first] = asked;
  const before = messages[start - 1];
  const request = first && requests[first.request - 1];
  const answered = request && before && pointsBack(request, first.terms, before) ? [before] : [];
  return [...answered, ...asked];
}

/** What the last message leans on in its turn. */
function findAntecedents(session: Session, request: Request, messages: Message[], last: Message): Message[] {
  const { text } = request;
  const asked = messages.findLast(({ kind }) => kind === 'request') ?? last;
  if (request.midTurn || isInterrupted(last)) {
    // What set off the work that was interrupted may be what the request is about, too.
    const before = messages[messages.indexOf(asked) - 1];
    const related = before && (isBare(asked.text) || isFollowUp(listOwnTerms(text), before)) ? [before] : [];
    const unfinished = findUnfinishedRequests(session, messages);
    return [...findWorkInHand(messages), ...related, ...unfinished].filter((message) => !isBare(message.text));
  }

  const found = messages.filter((message) => message.kind === 'plan' && message.request === last.request).slice(-1);
  const isThin = last.terms.size < MIN_SUBSTANCE;
  const hasWorked = hasChangedFiles(estimateWork(session)[asked.request - 1]);
  const isSelfContainedOffer = hasWorked && endsWithOffer(last.text) && !hasPluralPronoun(`${text} ${last.text}`);
  if (isThin && hasFewTerms(text) && !isSelfContainedOffer) {
    const describesWork = (message: Message): boolean =>
      message !== last && message.kind !== 'request' && (message.terms.size >= MIN_SUBSTANCE || hasList(message.text));
    if (!hasList(last.text)) found.push(...messages.filter(describesWork).slice(-1));
  }
  // An earlier request may state rules, which are the Background's to give or withhold. So it is quoted sparingly.
  const namesOnlyAnItem = listOwnTerms(text).size <= 1 && listLabels(text).some(({ certain }) => certain);
  const isGoAhead = isBare(text) || namesOnlyAnItem || (isAcceptance(text) && hasFewTerms(text));
  if (isGoAhead && hasWorked && !endsWithQuestion(last.text)) found.push(...findWorkInHand(messages));
  const isStillOpen = !hasWorked && !isQuestion(asked.text) && isBare(text) && !isFollowUp(asked.terms, last);
  const isComplaint = hasCue('correcting', text) || (hasFewTerms(text) && /n[’']t\b|\bnot\b/.test(text));
  const isRevised = hasWorked && !isAcceptance(text) && (isComplaint || (isThin && !isBare(text)));
  if ((isStillOpen || isRevised) && !isBare(asked.text)) found.push(asked);
  return found;
}

/** The messages that the request points to, oldest first, and the last one before it. */
export function findReferents(session: Session, request: Request): { referents: Message[]; last?: Message } {
  const messages = listMessagesBefore(session, request);
  const last = messages.at(-1);
  if (!last) return { referents: [] };
  const text = request.text.trim();
  const terms = listOwnTerms(text.replace(SLASH_COMMAND, ''));
  const items = listWantedItems(text, terms, last);
  const found = findLists(items, terms, messages);
  if (items.length > 0 && terms.size > MAX_FOLLOW_UP_TERMS) found.push(last);
  const asked = messages.findLast(({ kind }) => kind === 'request') ?? last;
  const followsRequest = hasFewTerms(text) && isFollowUp(terms, asked);
  // A command that is given no subject acts on the conversation, unless there is fresh work for it to act on.
  const isLoneCommand = SLASH_COMMAND.test(text) && terms.size <= MAX_REMARK_TERMS && !/\w[./]\w/.test(text);
  if (isLoneCommand && !hasChangedFiles(estimateWork(session)[last.request - 1]))
    found.push(...findWorkInHand(messages), last);
  if (found.length > 0 || followsRequest || pointsBack({ ...request, text }, terms, last))
    found.push(last, ...findAntecedents(session, request, messages, last));
  if (found.length > 0 && terms.size <= MAX_FOLLOW_UP_TERMS) found.push(...findNamedThings(text, messages, found));
  const overlapping = SLASH_COMMAND.test(text) ? undefined : findByOverlap(terms, messages, found);
  const isRepeated = (message: Message): boolean => message.kind === 'request' && message.text.trim() === text;
  const referents = messages.filter((message) => found.includes(message) || message === overlapping);
  return { referents: referents.filter((message) => !isRepeated(message)), last };
}
