// Expands words as the shell would, leaving a hole for whatever only the running shell knew.
import type { HereDoc, ParsedScript, Word, WordPart } from 'unbash';
import { ANY_CHARACTER, ANY_TEXT, HOLE, isLiteral } from './effects';

const MAX_WORDS = 500;
/** Marks where an unquoted value is split into words. */
const BREAK = '\ufdd3';
/** Marks the end of a quoted part, which makes a word even if it is empty. */
const QUOTED = '\ufdd4';

export interface ShellScope {
  variable(name: string): string | undefined;
  /** Reads a nested command, and gives its output if that is known. */
  substitute(script: ParsedScript | undefined): string | undefined;
}

const markUnquoted = (value: string): string =>
  value
    .replace(/[ \t\n]+/g, BREAK)
    .replaceAll('*', ANY_TEXT)
    .replaceAll('?', ANY_CHARACTER);

function expandBraces(text: string): string[] {
  const range = /^\{(0|[1-9]\d{0,2})\.\.(0|[1-9]\d{0,2})\}$/.exec(text);
  const from = Number(range?.[1]);
  const to = Number(range?.[2]);
  if (from <= to) return Array.from({ length: to - from + 1 }, (_, at) => String(from + at));
  return /^\{[\w.,/@+-]*\}$/.test(text) && text.includes(',') ? text.slice(1, -1).split(',') : [HOLE];
}

/** An expansion that is not evaluated may still run a command. */
function expandUnsupported({ text }: WordPart, scope: ShellScope): string {
  if (/\$\((?!\()|`/.test(text)) scope.substitute(undefined);
  return HOLE;
}

function expandPart(part: WordPart, scope: ShellScope, quoted: boolean): string {
  const expanded = (value: string | undefined): string => {
    if (value === undefined) return HOLE;
    if (quoted) return value;
    return scope.variable('IFS') === undefined ? markUnquoted(value) : HOLE;
  };
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return part.value;
    case 'AnsiCQuoted':
      // Other escapes stand for bytes, which need not be text.
      return part.text.replace(/\\[nrtae\\'"]/g, '').includes('\\') ? HOLE : part.value;
    case 'DoubleQuoted':
      return part.parts.map((inner) => expandPart(inner, scope, true)).join('');
    case 'Glob':
      if (quoted) return part.text;
      if (part.kind === 'star') return ANY_TEXT;
      return part.kind === 'question' ? ANY_CHARACTER : HOLE;
    case 'SimpleExpansion':
      return expanded(scope.variable(part.text.slice(1)));
    case 'CommandExpansion':
      return expanded(scope.substitute(part.script)?.replace(/\n+$/, ''));
    case 'ProcessSubstitution':
      scope.substitute(part.script);
      return `/dev/fd/${HOLE}`;
    case 'ParameterExpansion':
      if (!part.operation && !part.prefix && !part.index) return expanded(scope.variable(part.parameter));
      return expandUnsupported(part, scope);
    default:
      return expandUnsupported(part, scope);
  }
}

function expandTilde(word: Word, value: string, scope: ShellScope): string {
  // Bash also expands a tilde in what looks like an assignment, and other shells do not.
  if (/^\w+=~|:~/.test(word.text)) value = value.replace(/(?<=[=:])~/g, HOLE);
  return word.text.startsWith('~')
    ? value.replace(/^~[^/]*/, (user) => (user === '~' && scope.variable('HOME')) || HOLE)
    : value;
}

/** A word that is not split or matched against files: the value of an assignment, or a here-string. */
export function expandUnsplit(word: Word, scope: ShellScope): string {
  return expandTilde(word, word.parts?.map((part) => expandPart(part, scope, true)).join('') ?? word.value, scope);
}

export function expandWord(word: Word, scope: ShellScope): string[] {
  if (!word.parts) return [expandTilde(word, word.value, scope)];
  let words = [''];
  for (const part of word.parts) {
    const values = part.type === 'BraceExpansion' ? expandBraces(part.text) : [expandPart(part, scope, false)];
    const mark = part.type.endsWith('Quoted') ? QUOTED : '';
    words = words.flatMap((start) => values.map((value) => start + value + mark));
    if (words.length > MAX_WORDS) return [HOLE];
  }
  return words
    .flatMap((value) => expandTilde(word, value, scope).split(BREAK))
    .flatMap((value) => (value === '' ? [] : value.replaceAll(QUOTED, '')));
}

export function expandHereDoc({ body, delimiter, operator }: HereDoc, scope: ShellScope): string {
  const unescape = (text: string): string =>
    text.replace(/\\([$`\\\n])/g, (_, char: string) => (char === '\n' ? '' : char));
  // Tabs go from the lines as they are written, not from what a variable puts there.
  const untabbed = (text: string, at = 0): string =>
    operator === '<<-' ? text.replace(at === 0 ? /(?<=^|\n)\t+/g : /(?<=\n)\t+/g, '') : text;
  const expanded = (part: WordPart, at: number): string =>
    part.type === 'Literal' ? untabbed(unescape(part.text), at) : expandPart(part, scope, true);
  const text = delimiter?.quoted
    ? untabbed(body.text)
    : (body.parts?.map(expanded).join('') ?? untabbed(unescape(body.text)));
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

/** A word as text to print, where a wildcard stands for names that are not known. */
export function toPrintedText(word: string): string {
  return isLiteral(word) ? word : word.replace(/[\ufdd1\ufdd2]/g, HOLE);
}
