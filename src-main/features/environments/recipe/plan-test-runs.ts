// Writes the commands that run just some test files, in the way that the project runs its tests.
import { groupBy } from '../../../lib/collections';
import { getOrCompute } from '../../../lib/maps';
import { parentPath } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import type { ProjectDefaults, TestPlan } from '../shared/recipe';
import { inFolder, quoteWord } from './calls';
import { findFolderAbove, findTestLanguage, joinPath, readScripts, readText, relativePath } from './manifests';
import { findPackage, listJsDependencies, listKnownCalls, listPackages, type Package } from './packages';
import { FILTER_FLAG, listFilesRun, listTestCalls, parseTestCall, type Runner, type TestCall } from './test-calls';

/** Files with the same `folder` and `start` share a run. */
interface FileRun {
  folder: string;
  start: string;
  target: string;
}

interface Project {
  files: Folder;
  packages: Package[];
  /** The runners' calls in a folder's scripts, and then in the session. */
  listCalls: (folder: string) => TestCall[];
}

const RUNNER_IMPORTS: [Runner, RegExp][] = [
  ['bun', /['"]bun:test['"]/],
  ['vitest', /['"]vitest['"]/],
  ['node', /['"]node:test['"]/],
  ['jest', /['"]@jest\/globals['"]/],
];
const JS_STARTS: Partial<Record<Runner, string>> = {
  bun: 'bun test',
  vitest: 'vitest run',
  jest: 'jest',
  mocha: 'mocha',
};
const NEEDS_MORE = /(?:from|require\()\s*['"](@playwright\/test|cypress|vscode|@vscode\/test-\w+)['"]/;
/** Options that choose the output, stop early or never stop. The others may be what makes the tests load. */
const DROPPED_FLAG =
  /^(-[bqvRu]$|--(watch|coverage|collectCoverage|.*reporter|bail|verbose|silent|update|ui$|experimental-test-coverage))/;
const PYTHON_FOLDERS: Partial<Record<Package['manager'], string>> = { conda: '.conda', pixi: '.pixi/envs/default' };

/** Only the root's programs are on PATH already. */
function withPrograms(folder: string, programs: string[], start: string): string {
  const nested = [...new Set(programs)].filter((at) => !/^(node_modules\/\.bin|\.venv\/bin)$/.test(at));
  const paths = nested.map((at) => `"$PWD"/${quoteWord(relativePath(folder, at))}:`);
  return paths.length > 0 ? `PATH=${paths.join('')}"$PATH" ${start}` : start;
}

function chooseJsRunner({ files, listCalls }: Project, file: string, folder: string, root?: Package): Runner {
  const text = readText(files, file);
  const imported = RUNNER_IMPORTS.find(([, pattern]) => pattern.test(text))?.[0];
  const installed = [folder, root?.folder ?? ''].flatMap((at) => listJsDependencies(files, at));
  // bun runs tests that were written for vitest or jest.
  if (imported && root?.manager === 'bun' && listCalls(folder)[0]?.runner === 'bun') return 'bun';
  if (imported) return imported;
  const calls = listCalls(folder).filter(({ runner }) => !/^(pytest|unittest|go|cargo)$/.test(runner));
  const known = calls.find((call) => listFilesRun(files, call).includes(file))?.runner;
  if (known) return known;
  const usesGlobals = /^\s*(describe|it|test|suite)[.(]/m.test(text) && !/\b(function|const) (it|test)\b/.test(text);
  if (!usesGlobals) return 'script';
  return (
    calls.find(({ runner }) => runner in JS_STARTS)?.runner ??
    (['vitest', 'jest', 'mocha'] as const).find((name) => installed.includes(name)) ??
    (root?.manager === 'bun' ? 'bun' : 'script')
  );
}

function planJs(project: Project, file: string): FileRun | string {
  const { files, packages, listCalls } = project;
  const needed = NEEDS_MORE.exec(readText(files, file))?.[1];
  if (needed) return `It uses ${needed}, which needs a browser or an editor.`;
  const root = findPackage(packages, 'js', file);
  const own = findFolderAbove(files, file, 'package.json') ?? '';
  // A workspace's member with no test script is tested from the root.
  const folder = readScripts(files, own).has('test') ? own : (root?.folder ?? own);
  const runner = chooseJsRunner(project, file, folder, root);
  const calls = listCalls(folder).filter((one) => one.runner === runner && one.program !== 'python');
  const call = calls.find((one) => listFilesRun(files, one).includes(file)) ?? calls[0];
  const options = (call?.options ?? []).filter(([flag = '']) => !DROPPED_FLAG.test(flag) && !FILTER_FLAG.test(flag));
  const words = options.flat().map(quoteWord);
  let start = call?.program === 'react-scripts' ? 'react-scripts test' : JS_STARTS[runner];
  if (start === undefined) {
    const isTypeScript = /\.[cm]?tsx?$/.test(file);
    if (isTypeScript && root?.manager === 'bun') return 'It is a script for bun that declares no tests.';
    const hasTsx = [folder, root?.folder ?? ''].some((at) => listJsDependencies(files, at).includes('tsx'));
    start = isTypeScript && hasTsx && words.length === 0 ? 'node --import tsx' : 'node';
    words.push('--test');
  }
  const programs = runner === 'bun' ? [] : [folder, root?.folder ?? ''].map((at) => joinPath(at, 'node_modules/.bin'));
  const command = withPrograms(folder, programs, [...(call?.variables ?? []), start, ...words].join(' '));
  // Without `./`, bun takes a path as a filter, which other files may match.
  return { folder, start: command, target: (runner === 'bun' ? './' : '') + relativePath(folder, file) };
}

function planPython({ files, packages, listCalls }: Project, file: string): FileRun {
  const root = findPackage(packages, 'python', file);
  const folder = root?.folder ?? '';
  const call = listCalls(folder).find(({ runner }) => runner === 'pytest' || runner === 'unittest');
  const variables = call?.variables.filter((one) => /^(PYTHONPATH|DJANGO_SETTINGS_MODULE)=[\w.:/]+$/.test(one)) ?? [];
  const target = relativePath(folder, file);
  if (!root) {
    const beside = readText(files, joinPath(parentPath(file), '__init__.py')) === '' ? [parentPath(file) || '.'] : [];
    const search = variables.length > 0 ? variables : beside.map((at) => `PYTHONPATH=${quoteWord(at)}`);
    return { folder, start: [...search, 'python3 -m unittest'].join(' '), target };
  }
  const programs = joinPath(folder, `${PYTHON_FOLDERS[root.manager] ?? '.venv'}/bin`);
  return { folder, start: withPrograms(folder, [programs], [...variables, 'python -m pytest'].join(' ')), target };
}

function planGo({ files }: Project, file: string): FileRun | string {
  const folder = findFolderAbove(files, file, 'go.mod');
  if (folder === undefined) return 'No go.mod lies above it.';
  const tag = /^\/\/go:build (?!(?:linux|darwin|windows|unix|cgo|race|ignore)$)(\w+)$/m.exec(
    readText(files, file),
  )?.[1];
  const target = `./${relativePath(folder, parentPath(file))}`.replace(/^\.\/\.$/, '.');
  return { folder, start: tag ? `go test -tags ${tag}` : 'go test', target };
}

function planRust({ files }: Project, file: string): FileRun | string {
  const folder = findFolderAbove(files, file, 'Cargo.toml');
  if (folder === undefined) return 'No Cargo.toml lies above it.';
  const name = /^tests\/([^/]+?)(?:\/main)?\.rs$/.exec(relativePath(folder, file))?.[1];
  if (name) return { folder, start: 'cargo test', target: `--test=${name}` };
  if (!readText(files, file).includes('test]')) return 'It holds no test.';
  return {
    folder,
    start: 'cargo test',
    target: files.entries.has(joinPath(folder, 'src/lib.rs')) ? '--lib' : '--bins',
  };
}

function planFile(project: Project, file: string): FileRun | string {
  if (!project.files.entries.has(file)) return 'It does not exist.';
  if (file.endsWith('.rs')) return planRust(project, file);
  const language = findTestLanguage(file);
  if (!language) return 'It is not a test file of a runner that Cutpoint knows.';
  return { js: planJs, python: planPython, go: planGo, rust: planRust }[language](project, file);
}

function withSavedCommand(
  planned: FileRun | string,
  file: string,
  { files }: Project,
  start: string,
): FileRun | string {
  if (typeof planned === 'string' && !files.entries.has(file)) return planned;
  return { folder: '', start, target: file.endsWith('.go') ? `./${parentPath(file)}` : file };
}

/** One command for each runner and package. Go runs the packages of the files. `files` is the folder that holds them. */
export function planTestRuns(
  files: Folder,
  testFiles: string[],
  sessionCommands: string[],
  defaults: ProjectDefaults = {},
): TestPlan {
  const known = listKnownCalls(files, sessionCommands);
  const callsByFolder = new Map<string, TestCall[]>();
  const listCalls = (folder: string): TestCall[] =>
    getOrCompute(callsByFolder, folder, () => {
      const scripts = [...readScripts(files, folder)].filter(([name]) => name.includes('test'));
      scripts.sort(([a], [b]) => Number(b === 'test') - Number(a === 'test'));
      const own = scripts.flatMap(([, script]) => listTestCalls(files, script, folder));
      return [...own, ...known.flatMap((call) => parseTestCall(call) ?? [])].filter((call) => call.folder === folder);
    });
  const project = { files, packages: listPackages(files, known), listCalls };

  const unrunnable: TestPlan['unrunnable'] = [];
  const planned = [...new Set(testFiles)].flatMap((file) => {
    const inferred = planFile(project, file);
    const run = defaults.test ? withSavedCommand(inferred, file, project, defaults.test) : inferred;
    if (typeof run !== 'string') return [{ ...run, file }];
    unrunnable.push({ file, reason: run });
    return [];
  });
  const groups = groupBy(planned, ({ folder, start }) => inFolder(folder, start));
  const runs = Array.from(groups, ([start, members]) => {
    const targets = [...new Set(members.map(({ target }) => quoteWord(target)))].join(' ');
    const run = start.includes('{files}') ? start.replaceAll('{files}', () => targets) : `${start} ${targets}`;
    return { run, files: members.map(({ file }) => file) };
  });
  return { runs, unrunnable };
}
