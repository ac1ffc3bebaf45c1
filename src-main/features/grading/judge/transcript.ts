// Formats an agent's log for the LLM judge. Names of models and tools are left out, so the judge is blind to the setup.
import { withRelativePaths } from '../../../lib/paths';
import type { Session, ToolUse, TranscriptEntry } from '../../sessions/shared/session';

/** Opens every line that the agent said, which is a claim and not a fact. */
export const AGENT_PREFIX = 'agent> ';

function formatToolUse({ command, paths, input, output, status }: ToolUse): string {
  const head = command === undefined ? `[a tool on ${paths.join(', ') || input}]` : `$ ${command}`;
  return [head, ...(status === 'done' ? [] : [`[${status}]`]), output.trimEnd()].join('\n').trimEnd();
}

function formatEntry({ kind, text, tool }: TranscriptEntry): string[] {
  if (tool) return [formatToolUse(tool)];
  return kind === 'reply' ? [text.trim().replace(/^/gm, AGENT_PREFIX)] : [];
}

export function formatTranscript({ entries, root }: Pick<Session, 'entries' | 'root'>): string {
  return withRelativePaths(entries.flatMap(formatEntry).join('\n\n'), root);
}

export function formatCommandLog(commands: string[]): string {
  return ['[Only the commands were kept, without their output.]', ...commands.map((line) => `$ ${line}`)].join('\n\n');
}
