// Most `user` rows are not requests. This tells them apart.
import { oneLine } from '../../../../lib/words';
import { fields, type JsonFields, objects, string } from '../../files/json';
import { stripPasteMarks } from '../../reading/paste-marks';
import { isMachineMessage, parseContextTag } from '../../reading/wrappers';
import type { RequestContext, RequestImage } from '../../shared/session';

export type UserRow = { text: string; context?: RequestContext[] } & (
  | { is: 'request'; images: RequestImage[]; missingImages: number; slashCommand: boolean; newlyHeard?: boolean }
  | { is: 'shell' | 'shell-output' | 'notification' | 'injected' | 'note' | 'machine' }
);

const INJECTED_TAGS = [
  'system-reminder',
  'ide_opened_file',
  'ide_selection',
  'ide_diagnostics',
  'local-command-caveat',
  'local-command-stdout',
  'local-command-stderr',
  'user-prompt-submit-hook',
  'session-start-hook',
  'user-memory-input',
  'teammate-message',
];
const INJECTED = new RegExp(`^\\s*<(${INJECTED_TAGS.join('|')})(?: [^>]*)?>([^]*?)</\\1>\\s*`);
/** Built-in commands that set the agent to work on their argument, unless that is one of their own words. */
const WORK_COMMAND = /^\/(?:goal (?!(?:clear|stop|off|reset|none|cancel)$)|plan (?!open$))([^]+)$/i;
const KNOWN_ORIGINS = /^(human|task-notification|peer|coordinator|channel|auto-continuation)$/;
const KNOWN_BLOCKS = /^(text|image|document|tool_result)$/;

export function findTagText(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = start < 0 ? -1 : text.indexOf(`</${tag}>`, start);
  return end < 0 ? undefined : text.slice(start + tag.length + 2, end);
}

function splitInjected(text: string): { text: string; context: RequestContext[] } {
  const context: RequestContext[] = [];
  for (let match; (match = INJECTED.exec(text)); text = text.slice(match[0].length))
    context.push(...parseContextTag(match[1] ?? '', match[2] ?? ''));
  return { text, context };
}

/** What in a message may be the person's words in a form that is not read. */
export function findUnreadPart(content: unknown, flags: JsonFields): string | undefined {
  if (flags.isMeta || flags.promptSource === 'system') return undefined;
  if (typeof content !== 'string' && !Array.isArray(content)) return 'A message is in an unknown form';
  const origin = string(fields(flags.origin).kind);
  if (origin && !KNOWN_ORIGINS.test(origin) && flags.promptSource !== 'typed' && flags.promptSource !== 'sdk')
    return `A message comes from “${oneLine(origin, 60)}”`;
  const block = objects(content).find(({ type, text }) => !string(text) && !KNOWN_BLOCKS.test(string(type) ?? ''));
  return block && `A message has a part of type “${oneLine(string(block.type) ?? '', 60)}”`;
}

export function classifyUserRow(row: JsonFields): UserRow {
  return classifyPrompt(fields(row.message).content, row);
}

export function classifyPrompt(content: unknown, flags: JsonFields): UserRow {
  const row = classifyContent(content, flags);
  const isMachine = row.is === 'request' && flags.promptSource !== 'typed' && isMachineMessage(row.text);
  return isMachine ? { is: 'machine', text: row.text } : row;
}

function classifyContent(content: unknown, flags: JsonFields): UserRow {
  const blocks = typeof content === 'string' ? [{ text: content } as JsonFields] : objects(content);
  const texts = blocks.flatMap((block) => string(block.text) ?? []);
  const whole = texts.join('\n');
  const origin = string(fields(flags.origin).kind);
  const typed = flags.promptSource === 'typed' || flags.promptSource === 'sdk';

  if (flags.isCompactSummary) return { is: 'note', text: `The conversation was compacted.\n\n${whole}` };
  if (origin === 'task-notification' || (!typed && /^\s*<(task|bash|agent)-notification>/.test(whole))) {
    return { is: 'notification', text: whole };
  }
  const byMachine = flags.isMeta || flags.promptSource === 'system' || (origin && origin !== 'human' && !typed);
  if (byMachine || blocks.some((block) => block.type === 'tool_result')) return { is: 'injected', text: whole };

  const parts = texts.map(splitInjected);
  const text = parts.flatMap((part) => part.text || []).join('\n');
  const context = parts.flatMap((part) => part.context);
  const pasted = blocks.filter((block) => block.type === 'image').map((block) => fields(block.source));
  const images = pasted.flatMap(({ media_type, data }) =>
    typeof data === 'string' && data ? { mediaType: string(media_type) ?? 'image/png', base64: data } : [],
  );
  const request = {
    is: 'request',
    text: stripPasteMarks(text),
    context,
    images,
    missingImages: pasted.length - images.length,
    slashCommand: false,
  } as const;

  const command = /^\s*<command-(name|message)>/.exec(text);
  if (command) {
    const line = `${findTagText(text, 'command-name') ?? ''} ${findTagText(text, 'command-args') ?? ''}`.trim();
    // A command that the LLM answers starts with its message. One that the program handles starts with its name.
    const answered = command[1] === 'message' || origin === 'human';
    const work = WORK_COMMAND.exec(line)?.[1];
    if (work) return { ...request, text: stripPasteMarks(work.trim()), newlyHeard: !answered };
    return answered ? { ...request, text: stripPasteMarks(line), slashCommand: true } : { is: 'note', text: line };
  }
  if (text.startsWith('<bash-input>')) return { is: 'shell', text: findTagText(text, 'bash-input') ?? '' };
  if (typed) return request;
  if (/^<bash-std(out|err)>/.test(text)) {
    const streams = ['bash-stdout', 'bash-stderr'].map((tag) => findTagText(text, tag) ?? '');
    return { is: 'shell-output', text: streams.join('') };
  }
  if (/^\[Request interrupted by user[^\]]*\]$/.test(text.trim()))
    return { is: 'note', text: 'Interrupted by the user' };
  if (text.startsWith('This session is being continued from a previous conversation')) return { is: 'note', text };
  if (text.startsWith('Caveat: The messages below were generated by the user')) return { is: 'injected', text };
  return text.trim() === '' && pasted.length === 0 ? { is: 'injected', text: whole, context } : request;
}
