// Reads JSON, YAML and TOML, and finds the values at a dotted address.
import { parse as parseToml, TomlDate } from 'smol-toml';
import { type Document, isScalar, parseAllDocuments } from 'yaml';
import { listSome } from '../../lib/words';

export interface DataFormat {
  name: string;
  /** The data, once for each dialect that the file may be written in. Throws if it is not valid. */
  read(text: string): unknown[];
}

/** What stands at an address: several values if the address can be read in several ways. */
export interface AddressLookup<Value> {
  values: Value[];
  /** Where the search ended, for when there are none. */
  hint: string;
}

const NOT_A_NUMBER = '\0NaN';

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;
const COMMENT = new RegExp(`${STRING}|//.*|/\\*[^]*?\\*/`, 'g');
const LOOSE_TOKEN = new RegExp(`${STRING}|\\b(?:NaN|Infinity)\\b|(?<![[{,]\\s*),(?=\\s*[\\]}])`, 'g');
const STRICT_FORMS = new Map([
  ['NaN', JSON.stringify(NOT_A_NUMBER)],
  ['Infinity', '1e999'],
  [',', ' '],
]);

/** Settings such as `tsconfig.json` have comments and closing commas, and Python's `json` writes NaN and Infinity. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const strict = text
      .replace(COMMENT, (token) => (token.startsWith('"') ? token : token.replace(/./g, ' ')))
      .replace(LOOSE_TOKEN, (token) => STRICT_FORMS.get(token) ?? token);
    return JSON.parse(strict, (_, value: unknown) => (value === NOT_A_NUMBER ? NaN : value));
  }
}

function parseYaml(text: string, version: '1.1' | '1.2'): unknown {
  const documents = parseAllDocuments(text, { version, merge: true, uniqueKeys: false, logLevel: 'silent' });
  // A `---` with nothing after it opens a document that nobody meant.
  const isBlank = ({ contents, errors }: Document): boolean =>
    errors.length === 0 && isScalar(contents) && contents.value === null && !contents.source;
  const data = documents
    .filter((document) => !isBlank(document))
    .map((document) => {
      const [error] = document.errors;
      // The parser's own limit says nothing about the file.
      if (error) throw error.code === 'RESOURCE_EXHAUSTION' ? new RangeError('The file nests too deeply.') : error;
      return document.toJS({ maxAliasCount: 10_000 }) as unknown;
    });
  return data.length > 1 ? data : data[0];
}

const json: DataFormat = { name: 'JSON', read: (text) => [parseJson(text)] };
const jsonLines: DataFormat = {
  name: 'JSON Lines',
  read: (text) => [text.split('\n').flatMap((line) => (line.trim() === '' ? [] : [parseJson(line)]))],
};
/** PyYAML reads version 1.1, where `yes` is true and `1_000` is a number. */
const yaml: DataFormat = { name: 'YAML', read: (text) => [parseYaml(text, '1.2'), parseYaml(text, '1.1')] };
const toml: DataFormat = { name: 'TOML', read: (text) => [parseToml(text, { integersAsBigInt: 'asNeeded' })] };

export const DATA_FORMATS = new Map([
  ['.json', json],
  ['.jsonc', json],
  ['.ipynb', json],
  ['.ndjson', jsonLines],
  ['.jsonl', jsonLines],
  ['.yaml', yaml],
  ['.yml', yaml],
  ['.toml', toml],
]);

/** For a file whose name does not tell. YAML comes last, since nearly any text is valid YAML. */
export function parseUnknownFormat(text: string): unknown[] | undefined {
  for (const format of [json, toml, yaml]) {
    try {
      const parsed = format.read(text);
      if (isContainer(parsed[0])) return parsed;
    } catch {
      continue;
    }
  }
  return undefined;
}

export function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !(value instanceof Date);
}

/** A value in the terms that a rubric can state. */
export function toPlainValue(value: unknown): unknown {
  if (value instanceof TomlDate || value instanceof Date) return value.toISOString();
  return typeof value === 'bigint' ? Number(value) : value;
}

export const isIndex = (text: string): boolean => /^-?\d+$/.test(text);

/** `runs[0].loss` is `runs.0.loss`. */
export const toDottedAddress = (at: string): string => at.replace(/\[(-?\d+)\]/g, '.$1').replace(/^\./, '');

function describeNode(node: unknown): string {
  if (Array.isArray(node)) return `is a list of ${node.length}`;
  return isContainer(node) ? `has ${listSome(Object.keys(node)) || 'no keys'}` : 'holds no keys';
}

/** Finds the values at a dotted address. A key may itself contain dots, so there can be several. */
export function lookUpAddress(data: unknown, at: string): AddressLookup<unknown> {
  const values: unknown[] = [];
  let deepest = { reached: [] as string[], node: data };
  const descend = (node: unknown, reached: string[], rest: string[]): void => {
    if (rest.length === 0) return void values.push(node);
    if (reached.length > deepest.reached.length) deepest = { reached, node };
    if (!isContainer(node)) return;
    for (let length = 1; length <= rest.length; length++) {
      const key = rest.slice(0, length).join('.');
      const own = Array.isArray(node) ? isIndex(key) && node.at(Number(key)) !== undefined : Object.hasOwn(node, key);
      if (own) descend(Array.isArray(node) ? node.at(Number(key)) : node[key], [...reached, key], rest.slice(length));
    }
  };
  for (const address of new Set([at, toDottedAddress(at)])) descend(data, [], address.split('.'));

  return { values, hint: `${deepest.reached.join('.') || 'The top level'} ${describeNode(deepest.node)}.` };
}
