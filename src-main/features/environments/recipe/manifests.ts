// Reads a project's manifests, which may be missing or broken, and finds its test files.
import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { baseName, foldersAbove, parentPath } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import { readSmallText } from '../../grading/execution/dependencies';

export type Table = Record<string, unknown>;
export type Language = 'js' | 'python' | 'go' | 'rust';

const NOT_OWN = /(^|\/)(node_modules|vendor|third_party|testdata|_*fixtures?_*|templates?|\.[^/]+)\//;
const TEST_FILES: [Language, RegExp][] = [
  ['go', /_test\.go$/],
  ['python', /(^|\/)(test[_-][^/]*|tests?|[^/]*_test)\.py$/],
  ['js', /([._-](test|spec)|(^|\/)(test([_-][^/]*)?|__tests__\/.*))\.[cm]?[jt]sx?$/],
  ['js', /(^|\/)(tests?|spec)\/(?!.*(helper|util|setup|support|mock|config|common))[^/]*(?<!\.d)\.[cm]?[jt]sx?$/],
  ['rust', /(^|\/)tests\/[^/]+(\/main)?\.rs$/],
];

/** `folder` is '' for the root. */
export const joinPath = (folder: string, name: string): string => posix.join(folder, name).replace(/^\.\/?$|\/$/, '');

export const relativePath = (folder: string, name: string): string => posix.relative(`/${folder}`, `/${name}`) || '.';

export const readText = (files: Folder, name: string): string => readSmallText(files, name) ?? '';

export const asTable = (value: unknown): Table => (typeof value === 'object' && value !== null ? (value as Table) : {});

export const pick = (value: unknown, ...keys: string[]): unknown => keys.reduce((at, key) => asTable(at)[key], value);

export function pickText(value: unknown, ...keys: string[]): string | undefined {
  const found = pick(value, ...keys);
  return typeof found === 'string' ? found : undefined;
}

/** A JSON or TOML file. One that cannot be read is empty: the project's own tools will say what is wrong with it. */
export function readManifest(files: Folder, folder: string, name: string): Table {
  const text = readText(files, joinPath(folder, name)).replace(/^\uFEFF/, '');
  try {
    return asTable(name.endsWith('.json') ? JSON.parse(text) : parseToml(text));
  } catch {
    return {};
  }
}

export function readScripts(files: Folder, folder: string): Map<string, string> {
  const scripts = Object.entries(asTable(readManifest(files, folder, 'package.json').scripts));
  return new Map(scripts.flatMap(([name, text]) => (typeof text === 'string' ? [[name, text] as const] : [])));
}

export const hasFile = (files: Folder, folder: string, name: string): boolean =>
  files.entries.has(joinPath(folder, name));

/** The nearest folder above `file` that holds one of the `names`. */
export const findFolderAbove = (files: Folder, file: string, ...names: string[]): string | undefined =>
  foldersAbove(file).find((folder) => names.some((name) => hasFile(files, folder, name)));

/** The project's own folders that hold one of the `names`, outermost first. */
export function listFoldersWith(files: Folder, ...names: string[]): string[] {
  const found = [...files.entries.keys()].filter((file) => names.includes(baseName(file)) && !NOT_OWN.test(file));
  return [...new Set(found.map(parentPath))].sort();
}

export const findTestLanguage = (file: string): Language | undefined =>
  NOT_OWN.test(file) ? undefined : TEST_FILES.find(([, pattern]) => pattern.test(file))?.[0];

export const listTestFiles = (files: Folder, language: Language): string[] =>
  [...files.entries.keys()].filter((file) => findTestLanguage(file) === language).sort();
