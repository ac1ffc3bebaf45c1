// Finds the missing programs and libraries that a command's output reports, and who should have supplied them.
import path from 'node:path';
import { isWithin } from '../../../lib/node/disk';
import { baseName } from '../../../lib/paths';
import { escapeRegExp } from '../../../lib/words';
import type { Content, Folder } from '../../../platform/folders/folder';
import { isLeftOutName } from '../../../platform/folders/scan';
import { BARE_PROGRAM_NAME } from './programs';
import type { CommandRun } from './runner';

const MAX_TEXT_BYTES = 1024 * 1024;

const PROGRAM_REPORTS = [
  /(?:^|: )([^\s:]+): (?:command )?not found$/gim,
  /^(?:\S*\/)?(?:env|timeout|xargs|nice|nohup): (?:failed to run command )?['‘]?([^\s'’:]+)['’]?: No such file/gm,
  /(?:: line \d+|^g?make(?:\[\d+\])?): (?:exec: )?([^\s:]+): (?:No such file|cannot execute: required file)/gm,
  /: ([^\s:]+): bad interpreter/g,
  /_execute_child\n(?:.*\n){1,3}.*FileNotFoundError: .*: '([^']+)'$/gm,
  /^E +FileNotFoundError: .*: '([^']+)'\n\n\S*subprocess\.py:\d+/gm,
  /\bspawn(?:Sync)? (\S+) ENOENT\b/g,
  /"([^"\s]+)": executable file not found/g,
  /Failed to spawn: `([^`]+)`|linker `([^`]+)` not found|Cannot run program "([^"]+)"/g,
];
/** Any other module after `python -m` could be one that the agent was to write. */
const PYTHON_TOOL =
  /\b(python[\d.]*): No module named (pytest|mypy|ruff|flake8|pylint|black|isort|coverage|pyright|pip|tox|nox|build|jupyter|sphinx|mkdocs|nbconvert|papermill)$/gm;

