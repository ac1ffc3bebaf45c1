// The programs that can be parsed, and those that only read. Any other is opaque, and becomes a barrier.
import { isLiteral, type OutputPiece, type ProgramCall, type ProgramParser, wordSet } from '../effects';
import { FILE_PROGRAMS } from './files';
import { parseGit } from './git';
import { TEXT_PROGRAMS } from './text';

const SILENT = wordSet(': true false test [ sleep wait');
const CONDITIONS = wordSet('test [ grep rg cmp diff which command false');
/** These print an error line whenever they fail. */
const PLAIN = wordSet('cd echo printf mkdir touch chmod mv cp rm ln cat sed tee head tail true export set pwd');
const READ_ONLY = wordSet(
  'basename cksum cmp column comm cut date df diff dirname du egrep fgrep file fold free grep hexdump hostname id ' +
    'jq less lscpu md5 md5sum more nl nproc od paste pgrep printenv ps readlink realpath rev sha1sum sha256sum ' +
    'shasum stat strings tac tr type uname uptime whereis which whoami zcat Get-ChildItem Get-Content ' +
    'Get-Location Select-Object Select-String Test-Path',
);

/** The commands of GitHub's `gh` that leave the folder alone. */
const READ_ONLY_GH =
  /^(api|search|issue (?!develop)|(pr|run|release|workflow|label) (view|list|create|edit|diff|checks|comment|review|status|ready|watch)$)/;

/** Read-only unless an argument matches. */
const readOnlyUnless =
  (writes: RegExp): ProgramParser =>
  ({ args }) =>
    args.some((arg) => writes.test(arg)) ? undefined : [{}];
/** Read-only unless a second file is named, which takes the output. */
const readOnlyWithOneFile: ProgramParser = ({ args }) =>
  args.filter((arg) => !/^-./.test(arg)).length > 1 ? undefined : [{}];

const withoutStrings = (code: string): string => code.replace(/"(?:\\.|[^"\\\ufdd0])*"|\/[;}]\//g, '""');

const PROGRAMS = new Map<string, ProgramParser>(
  Object.entries({
    ...TEXT_PROGRAMS,
    ...FILE_PROGRAMS,
    git: parseGit,
    gh: ({ args }) => (READ_ONLY_GH.test(args.slice(0, 2).join(' ')) ? [{}] : undefined),
    awk: (call) =>
      readOnlyUnless(/^-[fiE]|system|\bprintf?\b[^;}]*[>|]|\|\s*getline|\ufdd0/)({
        ...call,
        args: call.args.map(withoutStrings),
      }),
    tree: readOnlyUnless(/^-o/),
    'nvidia-smi': readOnlyUnless(/^(-f|--filename)/),
    wc: () => [{ line: /^ *\d+( +\d+)*( \S.*)?$/m }],
    uniq: readOnlyWithOneFile,
    xxd: readOnlyWithOneFile,
    command: ({ args }) => (/^-[vV]$/.test(args[0] ?? '') ? [{}] : undefined),
    env: ({ args }) => (args.length === 0 ? [{}] : undefined),
  } satisfies Record<string, ProgramParser>),
);

export const isCondition = (name = ''): boolean => CONDITIONS.has(name);
export const reportsFailure = (name = 'export'): boolean => PLAIN.has(name);

export function parseProgram(call: ProgramCall): OutputPiece[] | undefined {
  if (SILENT.has(call.name)) return [];
  if (READ_ONLY.has(call.name) || (call.args.length === 1 && call.args[0] === '--version' && /^\w+$/.test(call.name)))
    return [{}];
  return PROGRAMS.get(call.name)?.(call);
}

/** The words of the program that a wrapper such as `env` or `timeout` runs. */
export function stripWrappers(argv: string[]): string[] {
  const [name = '', next = '', ...rest] = argv;
  if (next === '' || next.startsWith('-')) return argv;
  if (['command', 'time', 'sudo', 'nice'].includes(name)) return stripWrappers([next, ...rest]);
  if (name === 'env') return stripWrappers(/^\w+=/.test(next) ? [name, ...rest] : [next, ...rest]);
  return name === 'timeout' && isLiteral(next) && rest.length > 0 ? stripWrappers(rest) : argv;
}
