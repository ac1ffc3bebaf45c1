// Runs a check's command as CI systems do: in Bash, stopping at the first failure, also inside a pipeline.
import { parse } from 'unbash';
import { shellQuote } from '../../../platform/sandbox/process';
import { findProgram } from '../../../platform/sandbox/toolchains';

export interface BashNode {
  type?: string;
  pos: number;
  end: number;
  name?: { value?: string; text?: string };
  prefixes?: BashNode[];
  commands?: BashNode[];
  command?: BashNode;
  background?: boolean;
}

/** `head` and `grep -q` stop reading early, and the SIGPIPE that their writer then gets is not a failure. */
const IGNORE_SIGPIPE = `trap '[ $? != 141 ] || exit 0' EXIT`;
/** Python and Node catch that signal, and fail with these words instead. */
export const BROKEN_PIPE = /\bBrokenPipeError\b|\bwrite EPIPE\b|write error: Broken pipe/;

export const findBash = (): string => findProgram('bash') ?? '/bin/bash';

export function parseBashNodes(command: string): BashNode[] {
  const nodes: BashNode[] = [];
  // The tree's parts are lazy, and only its JSON form shows them all.
  JSON.stringify(parse(command), (_, node: BashNode | null) => {
    if (node?.type) nodes.push(node);
    return node;
  });
  return nodes;
}

const isNegation = (node?: BashNode): boolean => node?.prefixes?.some(({ type }) => type === 'Negation') ?? false;

/** Whether it uses `!`, so that a failure inside it can make it pass. */
export const hasNegation = (command: string): boolean => parseBashNodes(command).some(isNegation);

/** Fixes two flaws of `-e -o pipefail`: a line that opens with `!` never stops a script, and a closed pipe does. */
function fixErrorHandling(command: string): string {
  const nodes = parseBashNodes(command);
  const insertions: [at: number, text: string][] = [];
  // Inside backticks, the parser's offsets can refer to the unescaped text, so such a command is not rewritten.
  if (!/`[^]*\\[^]*`/.test(command)) {
    const writers = nodes.flatMap(({ type, commands = [] }) => (type === 'Pipeline' ? commands.slice(0, -1) : []));
    for (const { pos, end } of writers) insertions.push([pos, `{ ${IGNORE_SIGPIPE}; `], [end, '; }']);
  }
  for (const { command: line, background } of nodes[0]?.commands ?? []) {
    if (line && isNegation(line) && !background) insertions.push([line.end, ' || case $- in *e*) exit 1; esac']);
  }
  const [last] = nodes[0]?.commands?.slice(-1) ?? [];
  return insertions
    .filter(([at, text]) => at !== last?.command?.end || !text.startsWith(' ||'))
    .sort(([a], [b]) => b - a)
    .reduce((script, [at, text]) => script.slice(0, at) + text + script.slice(at), command);
}

/** A line for `sh` that hands `script` to Bash. */
export function toBashCommand(script: string, options = ''): string {
  return `exec ${shellQuote(findBash())} --noprofile --norc ${options} -c -- ${shellQuote(script)} bash`;
}

export function toStrictBashCommand(command: string, pipefail: boolean): string {
  return toBashCommand(fixErrorHandling(command), pipefail ? '-e -o pipefail' : '-e');
}
