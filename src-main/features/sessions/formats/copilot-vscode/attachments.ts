// What VS Code attached to a request: selections, files and images.
import { contentText, fields, type JsonFields, number, objects, string } from '../../files/json';
import type { Request, RequestContext } from '../../shared/session';
import { parseUri } from './root';

/** The chat has only the range of a selection. Its text is in the prompt that was made from the request. */
function findExcerpt(prompt: string, [first, last]: [number, number], name: string): string {
  const start = prompt.indexOf(`<attachment id="${name}"`);
  const attachment = start < 0 ? '' : prompt.slice(start, prompt.indexOf('</attachment>', start));
  const excerpt = new RegExp(`lines ${first} to ${last}:\\n(\`{3,})[^\\n]*\\n([^]*)\\n\\1\\s*$`);
  return excerpt.exec(attachment)?.[2] ?? '';
}

function toContext({ kind, id, name, value }: JsonFields, prompt: string): RequestContext[] {
  const path = parseUri(fields(value).uri ?? fields(value));
  if (path === undefined || (kind !== undefined && kind !== 'file' && kind !== 'implicit')) return [];
  const range = fields(fields(value).range);
  const first = number(range.startLineNumber);
  const last = number(range.endLineNumber);
  // The viewport is only what happened to be on the screen.
  if (first === undefined || last === undefined || id === 'vscode.implicit.viewport')
    return [{ kind: 'open-file', text: '', path }];
  const lines: [number, number] = [first, last];
  return [{ kind: 'selection', text: findExcerpt(prompt, lines, string(name) ?? ''), path, lines }];
}

export function parseVariables({ variableData, result }: JsonFields): Pick<Request, 'context' | 'missingImages'> {
  const variables = objects(fields(variableData).variables);
  const prompt = contentText(fields(fields(result).metadata).renderedUserMessage);
  const context = variables.flatMap((variable) => toContext(variable, prompt));
  const missingImages = variables.filter(({ kind }) => kind === 'image').length;
  return { missingImages, ...(context.length > 0 && { context }) };
}
