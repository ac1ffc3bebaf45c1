// Finds the folders of a project that have dependencies to install, and the package manager of each.
import { foldersAbove } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import { isUnder } from '../../grading/path-pattern';
import { type Call, listCalls } from './calls';
import {
  asTable,
  hasFile,
  joinPath,
  type Language,
  listFoldersWith,
  listTestFiles,
  pick,
  pickText,
  readManifest,
  readScripts,
  readText,
} from './manifests';
import { parseTestCall } from './test-calls';

export type Manager =
  | ('npm' | 'pnpm' | 'yarn' | 'bun')
  | ('uv' | 'poetry' | 'pdm' | 'pipenv' | 'pixi' | 'conda' | 'pip')
  | ('go' | 'cargo');

export interface Package {
  folder: string;
  language: Language;
  manager: Manager;
  /** The lock file or manifest that calls for the manager. Scripts with tests may have none. */
  file?: string;
}

/** In each language, the first file that a folder holds decides. */
const MANAGERS: Record<Language, [file: string, Manager][]> = {
  python: [
    ['uv.lock', 'uv'],
    ['pixi.lock', 'pixi'],
    ['poetry.lock', 'poetry'],
    ['pdm.lock', 'pdm'],
    ['Pipfile.lock', 'pipenv'],
    ['environment.yml', 'conda'],
    ['pyproject.toml', 'pip'],
    ['setup.py', 'pip'],
    ['requirements.txt', 'pip'],
    ['requirements-dev.txt', 'pip'],
  ],
  js: [
    ['pnpm-lock.yaml', 'pnpm'],
    ['yarn.lock', 'yarn'],
    ['bun.lock', 'bun'],
    ['bun.lockb', 'bun'],
    ['package-lock.json', 'npm'],
    ['npm-shrinkwrap.json', 'npm'],
    ['package.json', 'npm'],
  ],
  rust: [
    ['Cargo.lock', 'cargo'],
    ['Cargo.toml', 'cargo'],
  ],
  go: [['go.mod', 'go']],
};
const SAMPLES = /(^|\/)(examples?|samples?|demos?|docs?|website|benchmarks?)(\/|$)/;
const RELEVANT = /test|spec|jest|mocha|\b(npm|pnpm|yarn|bun|uv|make|just|mise)\b/;
const MAX_COMMAND_LENGTH = 5000;

/** What the root's scripts and the session's commands call. */
export function listKnownCalls(files: Folder, sessionCommands: string[]): Call[] {
  const commands = [...new Set(sessionCommands)].filter((one) => one.length < MAX_COMMAND_LENGTH && RELEVANT.test(one));
  const scripts = [...readScripts(files, '')].flatMap(([name, text]) => (name.includes('test') ? text : []));
  return [...scripts, 'make test', 'just test', 'mise run test', ...commands].flatMap((one) => listCalls(files, one));
}

function chooseManager(files: Folder, found: Package, calls: Call[]): Manager {
  const { folder, language, manager, file = '' } = found;
  if (language === 'python') {
    const project = readManifest(files, folder, 'pyproject.toml');
    if (manager !== 'pip') return manager;
    if (pick(project, 'tool', 'poetry')) return 'poetry';
    return project.project && (project['dependency-groups'] ?? pick(project, 'tool', 'uv')) ? 'uv' : 'pip';
  }
  if (language !== 'js') return manager;
  const named = pickText(readManifest(files, folder, 'package.json'), 'packageManager')?.split('@')[0];
  const locked = MANAGERS.js.filter(([lock]) => lock !== 'package.json' && hasFile(files, folder, lock));
  const possible = (file.endsWith('package.json') ? MANAGERS.js : locked).map(([, one]) => one);
  const used = calls.filter(({ args }) => /^(install|i|ci|add|test)$/.test(args[0] ?? '')).map((call) => call.program);
  return [named, ...used].flatMap((name) => possible.find((one) => one === name) ?? [])[0] ?? manager;
}

/** Whether installing the folder installs the packages below it too. */
export function isWorkspaceRoot(files: Folder, { folder, language }: Pick<Package, 'folder' | 'language'>): boolean {
  if (language === 'js')
    return hasFile(files, folder, 'pnpm-workspace.yaml') || 'workspaces' in readManifest(files, folder, 'package.json');
  if (language === 'rust') return 'workspace' in readManifest(files, folder, 'Cargo.toml');
  return language === 'python' && !!pick(readManifest(files, folder, 'pyproject.toml'), 'tool', 'uv', 'workspace');
}

/** The innermost of the packages that holds the file. */
export const findPackage = (packages: Package[], language: Language, file: string): Package | undefined =>
  foldersAbove(file).flatMap((at) => packages.filter((one) => one.folder === at && one.language === language))[0];

function listPackagesIn(files: Folder, language: Language, calls: Call[]): Package[] {
  const all: Package[] = [];
  for (const folder of listFoldersWith(files, ...MANAGERS[language].map(([file]) => file))) {
    const [name = '', manager = 'npm'] = MANAGERS[language].find(([file]) => hasFile(files, folder, file)) ?? [];
    const isMember =
      !name.includes('lock') && all.some((one) => isUnder(one.folder, folder) && isWorkspaceRoot(files, one));
    const found = { folder, language, manager, file: joinPath(folder, name) };
    if (!isMember) all.push({ ...found, manager: chooseManager(files, found, calls) });
  }
  const testedIn = calls.flatMap((call) => (call.folder !== '' && parseTestCall(call) ? `${call.folder}/_` : []));
  const tested = new Set([...listTestFiles(files, language), ...testedIn].map((at) => findPackage(all, language, at)));
  const hasRoot = all.some(({ folder }) => folder === '');
  return all.filter((one) => one.folder === '' || (!SAMPLES.test(one.folder) && (tested.has(one) || !hasRoot)));
}

export function listPackages(files: Folder, calls: Call[]): Package[] {
  const packages = (['python', 'js', 'rust', 'go'] as const).flatMap((name) => listPackagesIn(files, name, calls));
  const loose = listTestFiles(files, 'python').filter(
    (file) => !SAMPLES.test(file) && !findPackage(packages, 'python', file),
  );
  const needsPytest =
    (calls.some(({ program }) => program === 'pytest') && !packages.some(({ language }) => language === 'python')) ||
    loose.some((file) => !/^\s*(import|from) unittest\b(?!\.mock| import mock)/m.test(readText(files, file)));
  return needsPytest ? [{ folder: '', language: 'python', manager: 'pip' }, ...packages] : packages;
}

export function listJsDependencies(files: Folder, folder: string): string[] {
  const manifest = readManifest(files, folder, 'package.json');
  const groups = ['dependencies', 'devDependencies', 'optionalDependencies'];
  return groups.flatMap((group) => Object.keys(asTable(manifest[group])));
}
