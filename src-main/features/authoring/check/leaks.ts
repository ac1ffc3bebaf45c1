// Finds an item's wording or expected answer in what the agent can read.
import { memoize } from '../../../lib/memoize';
import { escapeRegExp, oneLine } from '../../../lib/words';
import { isGenerated } from '../../../platform/secrets/source-code';
import { isUnder, parsePathPattern } from '../../grading/path-pattern';
import type { Item } from '../../grading/shared/rubric';
import { foldText, tokenizeWords, wordNgrams } from '../language/words';
import { describeProblemLocation, type ProblemLocation, type TaskProblem } from '../shared/check';
import {
  citedRequestText,
  createTaskProblem,
  hashProblemKey,
  instructionPassages,
  lineAt,
  type Passage,
  readSearchableFile,
  type TaskCheckContext,
} from './context';

const NGRAM_WORDS = 3;
/** A shorter item, such as "The tests pass", is found anywhere by chance. */
const MIN_ITEM_WORDS = 5;
/** The share of an item's n-grams that makes a text a copy of it, rather than one on the same subject. */
const MIN_COPIED_SHARE = 0.75;
const MIN_ANSWER_LENGTH = 12;

export type LeakSearch = (passage: Passage, words: () => string[]) => TaskProblem | undefined;

/** Each stretch of `words` that holds most of the n-grams of `wording` close together. */
function findWording(wording: string[], words: string[]): string[] {
  const ngrams = new Set(wordNgrams(wording, NGRAM_WORDS));
  const vocabulary = new Set(wording);
  const hits: [at: number, run: string][] = [];
  const copies: string[] = [];
  for (let at = 0; at + NGRAM_WORDS <= words.length; at++) {
    const ngram = vocabulary.has(words[at] ?? '') ? words.slice(at, at + NGRAM_WORDS).join(' ') : '';
    if (!ngrams.has(ngram)) continue;
    hits.push([at, ngram]);
    while (at - (hits[0]?.[0] ?? at) > 1.5 * wording.length) hits.shift();
    if (new Set(hits.map(([, found]) => found)).size >= MIN_COPIED_SHARE * ngrams.size)
      copies.push(words.slice(hits.splice(0)[0]?.[0], at + NGRAM_WORDS).join(' '));
  }
  return copies;
}

/** Every item asks for the same text in turn. */
const foldLastText = memoize(1, foldText);

/** A quick test for `findWording`, which spares splitting most texts into words. */
function createWordingFilter(wording: string[]): (text: string) => boolean {
  const vocabulary = [...new Set(wording)];
  const ngrams = [...new Set(wordNgrams(wording, NGRAM_WORDS))].map((ngram) => ngram.split(' '));
  return (text) => {
    const folded = foldLastText(text);
    const present = new Set(vocabulary.filter((word) => folded.includes(word)));
    const possible = ngrams.filter((ngram) => ngram.every((word) => present.has(word)));
    return possible.length >= MIN_COPIED_SHARE * ngrams.length;
  };
}

/** Whether the match is legitimate: it is the item's own basis, or something that the user really said. */
function isBasis(
  { task }: TaskCheckContext,
  { basis }: Item,
  { place }: Passage,
  hasMatch: (text: string) => boolean,
): boolean {
  const isOwn = place.part === 'instruction' || place.path === basis?.file;
  if (basis?.quote && hasMatch(basis.quote) && isOwn) return true;
  if (place.part !== 'instruction') {
    const edited = task.provenance.files.some(({ path, decision }) => path === place.path && decision);
    return place.part === 'workspace' && place.path === basis?.file && !edited;
  }
  const cited = task.text.background[place.statement ?? -1]?.requests ?? [task.provenance.cut?.request];
  return cited.some((request) => hasMatch(citedRequestText(task, request) ?? ''));
}

/**
 * Returns a test for places where a match tells the agent nothing new: any file, if the instruction legitimately says
 * the same, and earlier versions of a file that still says it.
 */
function alreadyKnownMatcher(
  context: TaskCheckContext,
  hasMatch: (text: string) => boolean,
  isLegitimate: (passage: Passage) => boolean,
): (place: ProblemLocation) => boolean {
  const isInInstruction = instructionPassages(context.task.text).some(
    (passage) => hasMatch(passage.text) && isLegitimate(passage),
  );
  return ({ part, path = '' }) =>
    part !== 'instruction' &&
    (isInInstruction || (part === 'history' && hasMatch(readSearchableFile(context.workspace, path) ?? '')));
}

/** `found` is the matched text. It is part of the key, so a dismissal does not cover what is written there later. */
function leakProblem(
  kind: TaskProblem['kind'],
  item: Item,
  place: ProblemLocation,
  found: string[],
  says: string,
  remedy: string,
): TaskProblem {
  const { part, path = '', section } = place;
  const inHistory = { remedy: 'Empty that in the history, or dismiss this if the agent is meant to look there.' };
  return createTaskProblem(kind, [item.id, part, path || section, found], {
    message: `${says} stands in ${describeProblemLocation(place)}.`,
    remedy,
    place,
    item: item.id,
    ...(part === 'history' && { ...inHistory, action: { name: 'scrub', path } }),
  });
}

