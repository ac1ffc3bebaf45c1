// Emulates the simple subset of sed, and Perl's substitution one-liner. A script with anything else is unsupported.
import { toLines } from '../../../../lib/node/text';
import { TimeLimitError, withTimeLimit } from '../../../../lib/node/time-limit';
import { MAX_TEXT_LENGTH } from '../effects';

export interface TextRewrite {
  apply(text: string): string;
  /** A guess at the text before, where every step swapped one fixed text for another. */
  undo?(text: string): string;
}

type Dialect = 'basic' | 'extended' | 'perl';

const CLASSES: Record<string, string> = {
  space: '\\s',
  blank: ' \\t',
  digit: '0-9',
  alpha: 'A-Za-z',
  alnum: 'A-Za-z0-9',
  upper: 'A-Z',
  lower: 'a-z',
};
const CONTROLS: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

class UnsupportedScript extends Error {}
const refuse = (): never => {
  throw new UnsupportedScript();
};

/** Wraps a rewrite so that it returns undefined if it takes too long or produces too much text. */
export function withRewriteLimits(rewrite: (text: string) => string | undefined): (text: string) => string | undefined {
  return (text) => {
    try {
      return withTimeLimit('A logged pattern', () => rewrite(text));
    } catch (error) {
      if (error instanceof TimeLimitError || error instanceof RangeError) return undefined;
      throw error;
    }
  };
}

/** Passes pieces of text on, and throws once they are much longer in all than `source`. */
function growthLimiter(source: string): (piece: string) => string {
  let room = source.length + MAX_TEXT_LENGTH;
  return (piece) => {
    if ((room -= piece.length) < 0) throw new RangeError('too much text');
    return piece;
  };
}

