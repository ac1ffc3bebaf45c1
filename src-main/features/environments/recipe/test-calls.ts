// Recognises the calls of test runners, and works out which files they run.
import { baseName, parentPath } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import { isUnder, parsePathPattern } from '../../grading/path-pattern';
import { type Call, listCalls, resolveArgument } from './calls';
import { findFolderAbove, findTestLanguage, type Language, listTestFiles, pick, readManifest } from './manifests';

export type Runner = 'pytest' | 'unittest' | 'vitest' | 'jest' | 'mocha' | 'bun' | 'node' | 'script' | 'go' | 'cargo';

export interface TestCall extends Call {
  runner: Runner;
  /** The words that start the runner, such as `bun test`. */
  start: string[];
  /** Each with its value, if that is a word of its own. */
  options: string[][];
  targets: string[];
}

const RUNNERS: [Runner, RegExp][] = [
  ['pytest', /^py\.?test(?= )/],
  ['unittest', /^unittest( discover)?(?= )/],
  ['vitest', /^vitest( run| watch)?(?= )/],
  ['jest', /^(jest|react-scripts test)(?= )/],
  ['mocha', /^_?mocha(?= )/],
  ['bun', /^bun test(?= )/],
  ['node', /^(node|tsx)(?= (.* )?--test )/],
  ['go', /^(go test|gotestsum)(?= )/],
  ['cargo', /^cargo (test|nextest run)(?= )/],
  ['script', /^(node|tsx|ts-node|bun( run)?|python[\d.]*)(?= )/],
];
const LANGUAGES: Partial<Record<Runner, Language>> = { pytest: 'python', unittest: 'python', go: 'go', cargo: 'rust' };
const VALUE_FLAG =
  /^(-[kmtgcnoprRW]|--?(run|skip|tags|timeout|count|parallel|coverprofile|bench)|--(config|project|root|rootdir|dir|require|import|loader|preload|reporter|test-reporter|test-reporter-destination|env|environment|grep|testNamePattern|test-name-pattern|testTimeout|maxWorkers|maxfail|tb|ignore|deselect|cov|cov-report|cov-fail-under|durations|ui|extension|file|features|package|test|format))$/;
/** With these, a run is of only some of a file's tests, or of none. */
export const FILTER_FLAG =
  /^(-[kmtg]|--?(run|skip|short|list|bench)|--(grep|testNamePattern|test-name-pattern|deselect|lf|co|collect-only|no-run|listTests|changed|onlyChanged|shard|version|help))(=|$)/;

export function parseTestCall(call: Call): TestCall | undefined {
  const words = [call.program, ...call.args];
  const line = `${words.join(' ')} `;
  const [runner, pattern] = RUNNERS.find(([, one]) => one.test(line)) ?? [];
  if (!runner || !pattern) return undefined;
  const start = words.splice(0, pattern.exec(line)?.[0].split(' ').length);
  const options: string[][] = [];
  const targets: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    // These two are switches for the runners that are named, and take a value elsewhere.
    const isSwitch = (word === '--test' && runner === 'node') || (word === '--run' && runner === 'vitest');
    if (!word.startsWith('-')) targets.push(word);
    else if (isSwitch) start.push(word);
    else if (word !== '--') options.push([word, ...(VALUE_FLAG.test(word) ? words.splice(0, 1) : [])]);
  }
  if (runner === 'script' && findTestLanguage(targets[0] ?? '') === undefined) return undefined;
  return { ...call, runner, start, options, targets };
}

export const listTestCalls = (files: Folder, command: string, folder = ''): TestCall[] =>
  listCalls(files, command, folder).flatMap((call) => parseTestCall(call) ?? []);

function listDefaultTargets(files: Folder, { runner, folder }: TestCall): string[] {
  if (runner === 'mocha') return ['test'];
  const settings = runner === 'pytest' && pick(readManifest(files, folder, 'pyproject.toml'), 'tool', 'pytest');
  return [pick(settings, 'ini_options', 'testpaths') ?? pick(settings, 'testpaths') ?? '.'].flat().map(String);
}

function matchesTarget(files: Folder, { runner, folder }: TestCall, target: string, file: string): boolean {
  if (runner === 'go') {
    const place = resolveArgument(files, folder, target.replace(/\/?\.\.\.$/, '') || '.');
    const module = (name: string): string | undefined => findFolderAbove(files, name, 'go.mod');
    if (!target.endsWith('...')) return parentPath(file) === place;
    return isUnder(place, file) && module(file) === module(`${place}/_`.replace(/^\//, ''));
  }
  const place = resolveArgument(files, folder, target);
  if (place === file || (runner === 'unittest' && `${place.replaceAll('.', '/')}.py` === file)) return true;
  if (runner === 'script') return false;
  const { glob } = parsePathPattern(place);
  if (glob) return glob.matches(file);
  // A runner finds by itself only the files that are named as it expects.
  if (runner === 'pytest' || runner === 'unittest') return isUnder(place, file) && !baseName(file).includes('-');
  if (runner === 'mocha' || runner === 'node' || runner === 'cargo') return isUnder(place, file);
  const isNamed = /[._](test|spec)\.\w+$/.test(file) || (runner === 'jest' && file.includes('__tests__/'));
  return isNamed && (isUnder(place, file) || (isUnder(folder, file) && file.includes(target)));
}

export function listFilesRun(files: Folder, call: TestCall): string[] {
  const { runner, options, targets } = call;
  if (options.some(([flag = '']) => FILTER_FLAG.test(flag)) || (runner === 'cargo' && targets.length > 0)) return [];
  const values = (name: string): string[] =>
    options
      .map((words) => words.join('='))
      .flatMap((word) => (word.startsWith(`${name}=`) ? word.slice(name.length + 1) : []));
  const named = runner === 'cargo' ? values('--test').map((name) => `**/tests/${name}.rs`) : targets;
  const wanted = named.length > 0 ? named : listDefaultTargets(files, call);
  const language = runner === 'script' ? findTestLanguage(targets[0] ?? '') : LANGUAGES[runner];
  const matches = (file: string) => (target: string) => matchesTarget(files, call, target, file);
  return listTestFiles(files, language ?? 'js').filter(
    (file) => wanted.some(matches(file)) && !values('--ignore').some(matches(file)),
  );
}

/**
 * The test files that a command would run whole, or undefined if it is no test command. One that picks tests by name
 * runs no whole file.
 */
export function listTestFilesRun(files: Folder, command: string): string[] | undefined {
  const calls = listTestCalls(files, command);
  return calls.length > 0 ? [...new Set(calls.flatMap((call) => listFilesRun(files, call)))] : undefined;
}