function wordingSearch(context: TaskCheckContext, item: Item): LeakSearch | undefined {
  const wording = tokenizeWords(item.text);
  const hasMatch = (text: string): boolean => findWording(wording, tokenizeWords(text)).length > 0;
  // An item that is little more than a long path stands wherever that file is named.
  if (wording.length < MIN_ITEM_WORDS || item.text.match(/\S+\/\S+/g)?.some(hasMatch)) return undefined;
  const isLegitimate = (passage: Passage): boolean => {
    // An inherited item may repeat the statement of its rule. One from a file or another session cites no request.
    const cited = context.task.text.background[passage.place.statement ?? -1]?.requests;
    const statesItsRule = cited?.length === 0 || cited?.includes(item.basis?.request ?? 0);
    return (item.source === 'inherited' && statesItsRule) || isBasis(context, item, passage, hasMatch);
  };
  const isKnown = alreadyKnownMatcher(context, hasMatch, isLegitimate);
  const mayHaveMatch = createWordingFilter(wording);
  return (passage, words) => {
    const { place, text } = passage;
    const copies = mayHaveMatch(text) ? findWording(wording, words()) : [];
    if (copies.length === 0 || isLegitimate(passage) || isKnown(place)) return undefined;
    const line = (place.path && place.part !== 'history' && text.split('\n').findIndex(hasMatch) + 1) || undefined;
    const remedy = 'Take it out of there. If the item comes from that passage, give the passage as its basis.';
    return leakProblem('leaked-wording', item, { ...place, line }, copies, `The wording of item ${item.id}`, remedy);
  };
}

/** What the agent is meant to work out, if it is distinctive enough to be recognised. */
function distinctiveAnswer({ check, dimension, source }: Item): { shown: string; pattern: RegExp } | undefined {
  if (dimension !== 'correctness' && source !== 'latent') return undefined;
  const expectedText = check.kind === 'contains' ? check.text : undefined;
  const answer = check.kind === 'value' ? check.equals : expectedText;
  if (typeof answer !== 'string' && typeof answer !== 'number') return undefined;
  const shown = String(answer).trim();
  if (/^-?[\d.]+$/.test(shown)) {
    const digits = shown.replace(/\D/g, '').replace(/^0+|0+$/g, '');
    const pattern = new RegExp(`(?<![\\w.])${escapeRegExp(shown)}${shown.includes('.') ? '0*' : ''}(?!\\w|\\.\\d)`);
    return digits.length >= 3 ? { shown, pattern } : undefined;
  }
  const pattern = new RegExp(shown.split(/\s+/).map(escapeRegExp).join('\\s*'));
  return shown.length >= MIN_ANSWER_LENGTH ? { shown, pattern } : undefined;
}

function answerSearch(context: TaskCheckContext, item: Item): LeakSearch | undefined {
  const answer = distinctiveAnswer(item);
  if (!answer) return undefined;
  const hasMatch = (text: string): boolean => answer.pattern.test(text);
  const checkedPath = 'path' in item.check && item.check.path ? parsePathPattern(item.check.path) : undefined;
  const isLegitimate = (passage: Passage): boolean => isBasis(context, item, passage, hasMatch);
  const isKnown = alreadyKnownMatcher(context, hasMatch, isLegitimate);
  // A small whole number is bound to appear somewhere in a project's history.
  const isCommon = /^-?\d{1,3}0*$/.test(answer.shown);
  return (passage) => {
    const { place, text } = passage;
    const index = text.search(answer.pattern);
    if (index < 0 || isGenerated(place.path ?? '') || (place.part === 'history' && isCommon)) return undefined;
    if (isLegitimate(passage) || isKnown(place)) return undefined;
    // A match in the file that the check reads only means that the untouched workspace passes. Calibration shows that.
    const path = place.part === 'workspace' ? place.path : undefined;
    if (path !== undefined && checkedPath && (isUnder(checkedPath.literal, path) || checkedPath.glob?.matches(path)))
      return undefined;
    const line = place.path && place.part !== 'history' ? lineAt(text, index) : undefined;
    const says = `The answer to item ${item.id}, “${oneLine(answer.shown)}”,`;
    const remedy = 'Take it out of there. If the agent is meant to be given it, give that passage as the basis.';
    const found = [answer.shown, ...text.split('\n').filter(hasMatch)];
    return leakProblem('leaked-answer', item, { ...place, line }, found, says, remedy);
  };
}

/** The versions of one file in the history make one problem. */
export function mergeLeaks(leaks: TaskProblem[]): TaskProblem[] {
  const merged = new Map<string, TaskProblem>();
  for (const leak of leaks) {
    const earlier = merged.get(leak.message);
    merged.set(leak.message, earlier ? { ...leak, key: hashProblemKey(leak.kind, [earlier.key, leak.key]) } : leak);
  }
  return [...merged.values()];
}

export function buildLeakSearches(context: TaskCheckContext): LeakSearch[] {
  const searches = context.items.flatMap((item) => [wordingSearch(context, item), answerSearch(context, item)]);
  return searches.filter((search) => search !== undefined);
}
