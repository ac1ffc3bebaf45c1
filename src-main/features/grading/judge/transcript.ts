// Formats an agent's log for the LLM judge. Names of models and tools are left out, so the judge is blind to the setup.
import { withRelativePaths } from '../../../lib/paths';
import { type Session, type ToolUse, type TranscriptEntry, USER_SHELL } from '../../sessions/shared/session';

/** Opens every line that the agent said, which is a claim and not a fact. */
export const AGENT_PREFIX = 'agent> ';

/** The words in the names of file tools, by what the tools do. The first that matches counts. */
const FILE_ACTIONS = Object.entries({
  delete: /\b(delete|remove)\b/,
  write: /\b(write|create|(multi)?edit|editor|patch|replace|insert|move|rename)\b/,
  search: /\b(grep|glob|search|find|list|ls)\b/,
  read: /\b(read|view|open)\b/,
});

/** What a tool did, in words that are the same for every agent. */
function describeAction({ name, paths, input }: ToolUse): string {
  if (name === USER_SHELL) return `the user ran ${input}`;
  const words = name.replace(/([a-z])([A-Z])/g, '$1 $2').replaceAll('_', ' ');
  // Some agents have one tool for all of these, and name the action in its input.
  const isView = /^command: view$/m.test(input) && /editor|edit tool/.test(words);
  const action = isView ? 'read' : FILE_ACTIONS.find(([, pattern]) => pattern.test(words.toLowerCase()))?.[0];
  // A tool that writes no file, such as a to-do list's, must not look like an edit.
  const isKnown = action !== undefined && (paths.length > 0 || action === 'search');
  return `${isKnown ? action : 'a tool on'} ${paths.join(', ') || input}`;
}

function formatToolUse(tool: ToolUse): string {
  const { command, output, status } = tool;
  const head = command === undefined ? `[${describeAction(tool)}]` : `$ ${command}`;
  return [head, ...(status === 'done' ? [] : [`[${status}]`]), output.trimEnd()].join('\n').trimEnd();
}

function formatEntry({ kind, text, tool, report }: TranscriptEntry): string[] {
  if (tool) return [formatToolUse(tool)];
  // A report from the background is mostly a sub-agent's words.
  return kind === 'reply' || report ? [text.trim().replace(/^/gm, AGENT_PREFIX)] : [];
}

export function formatTranscript({ entries, root }: Pick<Session, 'entries' | 'root'>): string {
  return withRelativePaths(entries.flatMap(formatEntry).join('\n\n'), root);
}

export function formatCommandLog(commands: string[]): string {
  return ['[Only the commands were kept, without their output.]', ...commands.map((line) => `$ ${line}`)].join('\n\n');
}
