// Parses hand-written YAML against a schema, and reports the line and field of each problem.
import { type Document, isMap, isNode, isScalar, LineCounter, type Node, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { errorMessage } from './errors';
import { isNestedTooDeep, LIMITS } from './limits';

/** Finding a key's line takes a search of its mapping, so further unknown keys get the mapping's own line. */
const MAX_LOCATED_KEYS = 100;

export interface YamlProblem {
  line: number;
  column: number;
  /** Keys and indexes from the top of the document. Empty for a syntax error. */
  path: (string | number)[];
  message: string;
}

export interface ParsedYaml<T> {
  /** Present if there are no problems. */
  value?: T;
  /** The data as written, valid or not. Absent if the YAML itself is broken. */
  raw?: unknown;
  problems: YamlProblem[];
}

export function describeYamlProblem({ line, path, message }: YamlProblem): string {
  const field = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
  return `line ${line}: ${field ? `${field.replace(/^\./, '')} ` : ''}${message}`;
}

export const wholeFileProblem = (message: string): YamlProblem => ({ line: 1, column: 1, path: [], message });

/** `prepare` may adjust the document before it is validated. */
export function parseYaml<T>(
  text: string,
  schema: z.ZodType<T>,
  prepare?: (document: Document) => void,
): ParsedYaml<T> {
  const lineCounter = new LineCounter();
  const problemAt = (offset: number, path: YamlProblem['path'], message: string): YamlProblem => {
    const { line, col } = lineCounter.linePos(offset);
    return { line: Math.max(1, line), column: Math.max(1, col), path, message };
  };
  const tooDeep = { problems: [wholeFileProblem(`nests deeper than the limit of ${LIMITS.nesting} levels`)] };

  let document: Document;
  let raw: unknown;
  try {
    document = parseWithoutStacks(text, lineCounter);
    const errors = [...document.errors, ...document.warnings];
    if (errors.some((error) => error.code === 'RESOURCE_EXHAUSTION')) return tooDeep;
    const noBreak = errors.length > 0 ? text.search(/(^ *-?|\w:)\u00a0/m) : -1;
    if (noBreak >= 0) return { problems: [problemAt(noBreak, [], 'has a no-break space. Type a plain space there')] };
    if (errors.length > 0) return { problems: errors.map((error) => problemAt(error.pos[0], [], error.message)) };
    const misread = [...findRepeatedKeys(document), ...findMisreadValues(document)];
    if (misread.length > 0) return { problems: misread.map(([offset, message]) => problemAt(offset, [], message)) };
    prepare?.(document);
    raw = document.toJS({ maxAliasCount: 10_000 });
  } catch (error) {
    return error instanceof RangeError ? tooDeep : { problems: [wholeFileProblem(errorMessage(error))] };
  }
  if (isNestedTooDeep(raw)) return tooDeep;

  const result = schema.safeParse(raw, { error: plainMessage });
  if (result.success) return { value: result.data, raw, problems: [] };
  const problems = result.error.issues.flatMap((issue) => {
    const path = issue.path as YamlProblem['path'];
    const paths = issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...path, key]) : [path];
    return paths.map((field, at) =>
      problemAt(findOffset(document, at < MAX_LOCATED_KEYS ? field : path), field, issue.message),
    );
  });
  return { raw, problems: problems.sort((a, b) => a.line - b.line) };
}

/** Each syntax error is an `Error`, and the stack traces for a megabyte of them take half a gigabyte. */
function parseWithoutStacks(text: string, lineCounter: LineCounter): Document {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return parseDocument(text, { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** The parser's own check for these takes quadratic time. */
function findRepeatedKeys(document: Document): [offset: number, message: string][] {
  const found: [number, string][] = [];
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) found.push([key.range?.[0] ?? 0, 'Map keys must be unique']);
        seen.add(key.value);
      }
    },
  });
  return found;
}

/** Finds values whose first character YAML took as syntax. `run: ! grep x` would lose its `!`, and so its meaning. */
function findMisreadValues(document: Document): [offset: number, message: string][] {
  const found: [number, string][] = [];
  const report = (node: Node, sign: string): void =>
    void found.push([node.range?.[0] ?? 0, `a value that starts with ${sign} has to be put in quotes`]);
  const anchors = new Set<string>();
  const unused = new Map<string, Node>();
  visit(document, {
    Alias(_, alias) {
      if (!anchors.has(alias.source)) report(alias, '*');
      unused.delete(alias.source);
    },
    Value(_, node) {
      if (node.tag === '!') report(node, '!');
      if (node.anchor) anchors.add(node.anchor);
      if (node.anchor && isScalar(node) && !/^[\w-]+$/.test(node.anchor)) unused.set(node.anchor, node);
    },
  });
  for (const node of unused.values()) report(node, '&');
  return found;
}

/** Where a field's key stands or, if it is missing, the nearest thing that holds it. */
function findOffset(document: Document, path: YamlProblem['path']): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : findOffset(document, path.slice(0, -1));
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  array: 'a list',
  object: 'a mapping of fields',
};

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') return 'is not a known field';
  if (issue.code === 'invalid_value') {
    return `${issue.input === undefined ? 'is missing: it ' : ''}must be one of ${issue.values.join(', ')}`;
  }
  if (issue.code === 'invalid_union' && Array.isArray(issue.options))
    return `must be one of ${issue.options.join(', ')}`;
  if (issue.code === 'invalid_union') return 'must be a value that JSON can hold';
  if (issue.code === 'too_small') return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`;
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}`;
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is missing' : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
}
