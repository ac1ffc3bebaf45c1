// Parsers for the programs that move, copy, remove and list files.
import { baseName } from '../../../../lib/paths';
import {
  type DirListing,
  hasFlag,
  isLiteral,
  type OutputPiece,
  parseShellOptions,
  type ProgramCall,
  type ProgramParser,
  type ShellOptions,
} from '../effects';

const verboseOutput = (options: ShellOptions): OutputPiece[] => (hasFlag(options, 'v', 'verbose') ? [{}] : []);

export const parseMoveOrCopy = (call: ProgramCall, args: string[], move: boolean): OutputPiece[] | undefined => {
  const options = parseShellOptions(args, `f v T force verbose t= ${move ? '' : 'r R p a recursive archive'}`);
  const [folder] = options?.values.get('t') ?? [];
  const to = folder ?? options?.operands.pop();
  if (!options || to === undefined || options.operands.length === 0) return undefined;
  const { operands } = options;
  const contents = operands.length === 1 && /(^|\/)\.$/.test(operands[0] ?? '');
  const many = folder !== undefined || operands.length > 1 || /(^|\/)\.\.?\/?$/.test(to);
  const into = many || (to.endsWith('/') && baseName(operands[0] ?? '').includes('.')) || undefined;
  call.record({
    kind: 'transfer',
    sources: operands.map((operand) => call.path(operand)),
    to: call.path(to),
    into: contents || hasFlag(options, 'T') ? false : into,
    move,
    keepsTimes: move || hasFlag(options, 'p', 'a', 'archive'),
  });
  return verboseOutput(options);
};

export const parseRemove = (call: ProgramCall, args: string[]): OutputPiece[] | undefined => {
  const options = parseShellOptions(args, 'r R f v d q force recursive verbose');
  if (!options) return undefined;
  for (const operand of options.operands)
    call.record({ kind: 'remove', path: call.path(operand), force: hasFlag(options, 'f', 'force') });
  return verboseOutput(options);
};

const mkdir: ProgramParser = (call) => {
  const options = parseShellOptions(call.args, 'p v parents m=');
  if (!options) return undefined;
  for (const operand of options.operands)
    call.record({ kind: 'mkdir', path: call.path(operand), parents: hasFlag(options, 'p', 'parents') });
  return verboseOutput(options);
};

/** A touch is treated as an empty append: it creates a missing file, and updates the mtime of an existing one. */
const touch: ProgramParser = (call) => {
  const options = parseShellOptions(call.args, 'a m');
  for (const operand of options?.operands ?? [])
    call.record({ kind: 'write', path: call.path(operand), pieces: [], append: true });
  return options && [];
};

const chmod: ProgramParser = (call) => {
  const [mode = '', ...files] = call.args;
  const octal = /^0?([0-7])[0-7]{2}$/.exec(mode)?.[1];
  const sign = /^(?:[ugoa]*[ua][ugoa]*)?([+=-])[rw]*x[rw]*$/.exec(mode)?.[1];
  if (octal === undefined && sign === undefined) return [];
  const executable = octal === undefined ? sign !== '-' : Number(octal) % 2 === 1;
  for (const file of files) call.record({ kind: 'chmod', path: call.path(file), executable });
  return [];
};

const ln: ProgramParser = (call) => {
  const options = parseShellOptions(call.args, 's f n v symbolic force');
  const [target, name, ...more] = options?.operands ?? [];
  if (!options || !hasFlag(options, 's', 'symbolic') || !target || !name || more.length > 0 || !isLiteral(target))
    return undefined;
  call.record({
    kind: 'link',
    path: call.path(/(^|\/)\.?$/.test(name) ? `${name}/${baseName(target)}` : name),
    target,
  });
  return verboseOutput(options);
};

