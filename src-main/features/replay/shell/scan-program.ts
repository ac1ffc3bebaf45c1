// Scans an opaque program's command line, and the scripts that it runs, for what it probably did to files.
// The findings only ever lower certainty, so it errs on the side of finding too much.
import { baseName, parentPath, resolveRecorded } from '../../../lib/paths';
import { fields, parseFields, string } from '../../sessions/files/json';
import {
  DETACHES_IN_CODE,
  DETACHING_COMMANDS,
  MOVING_COMMANDS,
  scanCode,
  SCRIPT_NAME,
  UNPACKING_COMMANDS,
} from './code-patterns';
import { hasHole, HOLE, isLiteral, type OpaqueRun } from './effects';
import { parseShellCommand } from './parse-command';
import { touchedPaths } from './targets';

/** How many scripts deep a run is followed, and how much of each is read. */
const MAX_DEPTH = 4;
const MAX_SCRIPT_CHARACTERS = 400_000;

export interface ScanFindings {
  /** It may outlive its command. */
  detaches: boolean;
  /** Where it may have put files that keep an old mtime. A hole stands for anywhere. */
  keepsTimes: Set<string>;
  writes: Set<string>;
  /** Files that it writes if the project has them. */
  rewrites: Set<string>;
  /** Files or folders that a formatter went over. */
  formats: Set<string>;
  mentions: Set<string>;
}

/** Every version that a recorded path may have had when the run began. */
export type ScriptsAt = (path: string) => string[];

const FORMATTERS =
  /^(black|isort|autopep8|yapf|rustfmt|clang-format|pre-commit|patch)$|^(fmt|format|--(write|fix|in-place))$/;
const OUTPUT_OPTION = /^(?:-o|--?(?:out|output|save|log)(?:[-_]?(?:dir|file|path))?)(?:=(.+))?$/;

const PROSE_OPTION = /^--(body|title|message|description|notes|comment|subject|summary|prompt)(=|$)/;
/** Package managers rewrite these files when they are told to add, remove or update something. */
const MANIFESTS: [RegExp, string[]][] = [
  [
    /^(npm|pnpm|yarn|bun) ((install|i|add|remove|uninstall|rm)( -\S+)* [^-]|update|upgrade|version |audit fix)/,
    ['package.json', 'package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock'],
  ],
  [/^(uv|poetry) (add|remove|lock|update|version )/, ['pyproject.toml', 'uv.lock', 'poetry.lock']],
  [/^go (get|mod (tidy|edit))\b/, ['go.mod', 'go.sum']],
  [/^cargo (add|remove|update)\b/, ['Cargo.toml', 'Cargo.lock']],
];

/** Prose such as a pull request's body may mention `scp` or `tmux` without running it. */
const isProse = (arg: string, before = ''): boolean =>
  PROSE_OPTION.exec(arg)?.[2] === '=' || PROSE_OPTION.exec(before)?.[2] === '';

