// Tells the person's messages from those that Copilot sends in their name, and reads what is attached to them.
import { fields, type JsonFields, number, objects, string } from '../../files/json';
import { toImages } from '../../reading/images';
import type { Request, RequestContext } from '../../shared/session';

export const MACHINE_SOURCE = /^(agent|skill|system|schedule|autopilot|hook|instruction|mcp)\b/;

/** The sub-agent that an event belongs to. */
export const findAgent = (row: JsonFields): string | undefined =>
  string(row.agentId ?? fields(row.data).parentToolCallId);

export function isFromPerson(row: JsonFields): boolean {
  const { source, isAutopilotContinuation } = fields(row.data);
  return findAgent(row) === undefined && isAutopilotContinuation !== true && (source ?? 'user') === 'user';
}

function toContext({ type, text, path, filePath, selection }: JsonFields): RequestContext[] {
  if (type === 'file' && typeof path === 'string') return [{ kind: 'open-file', text: '', path }];
  if (type !== 'selection') return [];
  const { start, end } = fields(selection);
  const [first, last] = [start, end].map((position) => number(fields(position).line));
  const lines: RequestContext['lines'] = first === undefined || last === undefined ? undefined : [first + 1, last + 1];
  return [{ kind: 'selection', text: string(text) ?? '', path: string(filePath), lines }];
}

export function parseAttachments(given: unknown): Pick<Request, 'context' | 'images' | 'missingImages'> {
  const attachments = objects(given);
  const isImage = ({ mimeType, path }: JsonFields): boolean =>
    /^image\//.test(string(mimeType) ?? '') || /\.(png|jpe?g|gif|webp)$/i.test(string(path) ?? '');
  const pictures = attachments.filter(isImage);
  const images = pictures.flatMap(({ mimeType, data }) => toImages(mimeType, data));
  const context = attachments.filter((attachment) => !isImage(attachment)).flatMap(toContext);
  return { images, missingImages: pictures.length - images.length, ...(context.length > 0 && { context }) };
}
