// A log's first record, and the person's words among what Droid adds to their messages.
import { resolveRecorded } from '../../../../lib/paths';
import { type JsonFields, objects, string, strings } from '../../files/json';
import { UNKNOWN_ROOT } from '../../format';
import type { SessionHeader } from '../../reading/builder';
import type { RequestContext } from '../../shared/session';

const ADDED_TEXT = /^<(system-reminder|system-notification)>[^]*?<\/\1>\s*/gm;
const ATTACHED_FILE = /^Contents of (.+) \(lines \d+[-–]\d+ of \d+\):\n/;

export const isHeader = (row: JsonFields): boolean => row.type === 'session_start' && typeof row.id === 'string';

export function parseHeader({ id, cwd, sessionTitle }: JsonFields): SessionHeader {
  return {
    nativeId: string(id) ?? '',
    root: resolveRecorded('/', string(cwd) || UNKNOWN_ROOT),
    title: string(sessionTitle)?.replace(/^New Session$/, '') || undefined,
  };
}

export function contentBlocks({ content }: JsonFields): JsonFields[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : objects(content);
}

/** What a hook or Droid itself wrote is shown only to the model, or only to the person. */
export const isInjected = ({ visibility }: JsonFields): boolean =>
  visibility === 'llm_only' || visibility === 'user_only';

export function parseUserMessage(message: JsonFields): { text: string; context: RequestContext[] } {
  const blocks = isInjected(message) ? [] : contentBlocks(message).filter(({ type }) => type === 'text');
  const typed: string[] = [];
  const context: RequestContext[] = [];
  for (const block of strings(blocks.map(({ text }) => text))) {
    const [heading, path] = ATTACHED_FILE.exec(block) ?? [];
    const text = block.replace(ADDED_TEXT, '');
    if (heading && typed.length > 0) context.push({ kind: 'open-file', path, text: block.slice(heading.length) });
    else if (text.trim() !== '') typed.push(text === block ? text : text.trim());
  }
  return { text: typed.join('\n'), context };
}