/** `nameIn` gives the name that a line lists, '' for a line to skip, and undefined for one that does not belong. */
function recordListing(
  call: ProgramCall,
  given: Omit<DirListing, 'kind'>,
  nameIn: (line: string) => string | undefined,
): OutputPiece[] {
  if (!isLiteral(given.folder)) return [{}];
  const dirListing = call.record<DirListing>({ kind: 'list', ...given });
  const onOutput = (text: string): void => {
    const lines = text.split('\n').filter((line) => line !== '');
    const names = lines.map(nameIn);
    if (lines.length === 0 || names.includes(undefined) || lines.some((line) => /^\w+: |\t|\p{Cc}/u.test(line))) return;
    if (lines.length >= (dirListing.most ?? Infinity)) dirListing.covers = 'some';
    dirListing.names = names.filter((name): name is string => !!name && !/^\.\.?\/?$/.test(name));
  };
  return [{ dirListing, onOutput }];
}

const ls: ProgramParser = (call) => {
  const options = parseShellOptions(call.args, '1 a A l h t r S');
  const [folder = '.', ...more] = options?.operands ?? [];
  if (!options || more.length > 0) return [{}];
  const isNamed = (name: string): boolean => name === folder && !/^\.\.?$/.test(name);
  const nameIn = (line: string): string | undefined => {
    // A terminal gets columns and quotes, and a file that is named is listed under its own path.
    if (!hasFlag(options, 'l')) return / {2}|['"/]/.test(line) || isNamed(line) ? undefined : line;
    const [, type, name] =
      /^([-dl])\S{9,10} +\d+ +\S+ +\S+ +\S+ +(?:\p{L}+ +\d+|\d+ +\p{L}+) +[\d:]+ (.+?)(?: -> .*)?$/u.exec(line) ?? [];
    if (name === undefined) return /^total \S+$/.test(line) ? '' : undefined;
    if (/['"/]/.test(name) || isNamed(name)) return undefined;
    return type === 'd' ? `${name}/` : name;
  };
  const hidesDotFiles = !hasFlag(options, 'a', 'A');
  return recordListing(call, { folder: call.path(folder), covers: 'names', hidesDotFiles }, nameIn);
};

const find: ProgramParser = (call) => {
  if (call.args.some((arg) => /^-(delete|exec|ok|fprint|fls)/.test(arg) || (arg.startsWith('-') && !isLiteral(arg))))
    return undefined;
  const [folder = '', ...tests] = call.args;
  const rest = tests
    .join(' ')
    .replace(/ ?(-not|!) -path (\.|\*)\/\.git\/?\*/g, '')
    .trim();
  if (!/^(-maxdepth \d+ )?-type f( (-not |! )?-(i?name|path|maxdepth) \S+)*$/.test(rest)) return [{}];
  const start = `${folder.replace(/\/$/, '')}/`;
  const covers = rest === '-type f' ? 'files' : 'some';
  const dirListing = { folder: call.path(folder), covers, hidesDotFiles: false } as const;
  return recordListing(call, dirListing, (line) => (line.startsWith(start) ? line.slice(start.length) : undefined));
};

const rg: ProgramParser = (call) => {
  if (call.args.some((arg) => arg.startsWith('--pre'))) return undefined;
  if (call.args.join(' ') !== '--files') return [{}];
  return recordListing(call, { folder: call.cwd, covers: 'some', hidesDotFiles: true }, (line) => line);
};

const sort: ProgramParser = ({ args, input }) => {
  if (args.some((arg) => /^-[a-zA-Z]*o|^--(output|compress)/.test(arg))) return undefined;
  return args.length === 0 && input?.length === 1 && input[0]?.dirListing ? input : [{}];
};

export const FILE_PROGRAMS: Record<string, ProgramParser> = {
  mv: (call) => parseMoveOrCopy(call, call.args, true),
  cp: (call) => parseMoveOrCopy(call, call.args, false),
  rm: (call) => parseRemove(call, call.args),
  rmdir: (call) => (call.args.some((arg) => arg.startsWith('-')) ? [] : parseRemove(call, ['-f', ...call.args])),
  mkdir,
  touch,
  chmod,
  ln,
  ls,
  find,
  rg,
  sort,
};
