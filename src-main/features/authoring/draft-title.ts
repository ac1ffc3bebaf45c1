// A title that says what the work is, in words from before the cut, so that it gives nothing away.
import { oneLine } from '../../lib/words';
import type { Folder } from '../../platform/folders/folder';
import type { Task } from '../tasks/task';
import { readSearchableFile } from './check/context';
import { hasCue } from './language/cues';
import { isQuestion, splitSentences } from './language/sentences';
import { countSharedTerms } from './language/words';
import { titlePastedOutput } from './pasted-title';
import {
  findListItem,
  findNamedItem,
  hasFewTerms,
  hasPluralPronoun,
  isBare,
  listLabels,
  listOwnTerms,
  opensWithPronoun,
  SLASH_COMMAND,
} from './referents/pointers';
import { parseQuotes, type Quote } from './referents/quotes';

/** The courtesies with which a request or an offer opens. One that is missed only makes a title longer. */
const LEAD_IN =
  /^(?:(?:ok(?:ay)?|yes|yeah|yep|sure|great|so|now|and|but|also|then|oh|hm+|sorry|please|maybe|just|even|let[’']?s|(?:can|could|would|shall|should) (?:you|we|I)(?: not)?(?! like)|(?:do you |would you )?(?:want|like) me to|I(?:[’']d| would)? (?:like|want|need)(?: you)? to|I(?:[’']d| would| can| could)(?! like| want| suggest| recommend)|I (?:think|wonder if)|if you (?:want|like)|go ahead and|ready to)[,.!]*\s+(?!了))+/i;
const FOLDERS = /(?<![\w:/.-])[@~.]?\/?(?:[\w.-]+\/)+(?=[\w-]+\.\w)/g;
/** A go-ahead accepts an offer, and not the way out that it ends with. */
const WAY_OUT = /, or (?:do |would |should |shall |want |prefer |call ).*/;
/** What the agent said that it would do next, once it heard from the user. */
const PROMISE = /^(?!or )(?:.*?\b)?(?:I[’']ll|I will|before I) (.+)/i;
const ISSUE_LINK = /^https?:\/\/\S+\/issues\/(\d+)\/?$/;
const CLOSING_SENTENCES = 4;
/** "Context" or "Next steps" heads a part of a text, and does not name its subject. */
const MIN_HEADING_TERMS = 3;
/** A line of output has fewer plain words than this among its own. */
const MIN_WORD_SHARE = 0.6;

const stripMarkup = (text: string): string =>
  text
    .replace(/\*\*|`|\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(FOLDERS, '')
    .trim();

function tidy(sentence: string): string {
  const plain = stripMarkup(sentence).replace(/[:\\]+$/, '');
  const text = plain.replace(LEAD_IN, '');
  if (text === plain) return text;
  return text.replace(/^\p{Ll}(?=\p{Ll}* )/u, (letter) => letter.toUpperCase()).replace(/\s*[?!]+$/, '');
}

function isProse(sentence: string): boolean {
  const pieces = sentence.split(/\s+/);
  const words = pieces.filter((piece) => /^\(?[\p{L}’']+[,.:;?!)]*$|\p{sc=Han}/u.test(piece));
  return pieces.length <= 3 || words.length >= pieces.length * MIN_WORD_SHARE;
}

function findHeading(text: string): string | undefined {
  const prose = text.replace(/^[ \t]*(```|~~~)[^]*?^[ \t]*\1/gm, '');
  const [, level, heading] = /^(#{1,3}) +(?:(?:[\w ]*plan|task)[:：] *)?(.+)$/im.exec(prose) ?? [];
  const isSubject = heading && listOwnTerms(heading).size >= (level === '#' ? 1 : MIN_HEADING_TERMS);
  return isSubject ? stripMarkup(heading) : undefined;
}

/** An item's name, without the explanation that follows it. */
const nameItem = (item: string): string => stripMarkup(item.split(/\s[|—–]|\*\*[:.]? |[.。] /)[0] ?? '');

function findChosenItems(request: string, quotes: Quote[]): string | undefined {
  const texts = quotes.map(({ text }) => text).reverse();
  const labels = listLabels(request);
  const items = labels.flatMap((label) => {
    const found = [findNamedItem, findListItem].flatMap((find) => texts.map((text) => find(text, label)));
    return found.find((text) => text && !isBare(text)) ?? [];
  });
  if (labels.length === 0 && isBare(request) && hasPluralPronoun(request)) {
    const lists = texts.map((text) =>
      [...text.matchAll(/^(?:#+ )?\**\d+[.)] +\**(.+)/gm)].map(([, item = '']) => item),
    );
    items.push(...(lists.find((list) => (/\bboth\b/i.test(request) ? list.length === 2 : list.length > 1)) ?? []));
  }
  const names = items.map((item) =>
    listOwnTerms(nameItem(item)).size < MIN_HEADING_TERMS && items.length === 1 ? stripMarkup(item) : nameItem(item),
  );
  return [...new Set(names)].join('; ') || undefined;
}

function findOffer(reply = ''): string | undefined {
  const offers = splitSentences(reply)
    .slice(-CLOSING_SENTENCES)
    .filter(({ text }) => hasCue('proposing', text) || isQuestion(text))
    .map(({ text }) => ({ text: tidy(text.replace(WAY_OUT, '')), isOffer: hasCue('proposing', text) }));
  return offers.findLast(({ text, isOffer }) => (isOffer || !hasFewTerms(text)) && !/^or /i.test(text))?.text;
}

function findPromise(reply = ''): string | undefined {
  const promised = splitSentences(reply)
    .slice(-CLOSING_SENTENCES)
    .flatMap(({ text }) => PROMISE.exec(stripMarkup(text))?.[1] ?? [])
    .findLast((work) => !hasFewTerms(work));
  return promised?.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
}

/** For a request that is only a link to an issue, whose copy the task may hold. */
function titleFromIssue(request: string, attachments?: Folder): string | undefined {
  const [, number] = ISSUE_LINK.exec(request) ?? [];
  if (!number) return undefined;
  const copy = [...(attachments?.entries.keys() ?? [])].find((name) => name.split(' ').at(-1) === number);
  const text = (attachments && copy && readSearchableFile(attachments, copy)) ?? '';
  const title = /^title:\t(.+)/.exec(text)?.[1];
  return title ? `Issue ${number}: ${title}` : `Issue ${number}`;
}

function titleFromRequest(request: string): string | undefined {
  const [command, name] = SLASH_COMMAND.exec(request) ?? [];
  if (command && name) return `${name.replace(/^.*:/, '')} ${stripMarkup(request.slice(command.length))}`.trim();
  const [firstLine = ''] = request.split('\n', 1);
  const heading = /^#|[:：]\s*$/.test(firstLine) ? findHeading(request) : undefined;
  if (heading) return heading;
  const pasted = titlePastedOutput(request.trim(), isProse(stripMarkup(firstLine)));
  if (pasted) return tidy(pasted);
  const sentences = splitSentences(request)
    .map(({ text }) => tidy(text))
    .filter((sentence) => !isBare(sentence));
  const prose = sentences.filter(isProse);
  const [first, second] = prose.length > 0 ? prose : sentences;
  // Words that only announce what was pasted say less than the paste.
  if (first && !second && hasFewTerms(first) && (/[:：]\s*$/.test(firstLine) || request.includes('```')))
    return stripMarkup(request.replace(/^```.*$/gm, ''));
  if (!first || !second || !hasFewTerms(first)) return first;
  return `${first}${/[.?!。？！]$/.test(first) ? '' : ':'} ${second}`;
}

/** What the conversation was about: a selection, a plan, the request before this one, or else the reply's heading. */
function findSubject({ text, provenance }: Pick<Task, 'text' | 'provenance'>, quotes: Quote[]): string | undefined {
  const plan = quotes.findLast(({ kind }) => kind === 'plan');
  const selected = /^The user had (?:selected )?(.+?)(?::| open in their editor\.)$/m.exec(text.environment)?.[1];
  const named = selected ?? (plan && findHeading(plan.text));
  if (named || quotes.length === 0) return named;
  const previous = provenance.sources?.findLast(({ request }) => request !== provenance.cut?.request);
  // A source goes on with what the request answered.
  const requests = [previous?.text.split('\n\n', 1)[0], quotes.find(({ kind }) => kind === 'request')?.text];
  const asked = requests.find((said) => said && (!hasFewTerms(said) || SLASH_COMMAND.test(said)));
  const reply = quotes.at(-1)?.text ?? '';
  return (asked && titleFromRequest(asked)) ?? findHeading(reply);
}

export function draftTitle(task: Pick<Task, 'text' | 'provenance'> & Partial<Pick<Task, 'parts'>>): string {
  const { inReplyTo, requirements } = task.text;
  const request = task.text.request.trim();
  const [command] = SLASH_COMMAND.exec(request) ?? [];
  const heading = command && /^\s*# /.test(requirements) ? findHeading(requirements) : undefined;
  if (command && heading) return oneLine([heading, request.slice(command.length).trim()].filter(Boolean).join(': '));
  const issue = titleFromIssue(request, task.parts?.attachments);
  if (issue) return oneLine(issue);
  const own = isBare(request) && !command ? undefined : titleFromRequest(request);
  if (own && (command || !hasFewTerms(own))) return oneLine(own);

  const quotes = parseQuotes(inReplyTo);
  const chosen = findChosenItems(request, quotes);
  if (chosen) return oneLine(chosen);
  const reply = quotes.findLast(({ kind }) => kind === 'reply')?.text;
  // One word such as "merged" only tells the agent that what it waited for has happened.
  const promised = /^\p{L}+[.!]?$/u.test(request) && !hasCue('declining', request) && findPromise(reply);
  if (promised) return oneLine(promised);
  const lastOffer = findOffer(reply);
  // "Both" takes up more than an offer of one thing.
  const offer = hasPluralPronoun(request) && !hasPluralPronoun(lastOffer ?? '') ? undefined : lastOffer;
  const isComplete = (said?: string): boolean => !!said && !opensWithPronoun(said) && listOwnTerms(said).size > 1;
  const isAcceptedOffer =
    !isComplete(own) && !!offer && listOwnTerms(own ?? '').size <= 1 && !hasCue('declining', request);
  const action =
    isAcceptedOffer && (!own || countSharedTerms(listOwnTerms(own), listOwnTerms(offer)) > 0) ? offer : own;
  const subject = isComplete(action) ? undefined : findSubject(task, quotes);
  const title = action && subject ? `${action.replace(/[.?!]+$/, '')}: ${subject}` : (action ?? subject);
  return oneLine(title ?? titleFromRequest(reply ?? '') ?? request);
}
