// Expands words as the shell would, leaving a hole for whatever only the running shell knew.
import type { HereDoc, ParsedScript, Word, WordPart } from 'unbash';
import { ANY_CHARACTER, ANY_TEXT, HOLE, isLiteral } from './effects';

const MAX_WORDS = 500;
/** Stands where an unquoted value falls apart into words. */
const BREAK = '\ufdd3';
/** Stands after a quoted part, which makes a word even of nothing. */
const QUOTED = '\ufdd4';

export interface Scope {
  variable(name: string): string | undefined;
  /** Reads a nested command, and gives its output if that is known. */
  substitute(script: ParsedScript | undefined): string | undefined;
}

const unquoted = (value: string): string =>
  value
    .replace(/[ \t\n]+/g, BREAK)
    .replaceAll('*', ANY_TEXT)
    .replaceAll('?', ANY_CHARACTER);

function alternatives(text: string): string[] {
  const range = /^\{(0|[1-9]\d{0,2})\.\.(0|[1-9]\d{0,2})\}$/.exec(text);
  const from = Number(range?.[1]);
  const to = Number(range?.[2]);
  if (from <= to) return Array.from({ length: to - from + 1 }, (_, at) => String(from + at));
  return /^\{[\w.,/@+-]*\}$/.test(text) && text.includes(',') ? text.slice(1, -1).split(',') : [HOLE];
}

/** An expansion that is not worked out may still run a command. */
function unread({ text }: WordPart, scope: Scope): string {
  if (/\$\((?!\()|`/.test(text)) scope.substitute(undefined);
  return HOLE;
}

function valueOf(part: WordPart, scope: Scope, quoted: boolean): string {
  const expanded = (value: string | undefined): string =>
    value === undefined ? HOLE : quoted ? value : scope.variable('IFS') === undefined ? unquoted(value) : HOLE;
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return part.value;
    case 'AnsiCQuoted':
      // Other escapes stand for bytes, which need not be text.
      return part.text.replace(/\\[nrtae\\'"]/g, '').includes('\\') ? HOLE : part.value;
    case 'DoubleQuoted':
      return part.parts.map((inner) => valueOf(inner, scope, true)).join('');
    case 'Glob':
      return quoted ? part.text : part.kind === 'star' ? ANY_TEXT : part.kind === 'question' ? ANY_CHARACTER : HOLE;
    case 'SimpleExpansion':
      return expanded(scope.variable(part.text.slice(1)));
    case 'CommandExpansion':
      return expanded(scope.substitute(part.script)?.replace(/\n+$/, ''));
    case 'ProcessSubstitution':
      scope.substitute(part.script);
      return `/dev/fd/${HOLE}`;
    case 'ParameterExpansion':
      if (!part.operation && !part.prefix && !part.index) return expanded(scope.variable(part.parameter));
      return unread(part, scope);
    default:
      return unread(part, scope);
  }
}

function withHome(word: Word, value: string, scope: Scope): string {
  // Bash also expands a tilde in what looks like an assignment, and other shells do not.
  if (/^\w+=~|:~/.test(word.text)) value = value.replace(/(?<=[=:])~/g, HOLE);
  return word.text.startsWith('~')
    ? value.replace(/^~[^/]*/, (user) => (user === '~' && scope.variable('HOME')) || HOLE)
    : value;
}

/** A word that is not split or matched against files: the value of an assignment, or a here-string. */
export function expandOne(word: Word, scope: Scope): string {
  return withHome(word, word.parts?.map((part) => valueOf(part, scope, true)).join('') ?? word.value, scope);
}

export function expandWord(word: Word, scope: Scope): string[] {
  if (!word.parts) return [withHome(word, word.value, scope)];
  let words = [''];
  for (const part of word.parts) {
    const values = part.type === 'BraceExpansion' ? alternatives(part.text) : [valueOf(part, scope, false)];
    const mark = part.type.endsWith('Quoted') ? QUOTED : '';
    words = words.flatMap((start) => values.map((value) => start + value + mark));
    if (words.length > MAX_WORDS) return [HOLE];
  }
  return words
    .flatMap((value) => withHome(word, value, scope).split(BREAK))
    .flatMap((value) => (value === '' ? [] : value.replaceAll(QUOTED, '')));
}

export function expandHereDoc({ body, delimiter, operator }: HereDoc, scope: Scope): string {
  const unescape = (text: string): string =>
    text.replace(/\\([$`\\\n])/g, (_, char: string) => (char === '\n' ? '' : char));
  // Tabs go from the lines as they are written, not from what a variable puts there.
  const untabbed = (text: string, at = 0): string =>
    operator === '<<-' ? text.replace(at === 0 ? /(?<=^|\n)\t+/g : /(?<=\n)\t+/g, '') : text;
  const expanded = (part: WordPart, at: number): string =>
    part.type === 'Literal' ? untabbed(unescape(part.text), at) : valueOf(part, scope, true);
  const text = delimiter?.quoted
    ? untabbed(body.text)
    : (body.parts?.map(expanded).join('') ?? untabbed(unescape(body.text)));
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

/** A word as text to print, where a wildcard stands for names that are not known. */
export function printed(word: string): string {
  return isLiteral(word) ? word : word.replace(/[\ufdd1\ufdd2]/g, HOLE);
}
