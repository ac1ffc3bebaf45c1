// Parses what the person sent to Codex, leaving out injected text.
import { fileURLToPath } from 'node:url';
import { resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, list, objects, parseFields, string, strings } from '../../files/json';
import { type Answer, joinAnswers } from '../../reading/answers';
import { parseDataUrls } from '../../reading/images';
import type { RequestImage } from '../../shared/session';

export interface CodexUserMessage {
  text: string;
  /** How many images came with it. Their bytes are in the copy that was sent to the LLM. */
  imageCount: number;
  images: RequestImage[];
}

const INJECTED =
  /^\s*(<(environment_context|user_instructions|turn_aborted|subagent_notification|user_shell_command|user_action|skill|permissions|image\b|\/image)|# AGENTS\.md instructions)/;

/** What the person sent, from either form of the event that says so. */
export function parseUserEvent(event: JsonFields): CodexUserMessage | undefined {
  if (event.type === 'user_message') {
    const text = string(event.message) ?? '';
    if (INJECTED.test(text)) return undefined;
    const imageCount = list(event.images).length + list(event.local_images).length;
    return { text, images: parseDataUrls(list(event.images)), imageCount };
  }
  const item = fields(event.item);
  if (event.type !== 'item_completed' || item.type !== 'UserMessage') return undefined;
  const parts = objects(item.content);
  const pictures = parts.filter(({ type }) => /image/i.test(string(type) ?? ''));
  return {
    text: strings(parts.map((part) => part.text)).join('\n'),
    images: parseDataUrls(pictures.map((part) => part.image_url ?? part.url)),
    imageCount: pictures.length,
  };
}

/** What the person sent, from a user-role item that was sent to the LLM. Undefined for injected text. */
export function parseUserItem(item: JsonFields): CodexUserMessage | undefined {
  const kinds = strings(fields(item.internal_chat_message_metadata_passthrough).content_item_kinds);
  if (kinds.length > 0 && !kinds.some((kind) => kind.startsWith('user.'))) return undefined;
  const parts = objects(item.content);
  const texts = strings(parts.map((part) => part.text)).filter((text) => !INJECTED.test(text));
  const images = parseDataUrls(parts.map((part) => part.image_url));
  return texts.length + images.length > 0 ? { text: texts.join('\n'), images, imageCount: images.length } : undefined;
}

const GOAL_CONTEXT =
  /^\s*<(?:codex_internal_context source="goal"|goal_context)>[^]*?<((?:untrusted_)?objective)>([^]*?)<\/\1>/;

/** The objective in the reminder that starts each turn of work on a goal. */
export function parseGoalReminder(text: string): string | undefined {
  const escaped = GOAL_CONTEXT.exec(text)?.[2];
  return escaped?.trim().replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}

const NOTE = 'user_note: ';

/** What the person typed under the agent's questions. */
export function parseTypedAnswers(input: string, output: string): Answer | undefined {
  const answers = fields(parseFields(output).answers);
  return joinAnswers(
    objects(parseFields(input).questions).map(({ id, question }) => {
      const given = strings(fields(answers[string(id) ?? '']).answers);
      return {
        asked: string(question) ?? '',
        picked: given.filter((answer) => !answer.startsWith(NOTE)),
        typed: given.filter((answer) => answer.startsWith(NOTE)).map((answer) => answer.slice(NOTE.length)),
      };
    }),
  );
}

/** A working folder, which newer versions give as a file URL. */
export function resolveWorkdir(cwd: string, given: unknown): string {
  const text = string(given) ?? '.';
  if (!text.startsWith('file:')) return resolveRecorded(cwd, text);
  try {
    return resolveRecorded(cwd, fileURLToPath(text, { windows: /^file:\/\/(\/[a-z]:|[^/])/i.test(text) }));
  } catch {
    return cwd;
  }
}