function toRegExp(pattern: string, dialect: Dialect, flags: string): RegExp {
  const token = (whole: string, at: number): string => {
    if (whole.startsWith('[') && whole.length > 1) {
      const inside = dialect === 'perl' ? whole : whole.replace(/\\(?![ntr])/g, '\\\\').replace(/^(\[\^?)\]/, '$1\\]');
      return inside.replace(/\[:(\w+):\]/g, (_, name: string) => CLASSES[name] ?? refuse());
    }
    const char = whole.at(-1) ?? '';
    if (whole.length === 2) {
      if (dialect === 'basic' && '(){}+?|'.includes(char)) return char;
      if (dialect !== 'perl' && '<>'.includes(char)) return '\\b';
      return /\w/.test(char) && !(dialect === 'perl' ? /[ntrsSwWbdD1-9]/ : /[ntrsSwWb1-9]/).test(char)
        ? refuse()
        : whole;
    }
    if (dialect === 'perl' && '$@'.includes(char) && /[\w{]/.test(pattern[at + 1] ?? '')) refuse();
    if (char === '$' && dialect === 'perl' && !flags.includes('m')) return '(?=\\n?(?![^]))';
    if (char === '.') return flags.includes('s') ? '.' : '[^\\n]';
    const inMiddle =
      (char === '^' && at > 0) || (char === '$' && at < pattern.length - 1) || (char === '*' && at === 0);
    return dialect === 'basic' && ('(){}+?|'.includes(char) || inMiddle) ? `\\${char}` : char;
  };
  // A pattern that repeats a group can take forever to fail.
  if (pattern === '' || /\)\\?[*+{]/.test(pattern) || pattern.split(/\.[*+]/).length > 5) refuse();
  return new RegExp(pattern.replace(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\[^]|[^]/g, token), flags);
}

interface Substitution {
  apply(text: string): string;
  /** Both sides, if neither has anything but fixed text. */
  fixed?: { from: string; to: string; all: boolean };
}

function buildSubstitution(pattern: string, replacement: string, flags: string, dialect: Dialect): Substitution {
  if (!(dialect === 'perl' ? /^[gims]*$/ : /^[gIi]*$/).test(flags)) refuse();
  const regExp = toRegExp(pattern, dialect, flags.toLowerCase());
  const references = dialect === 'perl' ? /\\([^])|\$\{?([1-9&])\}?|([$@][\w{])/g : /\\([^1-9])|\\([1-9])|(&)/g;
  const fill = (groups: (string | undefined)[]): string =>
    replacement.replace(references, (_, escaped?: string, group?: string, other?: string) => {
      if (escaped !== undefined) return CONTROLS[escaped] ?? (/\w/.test(escaped) ? refuse() : escaped);
      return other !== undefined && other !== '&' ? refuse() : (groups[Number(group) || 0] ?? '');
    });
  const to = fill([]);
  const isFixed =
    fill(Array<string>(10).fill('x')) === to && /^(?:\\[^\w(){}+?|]|[^\\*+?[(){}|^$])+$/.test(pattern) && to !== '';
  return {
    apply(text) {
      const counted = growthLimiter('');
      return text.replace(regExp, (...found: unknown[]) => counted(fill(found.slice(0, -2) as string[])));
    },
    fixed: isFixed ? { from: pattern.replace(/\\(.)/g, '$1'), to, all: flags.includes('g') } : undefined,
  };
}

/** Reads `s/a/b/flags` at the start of a script, and gives the rest. */
function parseSubstitution(script: string, dialect: Dialect): [Substitution, string] {
  const mark = script[1] ?? '';
  if (!/[/|#,:@!%~;]/.test(mark)) refuse();
  const part = `((?:\\\\[^]|[^\\\\\\${mark}])*)\\${mark}`;
  const [whole, pattern = '', replacement = '', flags = ''] =
    new RegExp(`^s\\${mark}${part}${part}(\\w*)`).exec(script) ?? refuse();
  const bare = dialect === 'basic' ? pattern.replaceAll(`\\${mark}`, mark) : pattern;
  return [buildSubstitution(bare, replacement, flags, dialect), script.slice(whole.length)];
}

function buildUndo(steps: (Substitution | undefined)[]): TextRewrite['undo'] {
  const fixed = steps.flatMap((step) => step?.fixed ?? []).reverse();
  if (fixed.length < steps.length) return undefined;
  const undoLine = (line: string): string =>
    fixed.reduce(
      (text, { from, to, all }) => (all ? text.replaceAll(to, () => from) : text.replace(to, () => from)),
      line,
    );
  return (text) => toLines(text).map(undoLine).join('');
}

type Address = (line: string, number: number, last: number) => boolean;
interface SedCommand {
  from?: Address;
  to?: Address;
  toLine?: number;
  verb: string;
  text?: string;
  substitute?: Substitution;
}

function parseSedCommands(script: string, dialect: Dialect): SedCommand[] {
  const address = (text: string | undefined): Address | undefined => {
    if (text === undefined) return undefined;
    const regExp = text.startsWith('/') ? toRegExp(text.slice(1, -1), dialect, '') : undefined;
    return (line, number, last) => regExp?.test(line) ?? number === (text === '$' ? last : Number(text));
  };
  const commands: SedCommand[] = [];
  const singleAddress = '([1-9]\\d*|\\$|/(?:\\\\.|[^\\\\/\\n])+/)';
  while ((script = script.replace(/^[\s;]+/, '')) !== '') {
    const [head, from, to, verb = ''] =
      new RegExp(`^(?:${singleAddress}(?:,${singleAddress})?)? *([sdpaic])`).exec(script) ?? refuse();
    const command: SedCommand = { from: address(from), to: address(to), toLine: Number(to) || undefined, verb };
    script = script.slice(head.length - 1);
    if (verb === 's') [command.substitute, script] = parseSubstitution(script, dialect);
    else if ('dp'.includes(verb)) script = script.slice(1);
    else {
      const [whole, text = ''] =
        /^[aic](?: *\\\n|\\(?!\\)|[ \t]*\\(?=\\)|[ \t]*)((?:\\[^]|[^\\\n])+)/.exec(script) ?? refuse();
      if (verb === 'c' && to !== undefined) refuse();
      command.text = text.replace(/\\([^])/g, (_, char: string) => CONTROLS[char] ?? char);
      script = script.slice(whole.length);
    }
    if (!/^[ \t]*($|[;\n])/.test(script)) refuse();
    commands.push(command);
  }
  return commands;
}

function runSed(commands: SedCommand[], quiet: boolean, text: string): string {
  const lines = toLines(text);
  const out: string[] = [];
  const inRange = new Set<SedCommand>();
  const counted = growthLimiter(text);
  let unended = false;
  lines.forEach((whole, index) => {
    let line: string | undefined = whole.replace(/\n$/, '');
    const after: string[] = [];
    for (const command of commands) {
      if (line === undefined) break;
      const place = [line, index + 1, lines.length] as const;
      if (inRange.has(command)) {
        if (command.to?.(...place)) inRange.delete(command);
      } else if (command.from && !command.from(...place)) continue;
      else if (command.to && (command.toLine ?? Infinity) > index + 1) inRange.add(command);
      if (command.substitute) line = command.substitute.apply(line);
      else if (command.verb === 'a') after.push(counted(command.text ?? ''));
      else if (command.verb !== 'd') out.push(counted(command.text ?? line));
      if ('dc'.includes(command.verb)) line = undefined;
    }
    if (line !== undefined && !quiet) out.push(counted(line));
    unended = !whole.endsWith('\n') && after.length === 0 && line !== undefined && out.at(-1) === line;
    out.push(...after);
  });
  return out.join('\n') + (out.length === 0 || unended ? '' : '\n');
}

function unlessUnsupported(read: () => TextRewrite): TextRewrite | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnsupportedScript || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function parseSed(
  script: string,
  { extended, quiet }: { extended: boolean; quiet: boolean },
): TextRewrite | undefined {
  return unlessUnsupported(() => {
    const commands = parseSedCommands(script, extended ? 'extended' : 'basic');
    const undo = quiet ? undefined : buildUndo(commands.map(({ substitute }) => substitute));
    return { apply: (text) => runSed(commands, quiet, text), undo };
  });
}

/** `whole`: Perl takes the file in one part, not line by line. */
export function parsePerl(script: string, whole: boolean): TextRewrite | undefined {
  return unlessUnsupported(() => {
    const steps: Substitution[] = [];
    while ((script = script.replace(/^[\s;]+/, '')) !== '') {
      const [step, rest] = script.startsWith('s') ? parseSubstitution(script, 'perl') : refuse();
      if (!/^\s*($|;)/.test(rest)) refuse();
      steps.push(step);
      script = rest;
    }
    const applyAll = (part: string): string => steps.reduce((text, step) => step.apply(text), part);
    const apply = (text: string): string => {
      const counted = growthLimiter(text);
      return (whole ? [text] : toLines(text)).map((part) => counted(applyAll(part))).join('');
    };
    return { apply, undo: buildUndo(steps) };
  });
}