const LIBRARY_REPORTS = [
  /\b(?:ModuleNotFoundError|ImportError): No module named '?([\w.]+)/g,
  /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)|Could not resolve:?) ['"]?([\w@][^\s'"]*)/g,
  /Cannot find module '[^']*\/node_modules\/([^']+)'/g,
  /([^\s:'"/]+): cannot open shared object file|Library not loaded: (\S+)/g,
  /fatal error: '?([^\s:']+)(?:: No such file|' file not found)|cannot find -l([\w+-]+)/g,
  /there is no package called ['‘]([\w.]+)|cannot load such file -- (\w\S*)|Can't locate (\S+)\.pm in @INC/g,
  /Package (\w+) not found in current path|LaTeX Error: File `([\w-]+)\.(?:sty|cls)' not found/g,
  /no required module provides package ([^\s;]+)|missing go\.sum entry for module providing package (\S+)/g,
  /no matching package named `([^`]+)`|failed to (?:download|get) `([\w-]+)|error: no such command: `([^`]+)`/g,
  /git: '([\w-]+)' is not a git command/g,
];
const PYTEST_PLUGINS: [name: string, report: RegExp][] = [
  ['pytest-cov', /error: unrecognized arguments:.* --cov\b/],
  ['pytest-xdist', /error: unrecognized arguments:.* (-n|--numprocesses|--dist)\b/],
  ['pytest-timeout', /error: unrecognized arguments:.* --timeout\b/],
  ['pytest-asyncio', /async def functions are not natively supported/],
  ['pytest-mock', /fixture 'mocker' not found/],
];
/** Checks have no network, so what an installer would fetch is missing too. */
const DOWNLOAD =
  /\bgetaddrinfo (?:EAI_AGAIN|ENOTFOUND)\b|\bENOTCACHED\b|npx canceled due to missing|Could not resolve host|failure in name resolution|dial tcp: lookup|module lookup disabled/i;
export const NETWORK_DEPENDENCY = 'the network';

/** These names are not typos, so a delivery that calls one is not to blame if the machine lacks it. */
const COMMON_PROGRAM =
  /^(python[\d.]*|pip3?|uvx?|poetry|conda|pytest|jupyter|node|npm|npx|pnpm|yarn|bun|deno|tsc|jest|vitest|mocha|go|cargo|rustc|cc|gcc|g\+\+|clang|gfortran|nvcc|make|cmake|java|mvn|gradle|dotnet|ruby|perl|php|Rscript|julia|pdflatex|pandoc|git|jq|bc|curl|wget|zsh|sqlite3|ffmpeg)$/;
const MANIFEST =
  /(^|\/)(requirements[^/]*(\/[^/]+)?\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|pixi\.toml|Cargo\.toml|go\.mod|Gemfile|DESCRIPTION|Project\.toml)$/;

/** Python packages that are imported under another name. */
const INSTALLED_AS = new Map(
  Object.entries({
    sklearn: 'scikit_learn',
    skimage: 'scikit_image',
    yaml: 'pyyaml',
    PIL: 'pillow',
    cv2: 'opencv_python',
    bs4: 'beautifulsoup4',
    dateutil: 'python_dateutil',
    dotenv: 'python_dotenv',
  }),
);

function findCaptures(output: string, reports: RegExp[]): string[] {
  const matches = reports.flatMap((report) => [...output.matchAll(report)]);
  return [...new Set(matches.flatMap((match) => match.slice(1).filter(Boolean)))];
}

export const readSmallFile = (content: Content): Buffer | undefined =>
  content.size < MAX_TEXT_BYTES ? content.read() : undefined;

export function readSmallText({ entries }: Folder, name: string): string | undefined {
  const entry = entries.get(name);
  return entry?.kind === 'file' ? readSmallFile(entry.content)?.toString() : undefined;
}

const wholeWordPattern = (name: string): RegExp => new RegExp(`(?<![\\w./-])${escapeRegExp(name)}(?![\\w/-]|\\.\\w)`);

/** Whether a text, or a file in a folder, names the program. For `python -m tool` that is the tool. */
export function isNamedIn(program: string, sources: (string | Folder)[]): boolean {
  const word = wholeWordPattern(program.replace(/.* -m /, ''));
  return sources.some((source) =>
    typeof source === 'string'
      ? word.test(source)
      : [...source.entries.keys()].some((name) => word.test(readSmallText(source, name) ?? '')),
  );
}

export const isCommonProgram = (program: string): boolean =>
  COMMON_PROGRAM.test(baseName(program)) || program.includes(' -m ');

/**
 * The programs that were not found. `onMachine` are names and absolute paths, which can be looked up in the sandbox.
 * `installed` are paths into a dependency folder. If a script exists, what is missing is its interpreter.
 */
export function parseMissingPrograms({ output, files, places }: CommandRun): {
  onMachine: string[];
  installed: string[];
} {
  const onMachine = [...output.matchAll(PYTHON_TOOL)].map(([, python, tool]) => `${python} -m ${tool}`);
  const installed: string[] = [];
  const isDependency = (name: string): boolean =>
    /(^|\/)\.?v?env\/bin\//.test(name) ||
    name.split('/').some(isLeftOutName) ||
    files.leftOut.some((folder) => name.startsWith(`${folder}/`));
  for (const name of findCaptures(output, PROGRAM_REPORTS)) {
    const file = path.resolve(places.cwd, name);
    const inside = path.relative(places.cwd, file);
    const script = name.includes('/') ? readSmallText(files, inside) : undefined;
    if (script !== undefined) onMachine.push(...(/^#! ?(\S+)/.exec(script)?.slice(1) ?? []));
    else if (BARE_PROGRAM_NAME.test(name)) onMachine.push(name);
    else if (isWithin(places.cwd, file)) installed.push(...[inside].filter(isDependency));
    else if (path.isAbsolute(name) && !/\/cutpoint-/.test(name) && /\/s?bin\/[^/]+$/.test(name)) onMachine.push(name);
  }
  return { onMachine: [...new Set(onMachine)], installed };
}

export function parseMissingLibraries({ output, files }: CommandRun): string[] {
  const modules = findCaptures(output, [/\bpython[\d.]*: No module named (\w+)$/gm]);
  const started = modules.filter((name) => isDeclaredDependency(files, name));
  const plugins = PYTEST_PLUGINS.flatMap(([name, report]) => (report.test(output) ? name : []));
  const network = DOWNLOAD.test(output) ? [NETWORK_DEPENDENCY] : [];
  return [...findCaptures(output, LIBRARY_REPORTS), ...started, ...plugins, ...network];
}

/** `numpy` of `numpy.linalg`, and `@scope/name` of `@scope/name/part`. */
const packageName = (library: string): string => /^(@[^/]*\/[^/]+|[^./]+)/.exec(library)?.[0] ?? library;

/** Whether the folder has a module or a header of that name, which then is the project's own and not installed. */
export function hasModule({ entries }: Folder, library: string): boolean {
  const name = escapeRegExp(packageName(library));
  const own = new RegExp(`(^|/)${name}(/.*)?\\.(py|pyx|[cm]?[jt]sx?|h|hpp|rb|pm|jl|sty|cls)$`);
  return [...entries.keys()].some((file) => own.test(file));
}

/** Whether the instruction speaks of it as a file or module of the project. */
export function asksForModule(instruction: string, library: string): boolean {
  const name = escapeRegExp(packageName(library));
  const asFile = `\\b${name}(\\.(py|h|hpp|rb)\\b|/(?!\\w)|/\\w+\\.py)`;
  const asWork = `\\b(add|create|implement|write) (an?|the) (new )?((module|package) (named |called )?\`?${name}\\b|\`?${name}\`? (module|package))`;
  return new RegExp(`${asFile}|${asWork}`, 'i').test(instruction);
}

/** Whether the folder lists it as a dependency, which then only has to be installed. */
export function isDeclaredDependency(folder: Folder, need: string): boolean {
  const imported = packageName(need.replace(/.* -m /, ''));
  const name = escapeRegExp(INSTALLED_AS.get(imported) ?? imported).replaceAll('_', '[_-]');
  const inJson = `ependencies"\\s*:\\s*\\{[^}]*"${name}"\\s*:`;
  const inOthers = `(?<![\\w-]|name ?= ?["'])${name}(?![\\w-])`;
  return [...folder.entries.keys()].some((file) => {
    const listing = baseName(file) === 'package.json' ? inJson : MANIFEST.test(file) && inOthers;
    return listing && new RegExp(listing, 'i').test(readSmallText(folder, file) ?? '');
  });
}
