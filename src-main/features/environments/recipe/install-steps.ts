// Writes the steps of a set-up command. They are for `sh`, and name no machine, so that they also run in an image.
import { parentPath } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import { type Call, inFolder, quoteWord } from './calls';
import { asTable, hasFile, joinPath, listTestFiles, pick, pickText, readManifest, readText } from './manifests';
import { isWorkspaceRoot, listJsDependencies, type Manager, type Package } from './packages';
import { findVersion } from './toolchains';

const VENV = 'python3 -m venv .venv && .venv/bin/pip install';
const DEVELOPMENT = /^(dev|develop|development|tests?|testing|lint|typing)$/;
/** Which pnpm writes each version of its lock file. */
const PNPM_BY_LOCK: Record<string, string> = { 5: '7', 6: '8', 9: '10' };

export const USE_OWN_TOOLS = 'export PATH="$HOME/.local/bin:$PATH"';

const isYarnBerry = (files: Folder, folder: string): boolean =>
  hasFile(files, folder, '.yarnrc.yml') || /^[2-9]/.test(findVersion(files, folder, 'yarn') ?? '');

function installPythonTool(name: string, version: string | undefined): string {
  const wanted = quoteWord(name + (version?.replace(/^(?=\d)/, '==').replace(/^latest$/, '') ?? ''));
  // In the workspace, a version manager could ask for a Python that the machine lacks.
  const steps = `python3 -m venv .local/${name} && .local/${name}/bin/pip install ${wanted}`;
  return `(cd && ${steps} && mkdir -p .local/bin && ln -sf ../${name}/bin/${name} .local/bin)`;
}

/** Installs a package manager below HOME, unless the project names no version and the machine has one. */
export function installManager(files: Folder, { folder, manager }: Pick<Package, 'folder' | 'manager'>): string[] {
  const version = findVersion(files, folder, manager);
  const unlessPresent = (step: string): string => (version ? step : `{ ${manager} --version || ${step}; }`);
  const fromNpm = (name: string, wanted = 'latest'): string =>
    `npm install --global --prefix ~/.local ${quoteWord(`${name}@${wanted}`)}`;
  if (/^(uv|poetry|pdm|pipenv)$/.test(manager)) return [unlessPresent(installPythonTool(manager, version))];
  if (manager === 'bun') return [unlessPresent(`${fromNpm('bun', version)} --allow-scripts=bun`)];
  // The machine's pnpm and yarn are often Corepack's stand-ins, which need a network.
  if (manager === 'yarn')
    return [isYarnBerry(files, folder) ? fromNpm('@yarnpkg/cli-dist', version) : fromNpm('yarn', version ?? '1')];
  if (manager !== 'pnpm') return [];
  const format = /^lockfileVersion: '?(\d+)/.exec(readText(files, joinPath(folder, 'pnpm-lock.yaml')))?.[1];
  return [fromNpm('pnpm', version ?? PNPM_BY_LOCK[format ?? '9'])];
}

function listDevelopmentNames(table: unknown): string[] {
  return Object.keys(asTable(table)).filter((name) => DEVELOPMENT.test(name));
}

