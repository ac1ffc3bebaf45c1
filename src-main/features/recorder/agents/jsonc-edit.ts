// Edits JSONC as text, so that the rest of a user's file keeps every byte: layout, comments, BOM and line endings.
// The edits of `jsonc-parser` reformat the lines around them, so uninstalling could not undo them exactly.
import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser';
import { LIMITS } from '../../../lib/limits';

export interface JsoncNode {
  kind: 'object' | 'array' | 'scalar';
  /** The offset of its key, or of its value if it has no key. */
  from: number;
  start: number;
  end: number;
  key?: string;
  value?: unknown;
  /** The offset of the comma after it. */
  comma?: number;
  children: JsoncNode[];
  parent?: JsoncNode;
}

export interface JsoncDocument {
  /** Undefined if the text holds no value. */
  root?: JsoncNode;
  /** Where each comment starts and ends. */
  comments: [number, number][];
  trailingCommas: boolean;
}

const EXPECTED: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  ColonExpected: 'a colon',
  CloseBraceExpected: 'a comma or }',
  CloseBracketExpected: 'a comma or ]',
  EndOfFileExpected: 'the end of the file',
};

/** Parses JSONC into a tree with offsets. Throws a SyntaxError that names the line. */
export function parseJsonc(text: string): JsoncDocument {
  const parsed: JsoncDocument = { comments: [], trailingCommas: false };
  let parent: JsoncNode | undefined;
  let property: Pick<JsoncNode, 'key' | 'from'> | undefined;
  const fail = (expected: string, line: number): never => {
    throw new SyntaxError(`${expected} was expected on line ${line + 1}`);
  };
  const add = (kind: JsoncNode['kind'], start: number, length: number, value?: unknown): JsoncNode => {
    const node: JsoncNode = { kind, from: start, start, end: start + length, value, children: [], parent, ...property };
    property = undefined;
    parent?.children.push(node);
    parsed.root ??= node;
    return node;
  };
  const open =
    (kind: JsoncNode['kind']): JSONVisitor['onObjectBegin'] =>
    (start, length, line, _, path) => {
      if (path().length > LIMITS.nesting) fail(`nesting of at most ${LIMITS.nesting} levels`, line);
      parent = add(kind, start, length);
    };
  const close = (offset: number): void => {
    if (!parent) return;
    parent.end = offset + 1;
    parsed.trailingCommas ||= parent.children.at(-1)?.comma !== undefined;
    parent = parent.parent;
  };
  const visitor: JSONVisitor = {
    onObjectBegin: open('object'),
    onArrayBegin: open('array'),
    onObjectEnd: close,
    onArrayEnd: close,
    onObjectProperty: (key, from) => (property = { key, from }),
    onLiteralValue: (value, start, length) => add('scalar', start, length, value),
    onComment: (start, length) => parsed.comments.push([start, start + length]),
    onSeparator(separator, offset) {
      const last = parent?.children.at(-1);
      if (separator === ',' && last) last.comma = offset;
    },
    onError(code, _offset, _length, line) {
      const name = printParseErrorCode(code);
      const inObject = parent?.kind === 'object';
      if (name === 'CommaExpected') fail(`a comma or ${inObject ? '}' : ']'}`, line);
      fail(EXPECTED[name] ?? (inObject && !property ? 'a name in double quotes' : 'a value'), line);
    },
  };
  // A space in place of the BOM keeps every offset.
  visit(text.replace(/^\ufeff/, ' '), visitor, { allowTrailingComma: true, allowEmptyContent: true });
  return parsed;
}

/** Of two members with one name the last counts, as in `JSON.parse`. */
export function findJsonMember(node: JsoncNode | undefined, key: string): JsoncNode | undefined {
  return node?.children.findLast((child) => child.key === key);
}

export const detectLineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

const splice = (text: string, from: number, to: number, inserted = ''): string =>
  text.slice(0, from) + inserted + text.slice(to);

/** The offset just after the last value, comma, bracket or comment before `at`. */
function endBefore(text: string, at: number, { comments }: JsoncDocument): number {
  const comment = comments.findLast(([start]) => start < at);
  return Math.max(text.slice(0, at).trimEnd().length, comment?.[1] ?? 0);
}

function indentAt(text: string, at: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', at) + 1, at))?.[0] ?? '';
}

/** Appends a member. It only inserts text, and `removeJsonMember` removes exactly that text. */
export function addJsonMember(text: string, container: JsoncNode, key: string | undefined, value: unknown): string {
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const last = container.children.at(-1);
  const at = endBefore(text, container.end - 1, parseJsonc(text));
  const ownLine = /[\r\n]/.test(text.slice(at, container.end));
  const indent = indentAt(text, container.start) + (ownLine ? step : '');
  const newLine = detectLineEnding(text) + indent;
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const member = name + JSON.stringify(value, null, step).replaceAll('\n', newLine);
  const space = last ? ' ' : '';
  const added = splice(text, at, at, (ownLine ? newLine : space) + member + (last?.comma ? ',' : ''));
  return last && !last.comma ? splice(added, last.end, last.end, ',') : added;
}

export function removeJsonMember(text: string, node: JsoncNode): string {
  const parsed = parseJsonc(text);
  const siblings = node.parent?.children ?? [];
  const comma = node.comma ?? siblings[siblings.indexOf(node) - 1]?.comma;
  let from = endBefore(text, node.from, parsed);
  const rest = (node.comma === undefined ? text : splice(text, node.comma, node.comma + 1)).slice(node.end);
  // The line break that ends a comment has to stay, unless another follows.
  const afterComment = parsed.comments.some(([start, end]) => end === from && text.startsWith('//', start));
  if (afterComment && !/^[\r\n]/.test(rest)) from = node.from;
  const shorter = text.slice(0, from) + rest;
  return comma !== undefined && comma < from ? splice(shorter, comma, comma + 1) : shorter;
}

export function replaceJsonValue(text: string, node: JsoncNode, value: string): string {
  return splice(text, node.start, node.end, JSON.stringify(value));
}
