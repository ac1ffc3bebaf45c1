// Recognises what configures a test runner or hooks into it: whole files, and sections of files such as package.json.
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { baseName, parentPath } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import { readSmallText } from '../execution/dependencies';

const SETTINGS = new RegExp(
  `(^|/)(${[
    String.raw`conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(site|user)customize\.py`,
    String.raw`(jest|vitest|babel)\.(config|workspace|projects|setup)\.[\w.]+|\.(mocharc|babelrc|swcrc)(\.\w+)?`,
    String.raw`bunfig\.toml|node\.config\.json|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|__mocks__/.*`,
    String.raw`\.cargo/config(\.toml)?|rust-toolchain(\.toml)?`,
  ].join('|')})$`,
);
/** `python -m` finds these in the current folder before the installed ones. */
const SHADOWS = /^(?:(.*?)\/)??(?:unittest|_?pytest|pluggy|iniconfig)(?:\.pyc?|\.[\w.-]*so|\/__(?:init|main)__\.pyc?)$/;

/** Whether the file at `path` in this folder has no job but to configure a runner, hook into it or stand in for it. */
export function isRunnerFile(path: string, folder: Folder): boolean {
  const shadow = SHADOWS.exec(path);
  if (shadow) return shadow[1] === undefined || !folder.entries.has(`${shadow[1]}/__init__.py`);
  if (baseName(path) === 'entry_points.txt' && /-info$/.test(parentPath(path)))
    return readSmallText(folder, path)?.includes('[pytest11]') ?? false;
  return SETTINGS.test(path);
}

type Table = Record<string, unknown>;
/** Gives the delivery's text with the runner's parts as the task has them. */
type Merge = (delivered: string, own: string | undefined) => string;

const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;

function copyKey(from: unknown, to: Table, [key = '', ...rest]: string[]): void {
  const value = isTable(from) ? from[key] : undefined;
  if (rest.length === 0) {
    if (value === undefined) delete to[key];
    else to[key] = value;
  } else if (isTable(to[key])) copyKey(value, to[key], rest);
  else if (isTable(value)) {
    const inner = {};
    copyKey(value, inner, rest);
    if (Object.keys(inner).length > 0) to[key] = inner;
  }
}

function byKeys(read: (text: string) => unknown, write: (data: Table) => string, keys: string[]): Merge {
  return (delivered, own) => {
    try {
      const data = read(delivered) as Table;
      const source = own === undefined ? {} : read(own);
      // A package that is new keeps its scripts, which nothing of the task's calls.
      for (const key of keys) if (own !== undefined || key !== 'scripts') copyKey(source, data, key.split('.'));
      return isDeepStrictEqual(data, read(delivered)) ? delivered : write(data);
    } catch {
      return own ?? delivered;
    }
  };
}

function byParts(find: (text: string) => string[]): Merge {
  return (delivered, own = '') => {
    const found = find(delivered);
    const wanted = find(own);
    if (isDeepStrictEqual(found, wanted)) return delivered;
    return [found.reduce((text, part) => text.replace(part, ''), delivered), ...wanted].join('\n');
  };
}

const RUST_TOKEN = /\/\/.*|\/\*[^]*?\*\/|r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\])'|[{}]/g;

/** Rust keeps unit tests in the file that they test. */
export function findRustTestModules(text: string): string[] {
  const openings = text.matchAll(/^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod \w+\s*[{;]/gm);
  return Array.from(openings, ({ 0: opening, index }) => {
    if (opening.endsWith(';')) return opening;
    const rest = text.slice(index);
    let depth = 0;
    for (const { 0: token, index: at } of rest.matchAll(RUST_TOKEN)) {
      if (token === '{') depth++;
      if (token === '}' && --depth === 0) return rest.slice(0, at + 1);
    }
    return rest;
  });
}

const readJson = (text: string): unknown => JSON.parse(text.replace(/^\uFEFF/, ''));

const MERGES = new Map<string, Merge>([
  ['package.json', byKeys(readJson, (data) => JSON.stringify(data, null, 2), ['scripts', 'jest', 'mocha', 'babel'])],
  ['pyproject.toml', byKeys(parse, stringify, ['tool.pytest', 'tool.tox', 'project.entry-points.pytest11'])],
  [
    'Cargo.toml',
    byKeys(parse, stringify, ['test', 'package.autotests', 'lib.test', 'lib.doctest', 'lib.harness', 'profile.test']),
  ],
  ['setup.cfg', byParts((text) => text.match(/^\[tool:pytest\].*(\r?\n(?!\[).*)*/gm) ?? [])],
]);

/** For a file of which only a part is the runner's or the tests'. */
export function findSettingsMerge(path: string): Merge | undefined {
  return path.endsWith('.rs') ? byParts(findRustTestModules) : MERGES.get(baseName(path));
}
