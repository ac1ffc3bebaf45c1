// Takes the agent's answer to one request apart into replies and tool calls.
import { baseName } from '../../../../lib/paths';
import { fields, type JsonFields, list, objects, parseFields, string } from '../../files/json';
import type { LoggedCall } from '../../tools/tool-calls';
import { parseUri } from './root';

const MAX_RESULT_DEPTH = 50;

export type ResponseStep = string | Pick<LoggedCall, 'key' | 'name' | 'input' | 'output' | 'status'>;

/** A result is text, or a tree of the elements from which the prompt was made. */
function flattenResult(part: unknown, depth = 0): string {
  if (typeof part === 'string') return part;
  const { content, value, node, children, text } = fields(part);
  const parts = depth < MAX_RESULT_DEPTH ? [...list(content ?? children), value ?? node ?? text].filter(Boolean) : [];
  return parts.map((inner) => flattenResult(inner, depth + 1)).join('');
}

function parseRounds({ toolCallRounds, toolCallResults }: JsonFields): ResponseStep[] {
  return objects(toolCallRounds).flatMap(({ response, toolCalls }) => [
    string(response) ?? '',
    ...objects(toolCalls).map(({ id, name, arguments: input }): ResponseStep => {
      const key = string(id) ?? 'call';
      const result = fields(toolCallResults)[key];
      const call = { key, name: string(name) ?? '', input: parseFields(input), output: flattenResult(result) };
      return { ...call, status: result ? 'done' : 'unfinished' };
    }),
  ]);
}

function parseShownText(part: JsonFields): string {
  const { kind, value, content, inlineReference, name } = part;
  if (kind === undefined || kind === 'markdownContent') return string(value ?? fields(content).value) ?? '';
  if (kind !== 'inlineReference') return '';
  const target = fields(inlineReference);
  return `\`${string(name ?? target.name) ?? baseName(parseUri(target.uri ?? target) ?? '')}\``;
}

/** What the chat shows has no arguments of calls, so it is used only where the rounds are missing. */
export function parseResponse({ result, response }: JsonFields): ResponseStep[] {
  const rounds = parseRounds(fields(fields(result).metadata));
  return rounds.length > 0 ? rounds : [objects(response).map(parseShownText).join('')];
}

/** The files that the chat shows as edited. */
export function listEditedFiles({ response }: JsonFields): string[] {
  const edits = objects(response).filter(({ kind }) => kind === 'textEditGroup' || kind === 'notebookEditGroup');
  return [...new Set(edits.flatMap(({ uri }) => parseUri(uri) ?? []))];
}

/** How many calls the chat shows, apart from those that one tool makes to another. */
export function countShownCalls({ response }: JsonFields): number {
  const calls = objects(response).filter(
    ({ kind, toolId }) => kind === 'toolInvocationSerialized' && !string(toolId)?.endsWith('_internal'),
  );
  return new Set(calls.map((call) => call.toolCallId ?? call)).size;
}
