// Patterns in a command line or in source code that suggest what it does to files.
import { ANY_TEXT, HOLE } from './effects';
import { LineScanner } from './line-scanner';

const anyCommand = (names: string): RegExp =>
  new RegExp(`(?:^|[\\s/;&|(\`'"=])(?:${names.replaceAll(' ', '|')})(?:\\.exe)?(?=$|[\\s;&|)\`'",])`, 'im');

/** These start a process that may outlive the command. */
export const DETACHING_COMMANDS = anyCommand(
  'nohup setsid tmux screen\\s+-\\w+ sbatch qsub bsub disown crontab systemd-run pm2 daemonize coproc Start-Process Start-Job',
);
export const DETACHES_IN_CODE =
  /\bPopen\(|\bos\.(fork|spawn\w*)\(|\bdetached: *true|\.unref\(|\b(docker|podman)\b.{0,300}\s(-d|--detach)\b|^at\s/m;
/** These unpack or fetch files with their old times, wherever they like. */
export const UNPACKING_COMMANDS = anyCommand(
  'tar bsdtar unzip unrar 7za? cpio pax rsync scp rclone ditto gunzip gzip bunzip2 bzip2 unxz xz unzstd zstd wget dvc gsutil rename mmv ' +
    'robocopy xcopy Expand-Archive Move-Item Copy-Item Rename-Item',
);
/** These put a file at another path and keep or set its mtime. */
export const MOVING_COMMANDS =
  /(?:^|[\s/;&|(`'"])(?:mv|ln|(?:cp|install)\b.{0,300}(?<=[\s'"])-(?:[a-zA-Z]*[apls]|-(?:preserve|archive|link))\S*|touch\b.{0,300}(?<=[\s'"])-(?:[a-zA-Z]*[drt]|-date|-reference)\S*|curl\b.{0,300}\s-\w*R\w*|(?:docker|kubectl|s3) (?:cp|sync))(?=$|[\s'"])/m;
const MOVES_IN_CODE =
  /\b(?:os\.(?:renames?|replace|link|symlink)|move|copy2|copytree|copystat|[lf]?utimes?(?:Sync)?|(?:rename|link|symlink|copyFile|cp)Sync|fs\w*\.(?:rename|link|symlink|copyFile|cp)|FileUtils\.mv|file\.rename|(?:hardlink|symlink)_to|Rename|Chtimes)\(([^()]*)|(?<![\w.])rename\(|\.rename\((?!\s*(?:columns|index|\{))|\.replace\((?![\s{/]|\w+=)(?:'[^']*'|"[^"]*"|\([^()]*\)|[^,()'"])+\)|\b(?:extractall|unpack_archive)\(|\b(?:tarfile|zipfile)\b/g;
const WRITES_IN_CODE =
  /\bopen\(.{0,300}['"][wax]b?\+?['"]|\b(?:write_(?:text|bytes|csv)|to_(?:csv|json|parquet|pickle|excel)|save\w*|dump|imwrite|(?:write|append)File(?:Sync)?|createWriteStream|unlink|remove|rmtree|copy\w*)\(/;
export const SCRIPT_NAME = /\.(py|sh|bash|zsh|[cm]?[jt]s|rb|pl|R|jl|ps1|mk)$/;

const RUNS_COMMANDS = /\b(?:subprocess|system|exec\w*|spawn\w*|run|call)\b/;
const FILE_NAME = /^[^\s:]*[\w\ufdd1](\.[a-zA-Z]\w{0,7}|\/[^\s:]*)$/;
const LITERAL = /"[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`/g;
const MAX_CACHED_LINES = 200_000;

/** Names are as the code gives them. Among `moves`, a hole stands for any file. */
export interface CodeClues {
  detaches: boolean;
  moves: string[];
  writes: string[];
  mentions: string[];
  /** The files of the modules that it imports and the scripts that it starts. */
  loads: string[];
}

interface LineClues extends Omit<CodeClues, 'writes' | 'mentions'> {
  names: string[];
  writes: boolean;
  /** The variable that the line sets. */
  variable?: string;
}

/** `matchAll` copies its pattern, which costs more than searching a line that has no match. */
const matchesIn = (text: string, pattern: RegExp): RegExpExecArray[] =>
  text.search(pattern) < 0 ? [] : [...text.matchAll(pattern)];

/** The short strings in some code, with a wildcard for each part that is filled in at run time. */
function findLiterals(code: string): string[] {
  return (code.match(LITERAL) ?? []).map((quoted) => quoted.slice(1, -1).replace(/\$?\{[^}]*\}|%[sd]|\*+/g, ANY_TEXT));
}

function importedFiles(line: string): string[] {
  const [, from, names] = /^[ \t]*(?:from +([\w.]+) +)?import +([\w., ]*)/.exec(line) ?? [];
  if (names === undefined) return [];
  const modules = names.split(',').map((name) => [from, name.trim().split(' ')[0]].filter(Boolean).join('.'));
  return modules.flatMap((module) => {
    const parts = module.split('.').filter(Boolean);
    return parts
      .map((_, at) => parts.slice(0, at + 1).join('/'))
      .flatMap((path) => [`${path}.py`, `${path}/__init__.py`]);
  });
}

function scanLine(line: string, isShell: boolean): LineClues | null {
  const runs = isShell || RUNS_COMMANDS.test(line);
  const literals = findLiterals(line);
  const moves = matchesIn(line, MOVES_IN_CODE).flatMap(([, args = '']) =>
    /^\s*(['"][^'"{}$]+['"],?\s*){2}$/.test(args) ? findLiterals(args) : HOLE,
  );
  // A command may be put together on another line than the one that runs it.
  const spellsCommand = runs || /['"`](mv|ln|cp|tar|rsync|unzip|touch|nohup|sbatch)[ '"`]/.test(line);
  if (spellsCommand && (MOVING_COMMANDS.test(line) || UNPACKING_COMMANDS.test(line))) moves.push(HOLE);
  const clues: LineClues = {
    detaches:
      DETACHES_IN_CODE.test(line) || (spellsCommand && (DETACHING_COMMANDS.test(line) || /\s&\s*['"`]/.test(line))),
    moves,
    loads: [
      ...importedFiles(line),
      ...literals.filter((name) => SCRIPT_NAME.test(name) && (runs || name.startsWith('.'))),
      // Shell that could not be parsed may have changed its folder in any way.
      ...(isShell ? line.split(/[\s;&|()'"`/]+/) : []).flatMap((word) =>
        SCRIPT_NAME.test(word) ? `${HOLE}/${word}` : [],
      ),
    ],
    names: literals.filter((name) => FILE_NAME.test(name)),
    writes: WRITES_IN_CODE.test(line),
    variable: /^\s*(?:const |let )?(\w+) *=/.exec(line)?.[1],
  };
  return clues.detaches || clues.writes || moves.length + clues.loads.length + clues.names.length > 0 ? clues : null;
}

/** The versions of a script share nearly all their lines. */
const lineCache = new Map<string, LineClues | null>();

function scanCodeLine(line: string): LineClues | null {
  let clues = lineCache.get(line);
  if (clues === undefined) {
    if (lineCache.size > MAX_CACHED_LINES) lineCache.clear();
    // A slice of a long text would keep all of that text in memory.
    const own = structuredClone(line);
    lineCache.set(own, (clues = scanLine(own, false)));
  }
  return clues;
}

const codeLines = new LineScanner(scanCodeLine);

/** `name` is the same for the versions of one script. It only saves time. */
export function scanCode(code: string, isShell: boolean, name: string): CodeClues {
  const lines = isShell ? code.split('\n').flatMap((line) => scanLine(line, true) ?? []) : codeLines.scan(name, code);
  const named = lines.some(({ writes }) => writes) ? lines.filter(({ names }) => names.length > 0) : [];
  const written = ({ writes, variable }: LineClues): boolean =>
    writes ||
    (!!variable &&
      new RegExp(`\\b${variable}\\.write_|\\b(?:open|writeFile\\w*)\\(${variable}, *['"]?[wa]`).test(code));
  const moves = lines.flatMap((line) => line.moves);
  return {
    detaches: lines.some(({ detaches }) => detaches),
    moves: moves.length > 0 && code.includes('chdir(') ? [HOLE] : moves,
    writes: named.filter(written).flatMap(({ names }) => names),
    mentions: named.flatMap(({ names }) => names),
    loads: lines.flatMap(({ loads }) => loads),
  };
}
