// Lists the files that a package manager's install reads. Where it would also read the sources, there is no list.
import { baseName, parentPath } from '../../../lib/paths';
import { type Folder, type FolderEntry, toFileEntry } from '../../../platform/folders/folder';
import { isUnder } from '../../grading/path-pattern';
import type { Call } from './calls';
import {
  asTable,
  joinPath,
  type Language,
  pick,
  pickText,
  readManifest,
  readScripts,
  readText,
  relativePath,
} from './manifests';
import { isWorkspaceRoot } from './packages';

type Inputs = [string, FolderEntry][];

const EMPTY = toFileEntry('');
const LIFECYCLE = /^((pre|post)?(install|prepare)|prepublish|dependencies)$/;
/** These only install git hooks, or refuse another package manager. */
const HARMLESS_SCRIPT =
  /^(npx )?(husky( install)?|lefthook install|simple-git-hooks|only-allow \w+)( \|\| (true|exit 0))?$/;
const JS_SETTINGS =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|bunfig\.toml|\.(npmrc|yarnrc(\.yml)?|pnpmfile\.cjs)|(patches|\.yarn\/(patches|plugins|releases|cache))\/.*)$/;
const PYTHON_SETTINGS = /^((uv|poetry)\.(lock|toml)|\.python-version)$/;
const PURE_BACKEND =
  /^(hatchling\.build|setuptools\.build_meta|flit_core\.buildapi|poetry\.core\.masonry\.api|uv_build)$/;
/** Settings by which a Python build reads, copies or compiles sources, or installs from another folder. */
const READS_SOURCES =
  /\bdynamic\b|\.hooks\b|force-include|shared-|script-files|data-files|ext-modules|cmdclass|^build *=|\bpath *=|file:/m;
const VERSION_FILES =
  /^(\.nvmrc|\.node-version|\.tool-versions|\.?mise\.toml|\.python-version|rust-toolchain(\.toml)?)$/;

const select = (files: Folder, isWanted: (name: string) => boolean): Inputs =>
  [...files.entries].filter(([name]) => isWanted(name));

const selectIn = (files: Folder, folder: string, pattern: RegExp): Inputs =>
  select(files, (name) => isUnder(folder, name) && pattern.test(relativePath(folder, name)));

const emptied = (inputs: Inputs): Inputs => inputs.map(([name]) => [name, EMPTY]);

function listMembers(files: Folder, folder: string, language: Language, manifest: string): string[] {
  if (!isWorkspaceRoot(files, { folder, language })) return [folder];
  const below = select(files, (name) => isUnder(folder, name) && baseName(name) === manifest);
  return [...new Set([folder, ...below.map(([name]) => parentPath(name))])];
}

function listJsInputs(files: Folder, folder: string): Inputs | undefined {
  const members = listMembers(files, folder, 'js', 'package.json');
  const inputs = new Map([...selectIn(files, '', /^\.npmrc$/), ...selectIn(files, folder, JS_SETTINGS)]);
  for (const member of members) {
    const {
      scripts,
      description,
      keywords,
      files: published,
      version,
      ...rest
    } = readManifest(files, member, 'package.json');
    const runsCode = [...readScripts(files, member)].some(
      ([name, text]) => LIFECYCLE.test(name) && !HARMLESS_SCRIPT.test(text),
    );
    const lists = JSON.stringify(
      Object.entries(rest).filter(([key]) => /ependencies$|^(overrides|resolutions|pnpm)$/.test(key)),
    );
    const isLocal = /"(file|link|portal):|":"\.\.?\/(?!patches\/)|"injected"/.test(lists);
    const hasOwn = select(
      files,
      (name) => isUnder(joinPath(member, 'node_modules'), name) || name === joinPath(member, 'binding.gyp'),
    );
    if (runsCode || isLocal || hasOwn.length > 0 || !files.entries.has(joinPath(member, 'package.json')))
      return undefined;
    // A release or a new script changes nothing that is installed, but members may ask for each other's versions.
    const manifest = members.length > 1 ? { ...rest, version } : rest;
    inputs.set(joinPath(member, 'package.json'), toFileEntry(JSON.stringify(manifest, null, 2)));
    // A member's programs are linked only if they exist.
    const programs = member === folder ? [] : [pickText(rest.bin) ?? Object.values(asTable(rest.bin))].flat();
    for (const name of programs.map((one) => joinPath(member, String(one))))
      if (files.entries.has(name)) inputs.set(name, EMPTY);
  }
  const lock = members.length === 1 ? readManifest(files, folder, 'package-lock.json') : {};
  if ('packages' in lock) {
    for (const own of [lock, asTable(pick(lock, 'packages', ''))]) delete own.version;
    inputs.set(joinPath(folder, 'package-lock.json'), toFileEntry(JSON.stringify(lock)));
  }
  return /inject-?workspace/i.test(
    ['.npmrc', 'pnpm-workspace.yaml'].map((name) => readText(files, joinPath(folder, name))).join(),
  )
    ? undefined
    : [...inputs];
}

