// The dialogue before a task's cut, which the history arm gives an agent in place of the Background.
import { z } from 'zod';
import { count } from '../../../lib/words';

/** A `note` is the harness's, and a `summary` is what the agent kept when its conversation was compacted. */
const DialogueMessage = z.object({
  request: z.int().nonnegative(),
  role: z.enum(['user', 'agent', 'note', 'summary']),
  text: z.string(),
});
export type DialogueMessage = z.infer<typeof DialogueMessage>;

/** Stands where messages were left out for length. */
const DialogueGap = z.object({ omitted: z.int().positive() });

export const Dialogue = z.array(z.union([DialogueMessage, DialogueGap]));
export type Dialogue = z.infer<typeof Dialogue>;

export const listMessages = (dialogue: Dialogue = []): DialogueMessage[] => dialogue.filter((part) => 'text' in part);

export const joinMessages = (dialogue?: Dialogue): string =>
  listMessages(dialogue)
    .map(({ text }) => text)
    .join('\n');

export const countOmitted = (dialogue: Dialogue = []): number =>
  dialogue.reduce((total, part) => total + ('omitted' in part ? part.omitted : 0), 0);

const INTRODUCTION =
  'This is what was said before the request below, oldest first. You were the agent. Tool calls and their output are not shown.';

function renderMessage({ request, role, text }: DialogueMessage): string {
  const speakers = { user: `User (request ${request})`, agent: 'Agent', note: 'Note', summary: 'Summary' };
  // Quoted, so that no heading or open code block in a message can pass for a part of the instruction.
  const quoted = text.split(/\r\n?|\n/).map((line) => (line === '' ? '>' : `> ${line}`));
  return `### ${speakers[role]}\n\n${quoted.join('\n')}`;
}

/** The section of an instruction that holds the dialogue. */
export function renderDialogue(dialogue: Dialogue): string {
  const parts = dialogue.map((part) =>
    'omitted' in part ? `[${count(part.omitted, 'message')} left out for length]` : renderMessage(part),
  );
  return `${['## Conversation so far', INTRODUCTION, ...parts].join('\n\n')}\n`;
}
