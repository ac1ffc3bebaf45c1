// Compiles a check's `pattern` as a JavaScript regular expression. Other dialects' syntax is refused, never misread.

/** JavaScript's own `\w` and `\b` know only ASCII, so `\bcafé\b` would match nothing. */
const WORD = '\\p{L}\\p{M}\\p{N}_';
const AFTER_WORD = `(?<=[${WORD}])`;
const BEFORE_WORD = `(?=[${WORD}])`;
const AFTER_OTHER = `(?<![${WORD}])`;
const BEFORE_OTHER = `(?![${WORD}])`;
const WORD_ESCAPES = new Map([
  ['\\w', `[${WORD}]`],
  ['\\W', `[^${WORD}]`],
  ['\\b', `(?:${AFTER_OTHER}${BEFORE_WORD}|${AFTER_WORD}${BEFORE_OTHER})`],
  ['\\B', `(?:${AFTER_WORD}${BEFORE_WORD}|${AFTER_OTHER}${BEFORE_OTHER})`],
]);

const ESCAPE = /\\(?:[pPu]\{[^}]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[A-Za-z]|k<[^>]*>|0[0-7]{0,2}|[^])/.source;
const IN_CLASS = new RegExp(`${ESCAPE}|[^]`, 'gu');
const TOKEN = new RegExp(`${ESCAPE}|\\[(?:\\\\[^]|[^\\\\\\]])*\\]|\\{\\d*,?\\d*\\}|[^]`, 'gu');

const REMEDIES = new Map([
  ['\\A', '^, or (?<![^]) for the start of the text'],
  ['\\Z', '$, or (?![^]) for the end of the text'],
  ['\\z', '$, or (?![^]) for the end of the text'],
  ['\\h', '[ \\t]'],
  ['\\R', '\\n'],
  ['\\e', '\\x1b'],
  ['\\<', '\\b, or < for the sign'],
  ['\\>', '\\b, or > for the sign'],
]);

/** Each is valid JavaScript, where it means something else than in Python, grep or Java. */
const LOOKALIKES: [RegExp, string][] = [
  [/\[:\^?[a-z]+:\]/, 'a class such as [a-z], \\d or \\s'],
  [/(?<!\\)\{,\d+\}/, '{0,n}'],
  [/(?<=\w)\\\{\d*,\d*\\\}|(?<=\]|\\[dws])\\\{\d+(,\d*)?\\\}/, 'the braces without backslashes'],
  [/(?<=(?<!\\)\w{2})\\\|(?=\w{2})/, '| for "or", or [|] for the sign'],
  [/(?<!\\)\[\^\](?=[^[\]]*(?<!\\)\])/, '[^\\]…]'],
  [/^\/[^/]+\/(?:[gim]|gi|ig|gm|im|gim)$/, 'the pattern without slashes, and flags as (?i)'],
];

function foreignSyntaxError(syntax: string, remedy?: string): Error {
  return new Error(`${syntax} is not JavaScript's syntax${remedy ? `. Write ${remedy}` : ''}`);
}

const literal = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** The `u` flag, which words need, refuses such habits as `\"` and `\-`. */
function translateEscape(token: string): string {
  if (/^\\0/.test(token)) return literal(String.fromCharCode(parseInt(token.slice(1), 8)));
  if ([...token].length > 2 || /^\\[dDsSwWbBfnrtv1-9]$/.test(token)) return token;
  if (/^\\[A-Za-z<>]$/.test(token)) throw foreignSyntaxError(token, REMEDIES.get(token));
  return token === '\\' ? token : literal(token.slice(1));
}

function translateClass(token: string): string {
  if (token === '[]') throw foreignSyntaxError('[]…]', '[\\]…]');
  if (/&&\[/.test(token)) throw foreignSyntaxError('&& in a class');
  const isNegated = token.startsWith('[^');
  const parts: string[] = token.slice(isNegated ? 2 : 1, -1).match(IN_CLASS) ?? [];
  const isSet = (part = ''): boolean => /^\\[dswp]/i.test(part);
  const members = parts.map((part, at) => {
    if (part === '-' && (isSet(parts[at - 1]) || isSet(parts[at + 1]))) return literal(part);
    if (part === '^' || part === '\\<' || part === '\\>') return literal(part.slice(-1));
    if (part === '\\w') return WORD;
    if (part === '\\W') return '';
    return part.startsWith('\\') ? translateEscape(part) : part;
  });
  const listed = members.join('');
  if (!parts.includes('\\W')) return `[${isNegated ? '^' : ''}${listed}]`;
  return `(?:(?${isNegated ? '!' : '='}[${listed}]${isNegated ? `)[${WORD}]` : `|[^${WORD}])[^]`})`;
}

function translateToken(token: string, at: number, tokens: string[]): string {
  // Before a required letter, one lookbehind is enough, and far faster.
  const opensWord = /^\w$/.test(tokens[at + 1] ?? '') && !/^[?*{]/.test(tokens[at + 2] ?? '');
  if (token === '\\b' && opensWord) return AFTER_OTHER;
  if (token.startsWith('\\')) return WORD_ESCAPES.get(token) ?? translateEscape(token);
  if (/^\[[^]*\]$/.test(token)) return translateClass(token);
  return /^([{}\]]|\{,?\})$/.test(token) ? token.replace(/[{}\]]/g, '\\$&') : token;
}

/** `^` and `$` match at each line, words may be of any script, and it may open with flags such as `(?i)`. */
export function compilePattern(pattern: string): RegExp {
  const [opening = '', given = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(opening.length);
  if (source.includes('\b'))
    throw new Error('it holds a backspace, which is what \\b means between double quotes. Use single quotes');
  for (const [lookalike, remedy] of LOOKALIKES) {
    const [found] = lookalike.exec(source) ?? [];
    if (found) throw foreignSyntaxError(found, remedy);
  }
  const strict = (source.match(TOKEN) ?? []).map(translateToken).join('');
  try {
    return new RegExp(strict, [...new Set(`mu${given}`)].join(''));
  } catch (error) {
    // The engine's message quotes the translation, which the author never wrote.
    throw new SyntaxError(`Invalid regular expression: ${String(error).split(': ').at(-1)}`, { cause: error });
  }
}