/** An editable install records only where the modules lie, so empty files can stand in for them. */
function listProjectInputs(files: Folder, folder: string): Inputs | undefined {
  const inputs = selectIn(files, folder, PYTHON_SETTINGS);
  if (
    /\b(directory|editable) = "(?!\.")|type = "directory"/.test(inputs.map(([name]) => readText(files, name)).join()) &&
    !isWorkspaceRoot(files, { folder, language: 'python' })
  )
    return undefined;
  for (const member of listMembers(files, folder, 'python', 'pyproject.toml')) {
    const manifest = selectIn(files, member, /^pyproject\.toml$/);
    const backend = pickText(readManifest(files, member, 'pyproject.toml'), 'build-system', 'build-backend');
    const isPure = backend === undefined || PURE_BACKEND.test(backend);
    const hasScript = selectIn(files, member, /^setup\.(py|cfg)$/).length > 0;
    const text = readText(files, joinPath(member, 'pyproject.toml'));
    if (manifest.length === 0 || !isPure || hasScript || READS_SOURCES.test(text)) return undefined;
    const modules = selectIn(files, member, /^((src|lib|python)\/)?([^/]+\/){0,2}\w+\.py$/).map(([name]) => name);
    const marks = modules.map((name) => {
      const isTop = /^((src|lib|python)\/)?[^/]+$/.test(relativePath(member, name));
      const init = joinPath(parentPath(name), '__init__.py');
      if (isTop) return name;
      return files.entries.has(init) ? init : joinPath(parentPath(name), 'module.py');
    });
    const texts = emptied(selectIn(files, member, /^(README|LICEN[CS]E|COPYING|NOTICE)[^/]*$/i));
    inputs.push(...manifest, ...texts, ...marks.map((name): Inputs[number] => [name, EMPTY]));
  }
  return inputs;
}

function listRequirementInputs(
  files: Folder,
  folder: string,
  words: string[],
  seen: string[] = [],
): Inputs | undefined {
  const inputs: Inputs = [];
  for (const [at, word] of words.entries()) {
    const flag = words[at - 1] ?? '';
    const name = joinPath(folder, word);
    let more: Inputs | undefined = [];
    if (/^(-[rc]|--requirement|--constraint)$/.test(flag) && !seen.includes(name)) {
      const lines = readText(files, name).replace(/(^|\s)#.*|;.*|--hash\S+|\\$/gm, '');
      const nested = listRequirementInputs(files, parentPath(name), lines.match(/\S+/g) ?? [], [...seen, name]);
      more = nested && files.entries.has(name) ? [...select(files, (one) => one === name), ...nested] : undefined;
    } else if (flag === '-e')
      more = /^\.(\[.*\])?$/.test(word) && seen.length === 0 ? listProjectInputs(files, folder) : undefined;
    else if (/^[.~$]|\/|\.(whl|zip|gz)$|^(-f|--find-links|--editable)/.test(word) && !/^https:/.test(word))
      more = undefined;
    if (!more) return undefined;
    inputs.push(...more);
  }
  return inputs;
}

function listCargoInputs(files: Folder): Inputs {
  const manifests = select(files, (name) => /(^|\/)(Cargo\.(toml|lock)|\.cargo\/config(\.toml)?)$/.test(name));
  const targets = select(files, (name) => /(^|\/)(src\/(lib|main|bin\/.*)|(benches|examples)\/.*)\.rs$/.test(name));
  const named = manifests.flatMap(([name]) =>
    Array.from(readText(files, name).matchAll(/^path *= *"(.+\.rs)"/gm), ([, at = '']) =>
      joinPath(parentPath(name), at),
    ),
  );
  const program = toFileEntry('fn main() {}\n');
  const names = [...targets.map(([name]) => name), ...named.filter((name) => files.entries.has(name))];
  return [...manifests, ...names.map((name): Inputs[number] => [name, program])];
}

const INSTALLS: [RegExp, (files: Folder, call: Call) => Inputs | undefined][] = [
  [/^npm install --global --prefix ~\/\.local [\w@]/, () => []],
  [
    /^(npm ci|(npm|pnpm|yarn|bun) install)( --(frozen-lockfile|immutable|no-[\w-]+|ignore-scripts|legacy-peer-deps))*$/,
    (files, { folder }) => listJsInputs(files, folder),
  ],
  [
    /^(uv sync( --(frozen|locked|dev|all-[a-z]+|(extra|group|python) \S+))*|poetry install)$/,
    (files, { folder }) => listProjectInputs(files, folder),
  ],
  [/^(uv )?pip install /, (files, { folder, args }) => listRequirementInputs(files, folder, args)],
  [/^go mod download$/, (files) => select(files, (name) => /^go\.(mod|sum|work(\.sum)?)$/.test(baseName(name)))],
  [/^cargo fetch( --locked)?$/, listCargoInputs],
  [
    /^(venv (\.venv|\.local\/\w+)|\w+ --version|mkdir -p \.local\/bin|ln -sf \.\.\/\w+\/bin\/\w+ \.local\/bin)$/,
    () => [],
  ],
];

const findInstall = ({ program, args }: Call): (typeof INSTALLS)[number] | undefined =>
  INSTALLS.find(([pattern]) => pattern.test([program, ...args].join(' ')));

export const isInstall = (call: Call): boolean => findInstall(call) !== undefined;

/** Undefined unless the call is an install whose result depends on nothing but the files that are returned. */
export function listInstallInputs(files: Folder, call: Call): Inputs | undefined {
  const inputs = findInstall(call)?.[1](files, call);
  // Version managers choose the toolchain by these.
  return inputs && [...['', call.folder].flatMap((folder) => selectIn(files, folder, VERSION_FILES)), ...inputs];
}
