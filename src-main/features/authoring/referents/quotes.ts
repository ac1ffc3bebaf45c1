// Writes several earlier messages as one section that says who said what, and reads such a section back.
import type { RequestContext } from '../../sessions/shared/session';
import type { Message } from './dialogue-before';

const SPEAKERS = {
  request: 'The user',
  reply: 'The agent',
  plan: 'The agent’s plan',
  question: 'The agent’s question',
  'rejected-call': 'The agent’s tool call, which the user stopped',
};
const HEADING = new RegExp(String.raw`^\*\*(${Object.values(SPEAKERS).join('|')})(?: \(request \d+\))?:\*\*$`, 'm');

export function fenceCode(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

export function quoteMessages(messages: Message[], context: RequestContext[]): string {
  return [
    ...messages.map(({ kind, request, text }) => `**${SPEAKERS[kind]} (request ${request}):**\n\n${text.trim()}`),
    ...context.map(({ kind, text }) =>
      kind === 'plan' || kind === 'question'
        ? `**${SPEAKERS[kind]}:**\n\n${text.trim()}`
        : `**${SPEAKERS['rejected-call']}:**\n\n${fenceCode(text)}`,
    ),
  ].join('\n\n');
}

export interface Quote {
  kind: string;
  text: string;
}

/** Text under no heading is the agent's reply. */
export function parseQuotes(inReplyTo: string): Quote[] {
  const parts = [SPEAKERS.reply, ...inReplyTo.split(HEADING)];
  return parts.flatMap((speaker, at) => {
    const [kind] = Object.entries(SPEAKERS).find(([, name]) => name === speaker) ?? [];
    const text = parts[at + 1]?.trim();
    return at % 2 === 0 && kind && text ? { kind, text } : [];
  });
}