/** The scripts of a `package.json` that a command may run: those that it names, with their hooks, or else all. */
function packageScripts(text: string, words: string[]): string[] {
  const scripts = Object.entries(fields(parseFields(text).scripts));
  const isNamed = ([name]: [string, unknown]): boolean =>
    words.some((word) => [word, `pre${word}`, `post${word}`].includes(name));
  const reached = scripts.some(isNamed) ? scripts.filter(isNamed) : scripts;
  // Runners such as `npm-run-all` name further scripts in words of their own, with wildcards too.
  for (const [, code] of reached) {
    const names = (string(code) ?? '').split(/[\s"']+/).map((word) => word.replace(/^npm:/, ''));
    const calls = ([name]: [string, unknown]): boolean =>
      names.some((word) => name === word || (word.endsWith('*') && name.startsWith(word.replace(/\*+$/, ''))));
    reached.push(...scripts.filter((script) => calls(script) && !reached.includes(script)));
  }
  return reached.flatMap(([, code]) => string(code) ?? []);
}

const noFindings = (): ScanFindings => ({
  detaches: false,
  keepsTimes: new Set(),
  writes: new Set(),
  rewrites: new Set(),
  formats: new Set(),
  mentions: new Set(),
});

const resolveWord = (folder: string, word: string): string =>
  word.startsWith(HOLE) || hasHole(folder) ? `${HOLE}/${word}` : resolveRecorded(folder, word);

class ProgramScanner {
  readonly found = noFindings();
  private readonly visited = new Set<string>();

  constructor(private readonly scriptsAt: ScriptsAt) {}

  run({ argv, cwd, input, inputFile }: OpaqueRun, depth: number): void {
    const { found } = this;
    const [program = '', ...args] = argv;
    const place = (word: string): string => resolveWord(cwd, word);
    const operands = args.filter((arg) => /^[^-\s][^\n]{0,200}$/.test(arg));
    if (program === 'git') {
      // Git gives the files that it writes a new mtime. Only verbs that are not parsed may move files.
      if (/^(mv|submodule|worktree|lfs|annex|\ufdd0|-)/.test(args[0] ?? '')) found.keepsTimes.add(HOLE);
      return;
    }

    const line = argv.filter((arg, at) => !isProse(arg, argv[at - 1])).join(' ');
    found.detaches ||= DETACHING_COMMANDS.test(line) || DETACHES_IN_CODE.test(line);
    const namesItsPaths =
      /^(mv|ln|cp|touch|install)$/.test(program) &&
      args.every((arg) => isLiteral(arg) && !/^-[a-z]*t|^--.*=/.test(arg));
    if (MOVING_COMMANDS.test(line))
      for (const path of namesItsPaths ? operands.map(place) : [HOLE]) found.keepsTimes.add(path);
    const onlyPacks = /^(tar -?[vzjJf]*[ct][vzjJf]* |unzip -[lp] )/.test(line) && !line.includes('--remove');
    if (UNPACKING_COMMANDS.test(line) && !onlyPacks) found.keepsTimes.add(HOLE);

    for (const name of MANIFESTS.find(([command]) => command.test(line))?.[1] ?? []) found.rewrites.add(place(name));

    const formats =
      argv.some((word) => FORMATTERS.test(word)) && !args.some((arg) => /^--(check|diff|dry-run)$/.test(arg));
    const paths = operands.filter((operand) => /[./]/.test(operand) || operand === args.at(-1));
    if (formats)
      for (const path of paths.some((word) => !FORMATTERS.test(word)) ? paths : ['.']) found.formats.add(place(path));
    for (const operand of paths.filter((word) => word !== '.')) found.mentions.add(place(operand));
    args.forEach((arg, at) => {
      const output = OUTPUT_OPTION.exec(arg);
      if (output) found.writes.add(place(output[1] ?? args[at + 1] ?? HOLE));
    });

    const inline = args.filter((_, at) => /^-[a-z]*[ce]$|^--eval$/.test(args[at - 1] ?? ''));
    const isShell = /^((ba|z|da)?sh|eval)$/.test(baseName(program));
    if (input !== undefined) inline.push(input);
    if (program === 'eval') inline.push(args.join(' '));
    for (const code of inline) this.scanSource(code, isShell, cwd, cwd, depth);
    const module = args[args.indexOf('-m') + 1]?.replaceAll('.', '/');
    const scripts = [
      ...(program.includes('/') ? [program] : []),
      ...operands.filter(
        (word, at) => SCRIPT_NAME.test(word) || (at === 0 && /^((ba|z|da)?sh|source|\.|python[\d.]*)$/.test(program)),
      ),
      ...(args.includes('-m') ? [`${module}.py`, `${module}/__main__.py`, `${module}/__init__.py`] : []),
      ...(/^(make|just)$/.test(program) ? ['Makefile', 'makefile', 'justfile'] : []),
    ];
    const elsewhere =
      args.some((arg) => /^(-C|--directory|--prefix|--cwd)/.test(arg)) &&
      /^(make|just|npm|pnpm|yarn|uv)$/.test(program);
    const folder = elsewhere ? HOLE : cwd;
    for (const script of formats ? [] : scripts) this.scanFile(resolveWord(folder, script), folder, depth + 1);
    if (!formats && /^(npm|pnpm|yarn|bun)$/.test(program)) this.packageScripts(operands, folder, depth + 1);
    if (inputFile !== undefined && SCRIPT_NAME.test(inputFile)) this.scanFile(inputFile, cwd, depth + 1);
  }

  private packageScripts(words: string[], cwd: string, depth: number): void {
    const key = `${cwd} ${words.join(' ')}`;
    if (depth > MAX_DEPTH || this.visited.has(key)) return;
    this.visited.add(key);
    for (const text of this.scriptsAt(resolveWord(cwd, 'package.json')))
      for (const code of packageScripts(text, words)) this.scanSource(code, true, cwd, cwd, depth);
  }

  private scanFile(path: string, cwd: string, depth: number): void {
    if (depth > MAX_DEPTH || this.visited.has(path)) return;
    this.visited.add(path);
    for (const whole of this.scriptsAt(path)) {
      const text = whole.slice(0, MAX_SCRIPT_CHARACTERS);
      const recipes = /(^|\/)(makefile|justfile)$|\.mk$/i.test(path) ? /^[\t ]+[@-]*(.+)$/gm : undefined;
      const isShell = /\.(ba|z)?sh$/.test(path) || /^#!.*\b(ba|z|da)?sh\b/.test(text);
      for (const code of recipes ? [...text.matchAll(recipes)].map((match) => match[1] ?? '') : [text]) {
        this.scanSource(code, isShell || recipes !== undefined, cwd, parentPath(path), depth, path);
      }
    }
  }

  private scanSource(text: string, isShell: boolean, cwd: string, folder: string, depth: number, file = ''): void {
    const { found } = this;
    const { effects, detaches } =
      isShell && depth <= MAX_DEPTH ? parseShellCommand({ text, cwd }, 'likely') : { effects: [], detaches: false };
    found.detaches ||= detaches;
    const [only] = effects;
    if (isShell && depth <= MAX_DEPTH && !(only?.kind === 'run' && only.argv[2] === text)) {
      for (const effect of effects) {
        if (effect.kind === 'run') this.run(effect, depth + 1);
        const { changed, moved } = touchedPaths(effect);
        for (const path of changed) found.writes.add(path);
        for (const path of moved) found.keepsTimes.add(path);
      }
      return;
    }

    const place = (name: string): string => resolveWord(cwd, name);
    const clues = scanCode(text, isShell, file);
    found.detaches ||= clues.detaches;
    for (const name of clues.moves) found.keepsTimes.add(place(name));
    for (const name of clues.writes) found.writes.add(place(name));
    for (const name of clues.mentions) found.mentions.add(place(name));
    for (const name of clues.loads) {
      for (const base of new Set([cwd, folder, `${cwd}/src`])) this.scanFile(resolveWord(base, name), cwd, depth + 1);
    }
  }
}

export function scanOpaqueRun(run: OpaqueRun, scriptsAt: ScriptsAt): ScanFindings {
  const scan = new ProgramScanner(scriptsAt);
  scan.run(run, 0);
  return scan.found;
}
