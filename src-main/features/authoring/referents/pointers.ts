// How much a message says by itself, and the ways in which it points at something that was said before.
import { isAcceptance } from '../background/dialogue';
import { splitSentences } from '../language/sentences';
import { extractTopic, stripEmptyWords } from '../language/words';

/** Pronouns and determiners that stand for something. Unlike phrases, a language has only a few of them. */
const PLURAL_PRONOUN =
  /\b(?:them|these|those|both|the (?:rest|others|remaining))\b|这些|這些|那些|两个都|兩個都|全部|剩下|それら|両方|모두|(?<!\p{L})(?:ambos|ambas|les deux|beide|entrambi|оба|обе)(?!\p{L})/iu;
const SINGULAR_PRONOUN =
  /\b(?:it|this|that|they|one|same|again|above|previous|earlier|instead|too|also|still|else)\b|[这這那它其]|[刚剛]|上面|[これそあ]れ|[こそあ]の|[이그]거|[이그]것|(?<!\p{L})(?:es[ot]o?|is[st]o|ça|cela|ceci|dies|quest[oa]|quell[oa]|это)(?!\p{L})/iu;
/** Too short to have a stem, but a name all the same: "CI", "a.c". */
const SHORT_NAME = /\b(?!OK\b)[A-Z][A-Z\d]\b|\b\w{1,2}\.[a-z]{1,2}\b/g;
/** A pronoun that is the whole object of the opening verb, and so has nothing in the message to stand for. */
const OPENS_WITH_SEVERAL =
  /^\W*(?:[\w'’]+,? ){0,4}?(?<!\band \w+ )(?:them\b|they\b|(?:both|these|those|the rest)(?=\W*$|[,.?!]| (?:in|and|as|to|with|now|too|please)\b))/i;
/** Up to this many terms of its own, a message is mostly a pointer. */
const FEW_TERMS = 3;
const OPENING_SENTENCES = 2;

const NOUN = String.raw`(?:(?<noun>\p{Script=Latin}{3,}|\p{Script=Han}{2}) ?)?`;
const MARK = String.raw`(?<hash>#)?(?<mark>(?<![\d.,:/=-])\d{1,2}|(?<![a-z])[a-h]|(?<=#)\d+)`;
const LABEL = new RegExp(String.raw`(?<![\w/.-])${NOUN}${MARK}(?![\w%/'’]|[.,:-]\w)`, 'giu');
/** After these, a number names an item. After another word it may be a version or an amount, as in "Python 3". */
const ITEM_NOUN =
  /^(?:(?:step|phase|batch|option|item|task|issue|point|finding|approach|part|plan)s?|方案|選項|选项|項目|第.)$/;
/** These hold several items, so "batch 2" is not the second item of a list. */
const GROUP_NOUN = /^(?:batch|phase)$/;
const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];
const LINE_MARKUP = /^[\s>#*_`|•+-]*(?:\[[ x]\]\s*)?[^\p{L}\p{N}]{0,4}/u;
/** In a menu such as "[F]ix", the mark is also the first letter of its item. */
const MENU_KEY = /^(\p{Lu})\](?=\p{Ll})/u;

/** What may name an item of a list: the "2" of "do 2", "#2" or "batch 2". */
export interface Label {
  /** The word before it, which may be part of the name. */
  noun?: string;
  mark: string;
  /** It cannot be an amount or a version. */
  certain: boolean;
}

export const SLASH_COMMAND = /^\/([\w:-]+)(?=\s|$)/;

/** The message without what was pasted into it. */
const readProse = (text: string): string[] => splitSentences(text).map((sentence) => sentence.text);

/** The terms that say what the work is about. */
export function listOwnTerms(text: string): Set<string> {
  const { terms, numbers } = extractTopic(stripEmptyWords(text));
  return new Set([...[...terms].filter((term) => !numbers.has(term)), ...(text.match(SHORT_NAME) ?? [])]);
}

export const hasFewTerms = (text: string): boolean => listOwnTerms(text).size <= FEW_TERMS;

export const hasPluralPronoun = (text: string): boolean => PLURAL_PRONOUN.test(text);

/** Further on in a message, a pronoun mostly stands for something in the message itself. */
export function opensWithPronoun(text: string): boolean {
  const opening = readProse(text).slice(0, OPENING_SENTENCES).join(' ');
  return SINGULAR_PRONOUN.test(opening) || PLURAL_PRONOUN.test(opening);
}

/** Whether the message names no work at all, as "yes", "2" and "apply them both" do. */
export function isBare(text: string): boolean {
  const { size } = listOwnTerms(text);
  return size === 0 || (isAcceptance(text) && size <= 1) || (OPENS_WITH_SEVERAL.test(text) && size <= FEW_TERMS);
}

export function listLabels(text: string): Label[] {
  const prose = text.includes('\n') ? readProse(text).join('\n') : text;
  const written = [...prose.matchAll(LABEL)].flatMap(({ groups: { noun, hash, mark = '' } = {}, 0: found, index }) => {
    const isArticle = mark === 'a' && /^ \p{L}/u.test(prose.slice(index + found.length));
    const endsWord = noun !== undefined && /[a-z]{2}$/i.test(found);
    const name = noun?.toLowerCase();
    const certain = !!hash || ITEM_NOUN.test(name ?? '');
    return isArticle || endsWord ? [] : { noun: name, mark: mark.toLowerCase(), certain };
  });
  const ordinals = ORDINALS.flatMap((word, at) =>
    new RegExp(String.raw`\bthe ${word}\b`, 'i').test(prose) ? { mark: String(at + 1), certain: false } : [],
  );
  return [...written, ...ordinals];
}

function findItem(text: string, opening: string): string | undefined {
  const pattern = new RegExp(`^${opening}[\\s*_\`.:：、)\\]|—–-]*`, 'iu');
  const lines = text.split('\n').map((line) => line.replace(LINE_MARKUP, '').replace(MENU_KEY, '$1] $1'));
  const at = lines.findLastIndex((line) => pattern.test(line));
  if (at < 0) return undefined;
  return lines[at]?.replace(pattern, '') || lines.slice(at + 1).find(Boolean);
}

/** What follows the label where a line opens with its noun and its mark, as "Batch 2: the parser" does. */
export const findNamedItem = (text: string, { noun, mark }: Label): string | undefined =>
  noun && findItem(text, String.raw`${noun}s? ?#?${mark}(?=[\s*_]*(?:[.:：、)|(（—–-]|$))`);

/** The same for a line that opens with the mark, whatever the list calls its items. */
export const findListItem = (text: string, { noun = '', mark }: Label): string | undefined =>
  GROUP_NOUN.test(noun)
    ? undefined
    : findItem(text, String.raw`(?:\p{L}{2,12} #?)?${mark}(?=[*_]*(?:[.:)\]](?!\d)|[：、]| ?[|(（—–]| - ))`);