/** What the tests are run with, and no manifest lists. */
function listTestPackages(files: Folder, { folder, file }: Package, calls: Call[]): string[] {
  const own = calls.filter((call) => call.program === 'pytest' && call.folder === folder);
  const manifests = ['pyproject.toml', 'setup.py', 'setup.cfg'].map((name) => readText(files, joinPath(folder, name)));
  const isListed = /["'\n]pytest *(["'<>=~[]|\n)/.test(manifests.join('\n')) && !!file?.endsWith('.lock');
  const isUsed =
    own.length > 0 || !file || listTestFiles(files, 'python').length > 0 || hasFile(files, folder, 'pyproject.toml');
  const names = [...(isUsed && !isListed ? ['pytest'] : []), ...own.flatMap(({ packages }) => packages)];
  return [...new Set(names)]
    .filter((name) => /^\w[\w.[\],<>=~!-]*$/.test(name))
    .sort()
    .map(quoteWord);
}

function installWithUv(files: Folder, found: Package, extra: string[]): string {
  const project = readManifest(files, found.folder, 'pyproject.toml');
  const groups = listDevelopmentNames(project['dependency-groups']).filter((name) => name !== 'dev');
  const sync = [
    found.file?.endsWith('.lock') ? 'uv sync --frozen' : 'uv sync',
    ...(isWorkspaceRoot(files, found) ? ['--all-packages'] : []),
    ...listDevelopmentNames(pick(project, 'project', 'optional-dependencies')).map((name) => `--extra ${name}`),
    ...groups.map((name) => `--group ${name}`),
  ].join(' ');
  // uv downloads a missing Python from a host that is no registry, so any that the project accepts has to do then.
  const accepted = quoteWord(pickText(project, 'project', 'requires-python') ?? '3');
  const step = hasFile(files, found.folder, '.python-version') ? `{ ${sync} || ${sync} --python ${accepted}; }` : sync;
  return extra.length > 0 ? `${step} && uv pip install ${extra.join(' ')}` : step;
}

function installWithPip(files: Folder, { folder }: Package, extra: string[]): string {
  const project = readManifest(files, folder, 'pyproject.toml');
  const lists = [...files.entries.keys()]
    .filter((file) => [folder, joinPath(folder, 'requirements')].includes(parentPath(file)))
    .map((file) => file.slice(folder.length).replace(/^\//, ''))
    .filter((name) => /^((dev|test)[_-])?requirements([_/-](base|dev|tests?))?\.txt$/.test(name));
  const extras = listDevelopmentNames(pick(project, 'project', 'optional-dependencies'));
  const isBuilt = 'build-system' in project || hasFile(files, folder, 'setup.py');
  const listed = [
    pick(project, 'project', 'dependencies'),
    ...extras.map((name) => pick(project, 'project', 'optional-dependencies', name)),
  ].flatMap((names) => (Array.isArray(names) ? names.map(String) : []));
  const own = isBuilt ? ['-e', extras.length > 0 ? `.[${extras.join(',')}]` : '.'] : listed;
  const words = [...lists.sort().flatMap((name) => ['-r', name]), ...own].map(quoteWord);
  return [VENV, ...words, ...extra].join(' ');
}

function buildInstall(files: Folder, found: Package, calls: Call[]): string | undefined {
  const { folder, language, manager, file = '' } = found;
  const isLocked = /lock|shrinkwrap/.test(file.slice(folder.length));
  const frozen = (flag: string): string => `${manager} install${isLocked ? ` ${flag}` : ''}`;
  const extra = language === 'python' ? listTestPackages(files, found, calls) : [];
  const withExtra = (step: string): string =>
    extra.length > 0 ? `${step} && ${manager} run pip install ${extra.join(' ')}` : step;
  if (
    language === 'js' &&
    !isLocked &&
    !isWorkspaceRoot(files, found) &&
    listJsDependencies(files, folder).length === 0
  )
    return undefined;
  const steps: Record<Manager, () => string> = {
    npm: () => (isLocked ? 'npm ci' : 'npm install --no-package-lock'),
    pnpm: () => frozen('--frozen-lockfile'),
    bun: () => frozen('--frozen-lockfile'),
    yarn: () =>
      isYarnBerry(files, folder)
        ? `YARN_NODE_LINKER=node-modules ${frozen('--immutable')}`
        : frozen('--frozen-lockfile'),
    uv: () => installWithUv(files, found, extra),
    pip: () => installWithPip(files, found, extra),
    poetry: () => withExtra('POETRY_VIRTUALENVS_IN_PROJECT=true poetry install'),
    pdm: () => 'pdm sync',
    pipenv: () => 'PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev',
    pixi: () => 'pixi install --frozen',
    conda: () => 'conda env create --prefix .conda --file environment.yml',
    // Go fetches the toolchain that go.mod needs as one more module, but some distributions turn that off.
    go: () => '{ go mod download || GOTOOLCHAIN=auto go mod download; }',
    cargo: () => 'cargo fetch',
  };
  return steps[manager]();
}

export const asStep = (folder: string, command: string): string =>
  folder === '' ? command : `(${inFolder(folder, command)})`;

export function installPackage(files: Folder, found: Package, calls: Call[]): string[] {
  const command = buildInstall(files, found, calls);
  return command === undefined ? [] : [asStep(found.folder, command)];
}
