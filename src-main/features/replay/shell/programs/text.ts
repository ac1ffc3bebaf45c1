// Parsers for the programs that print text: from their arguments, from files or from a pipe.
import { isUtf8 } from 'node:buffer';
import { toLines } from '../../../../lib/node/text';
import type { SeenContent } from '../../../sessions/shared/events';
import {
  deriveBytes,
  hasFlag,
  HOLE,
  isLiteral,
  MAX_TEXT_LENGTH,
  type OperationOf,
  type OutputPiece,
  parseShellOptions,
  type ProgramCall,
  type ProgramParser,
} from '../effects';
import { toPrintedText } from '../expand-words';
import { parsePerl, parseSed, type TextRewrite, withRewriteLimits } from './sed';

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\', a: '\x07', e: '\x1b' };
/** Blank lines may have been trimmed from the output, so a view has to fall this far short to prove the file's end. */
const END_MARGIN = 5;

const expandEscapes = (text: string): string =>
  text.replace(/\\([^])/g, (whole, char: string) => ESCAPES[char] ?? (/[\dxuUbcfvE'?]/.test(char) ? HOLE : whole));

const echo: ProgramParser = ({ args }) => {
  const count = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  const flags = args.slice(0, count < 0 ? args.length : count);
  const text = args.slice(flags.length).map(toPrintedText).join(' ');
  const has = (flag: string): boolean => flags.some((given) => given.includes(flag));
  // Shells disagree about options and backslashes.
  const lossy = flags.length > 0 || text.includes('\\');
  return [{ text: (has('e') ? expandEscapes(text) : text) + (has('n') ? '' : '\n'), lossy }];
};

const printf: ProgramParser = ({ args }) => {
  const [format = '', ...values] = (args[0] === '--' ? args.slice(1) : args).map(toPrintedText);
  if (format.startsWith('-v')) return undefined;
  let text = '';
  for (let left = Infinity; values.length < left && (left === Infinity || values.length > 0);) {
    if (text.length > MAX_TEXT_LENGTH) return [{}];
    left = values.length;
    text += format.replace(/%(%|[^a-zA-Z%]*[a-zA-Z])|\\[^]/g, (whole, directive?: string) => {
      if (directive === undefined || directive === '%')
        return directive ?? (whole === '\\"' ? '"' : expandEscapes(whole));
      const value = values.shift() ?? '';
      if (directive === 's' || (directive === 'd' && /^(0|[1-9]\d*)$/.test(value))) return value;
      return directive === 'b' ? expandEscapes(value) : HOLE;
    });
  }
  return [{ text }];
};

function toObservation(text: string, trimmed: boolean, { first, most }: NonNullable<OutputPiece['view']>): SeenContent {
  const lines = (): string[] => text.replace(/\n$/, '').split('\n');
  const reachesEnd = first === 1 && (most === Infinity || lines().length + (trimmed ? END_MARGIN : 1) <= most);
  return reachesEnd ? { form: 'text', text, trimmed } : { form: 'lines', first, lines: lines() };
}

/** An output piece that shows lines of a file, and so is an observation of it if it reaches the log. */
function recordView(call: ProgramCall, view: NonNullable<OutputPiece['view']>): OutputPiece {
  if (!isLiteral(view.path)) return {};
  const operation = call.record<OperationOf<'see'>>({ kind: 'see', path: view.path });
  return {
    view,
    derive: (read) => read(view.path)?.body.content.read(),
    onOutputEnd: view.first === 1 && view.most === Infinity ? (text) => void (operation.ending = text) : undefined,
    onOutput(text, trimmed) {
      const isError = /^\w+: .*(No such file|Is a directory|Permission denied)/.test(text);
      // No output may mean an error that was silenced.
      if (!isError && text !== '') operation.seen = toObservation(text, trimmed, view);
    },
  };
}

function openInputs(call: ProgramCall, operands: string[]): OutputPiece[] {
  const open = (operand: string): OutputPiece[] => {
    if (operand === '/dev/null') return [];
    return operand === '-'
      ? (call.input ?? [{ typed: true }])
      : [recordView(call, { path: call.path(operand), first: 1, most: Infinity })];
  };
  return (operands.length > 0 ? operands : ['-']).flatMap(open);
}

function applyFilter(inputs: OutputPiece[], filter: (text: string) => string | undefined): OutputPiece {
  return {
    lossy: true,
    derive(read) {
      const bytes = deriveBytes(inputs, read);
      const text = bytes && isUtf8(bytes) ? filter(bytes.toString()) : undefined;
      return text === undefined ? undefined : Buffer.from(text);
    },
  };
}

/** Lines `first` to `last` of the input. */
function selectLines(call: ProgramCall, inputs: OutputPiece[], first: number, last: number): OutputPiece[] {
  const [only] = inputs.length === 1 ? inputs : [];
  if (only?.dirListing && first === 1) {
    only.dirListing.most = last;
    return inputs;
  }
  const range = (text: string): string[] => toLines(text).slice(first - 1, last);
  const piece = applyFilter(inputs, (text) => range(text).join(''));
  if (only?.view?.most !== Infinity || only.view.first !== 1)
    return [{ ...piece, startOf: first === 1 ? only?.startOf : undefined }];
  return [{ ...recordView(call, { path: only.view.path, first, most: last - first + 1 }), ...piece }];
}

const cat: ProgramParser = (call) => {
  const options = parseShellOptions(call.args, 'u');
  return options ? openInputs(call, options.operands) : [{}];
};

const headOrTail: ProgramParser = (call) => {
  const args = call.args.map((arg) => arg.replace(/^-(?=\d+$)/, '-n'));
  const options = parseShellOptions(args, 'q n= lines=');
  const [given = '10'] = options?.values.get('n') ?? options?.values.get('lines') ?? [];
  if (!options || !/^\+?\d+$/.test(given) || (options.operands.length > 1 && !hasFlag(options, 'q'))) return [{}];
  const count = Number(given);
  const lastLines = (text: string): string => (count === 0 ? '' : toLines(text).slice(-count).join(''));
  return (options.operands.length > 0 ? options.operands : ['-']).flatMap((operand) => {
    const inputs = openInputs(call, [operand]);
    if (call.name === 'head') return selectLines(call, inputs, 1, count);
    return given.startsWith('+')
      ? selectLines(call, inputs, Math.max(1, count), Infinity)
      : [applyFilter(inputs, lastLines)];
  });
};

const tee: ProgramParser = (call) => {
  const options = parseShellOptions(call.args, 'a append');
  if (!options) return undefined;
  const input = call.input ?? [{}];
  const [only] = input.length === 1 && input[0]?.text === undefined ? input : [];
  const pieces = only ? [{ derive: only.derive, lossy: true } as OutputPiece] : input;
  const append = options.flags.size > 0;
  const writes = options.operands
    .filter((operand) => !operand.startsWith('/dev/'))
    .map((file) => call.record<OperationOf<'write'>>({ kind: 'write', path: call.path(file), pieces, append }));
  const [copy] = pieces;
  if (!only || !copy) return input;
  const onOutput: OutputPiece['onOutput'] = (text, trimmed) => {
    only.onOutput?.(text, trimmed);
    copy.text = trimmed && text !== '' && !text.endsWith('\n') ? `${text}\n` : text;
  };
  const onOutputEnd = (text: string): void => writes.forEach((write) => (write.ending = append ? undefined : text));
  return [{ derive: only.derive, lossy: true, onOutput, onOutputEnd }];
};

function recordInPlaceEdit(
  call: ProgramCall,
  files: string[],
  rewrite: TextRewrite | undefined,
  backup: string,
): OutputPiece[] {
  for (const path of files.map((file) => call.path(file))) {
    if (backup !== '')
      call.record({ kind: 'transfer', sources: [path], to: path + backup, into: false, move: false, keepsTimes: true });
    call.record(rewrite ? { kind: 'rewrite', path, ...rewrite } : { kind: 'write', path, pieces: [{}], append: false });
  }
  return [];
}

const sed: ProgramParser = (call) => {
  let backup: string | undefined;
  const args = call.args.flatMap((arg, at) => {
    // BSD's sed takes the ending of its backup as the next argument.
    if (arg === '' && /^-[a-zA-Z]*i$/.test(call.args[at - 1] ?? '')) return [];
    const [, flags, ending] = /^-([nEr]*)i(.*)$/.exec(arg) ?? /^--in-place()=?(.*)$/.exec(arg) ?? [];
    backup = ending ?? backup;
    if (flags === undefined) return arg;
    return flags === '' ? [] : `-${flags}`;
  });
  const options = parseShellOptions(args, 'n E r quiet regexp-extended e= expression=');
  if (!options) return undefined;
  const scripts = options.values.get('e') ?? options.values.get('expression') ?? options.operands.splice(0, 1);
  const script = scripts.join('\n');
  const quiet = hasFlag(options, 'n', 'quiet');
  const rewrite = isLiteral(script)
    ? parseSed(script, { quiet, extended: hasFlag(options, 'E', 'r', 'regexp-extended') })
    : undefined;
  // Sed's `w` and `e` write files and run commands, so an unsupported script that may have them is opaque.
  if (!rewrite && /(?<![a-zA-Z\\])[gIp]*[wWe](\s|;|$)/.test(script)) return undefined;
  if (backup !== undefined) return recordInPlaceEdit(call, options.operands, rewrite, backup);

  const inputs = openInputs(call, options.operands);
  const [, first, last = first] = (quiet && /^([1-9]\d*)(?:,(\d+|\$))?p$/.exec(script)) || [];
  if (first !== undefined) return selectLines(call, inputs, Number(first), last === '$' ? Infinity : Number(last));
  const apply = rewrite && withRewriteLimits((text) => rewrite.apply(text));
  return [apply ? applyFilter(inputs, apply) : {}];
};

const perl: ProgramParser = (call) => {
  const at = call.args.findIndex((arg) => !arg.startsWith('-'));
  const flags = call.args.slice(0, at);
  const backup = flags.map((flag) => /^-[0-7p]*i(\..+)?$/.exec(flag)).find(Boolean);
  const letters = flags.map((flag) => flag.slice(1).replace(/i\..+/, 'i')).join('');
  if (!backup || !/^[0-7pi]*p[0-7pi]*e$/.test(letters) || flags.some((flag) => /i[a-z]/.test(flag.replace(/\..*/, ''))))
    return undefined;
  const script = call.args[at] ?? HOLE;
  const rewrite = isLiteral(script) ? parsePerl(script, letters.includes('0')) : undefined;
  return rewrite && recordInPlaceEdit(call, call.args.slice(at + 1), rewrite, backup[1] ?? '');
};

const seq: ProgramParser = ({ args }) => {
  const [from = 1, to = 0] = args.length === 1 ? [1, Number(args[0])] : args.map(Number);
  if (args.length > 2 || !args.every((arg) => /^\d{1,3}$/.test(arg))) return [{}];
  return [{ text: Array.from({ length: Math.max(0, to - from + 1) }, (_, at) => `${from + at}\n`).join('') }];
};

export const TEXT_PROGRAMS: Record<string, ProgramParser> = {
  echo,
  printf,
  cat,
  head: headOrTail,
  tail: headOrTail,
  tee,
  sed,
  gsed: sed,
  perl,
  seq,
  pwd: ({ cwd }) => [{ text: `${cwd}\n`, lossy: true }],
};
