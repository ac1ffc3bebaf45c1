// The messages in a record, and what a user message holds besides the person's words.
import { fields, type JsonFields, objects, parseFields, string, strings } from '../../files/json';
import { toImages } from '../../reading/images';
import type { RequestContext, RequestImage } from '../../shared/session';

const USER_COMMAND =
  /^I ran the following shell command:\n```sh\n([^]*?)\n```\n\nThis produced the following result:\n```\n([^]*?)\n?```\s*$/;
const INJECTED =
  /^\s*(<(session_context|hook_context|state_snapshot|scratchpad)>|This is the Gemini CLI\. We are setting up|System: (Please continue|Potential loop)|Here is (the user's editor context|a summary of changes in the user's editor))/;
const FILES_START = '--- Content from referenced files ---';

export interface GeminiUserMessage {
  /** Empty if the person asked nothing. */
  text: string;
  images: RequestImage[];
  /** The summary that replaces earlier messages. */
  summary?: string;
  commands: { text: string; output: string }[];
  /** Files named with `@`. */
  files: { path: string; text: string }[];
}

export const isGeminiHeader = (row: JsonFields): boolean => typeof row.sessionId === 'string' && 'projectHash' in row;

/** A line is one message. A whole document, and a `$set` line, hold a list of them. */
export function listGeminiMessages(row: JsonFields): JsonFields[] {
  if (typeof row.type === 'string' && 'id' in row) return [row];
  return objects(row.messages ?? fields(row.$set).messages);
}

export function toGeminiParts(content: unknown): JsonFields[] {
  return (Array.isArray(content) ? content : [content]).map((part) =>
    typeof part === 'string' ? { text: part } : fields(part),
  );
}

const partTexts = (content: unknown): string[] => strings(toGeminiParts(content).map((part) => part.text));

function parseReferencedFiles(texts: string[]): GeminiUserMessage['files'] {
  return texts.flatMap((heading, index) => {
    const path = /^\nContent from @(.+):\n$/.exec(heading)?.[1];
    const text = texts[index + 1];
    return path === undefined || text === undefined || /^\s*(\[WARNING|IMPORTANT:|--- |Content from @)/.test(text)
      ? []
      : { path, text };
  });
}

/** What an editor reported ahead of a request: all of its state at first, and later only what changed. */
export function parseEditorContext({ content }: JsonFields): RequestContext[] {
  return partTexts(content).flatMap((report): RequestContext[] => {
    const state = parseFields(/^\s*Here is [^\n]*user's editor[^\n]*\n```json\n([^]*)\n```/.exec(report)?.[1]);
    const changes = fields(state.changes);
    const file = fields(state.activeFile ?? changes.selectionChanged ?? changes.activeFileChanged);
    const path = string(file.path);
    const text = string(file.selectedText) ?? '';
    return path === undefined ? [] : [{ kind: text === '' ? 'open-file' : 'selection', text, path }];
  });
}

export function parseUserMessage({ content, displayContent }: JsonFields): GeminiUserMessage {
  const parts = toGeminiParts(content);
  if (parts.some((part) => part.functionResponse)) return { text: '', images: [], commands: [], files: [] };
  const texts = partTexts(content);
  const shown = partTexts(displayContent);
  const typed = (shown.length > 0 ? shown : texts).filter((text) => !INJECTED.test(text) && !USER_COMMAND.test(text));
  return {
    text: typed.join('').split(`\n${FILES_START}`)[0] ?? '',
    images: parts.flatMap(({ inlineData }) => toImages(fields(inlineData).mimeType, fields(inlineData).data)),
    summary: texts.find((text) => /^\s*(<scratchpad>[^]*)?<state_snapshot>/.test(text)),
    commands: texts.flatMap((part) => {
      const [, text, output = ''] = USER_COMMAND.exec(part) ?? [];
      return text === undefined ? [] : { text, output };
    }),
    files: parseReferencedFiles(texts),
  };
}

/** What a tool returned to the LLM. */
export function toolResponseText(call: JsonFields): string {
  const parts = toGeminiParts(call.result);
  const response = fields(fields(parts.find((part) => part.functionResponse)?.functionResponse).response);
  return string(response.output) ?? string(response.error) ?? partTexts(call.result).join('\n');
}
