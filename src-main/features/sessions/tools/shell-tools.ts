// What all formats have in common about shell commands: which tools run one, and how a refusal reads.
import { type JsonFields, string, strings } from '../files/json';
import { toCommandLine } from './command-line';

/** Among the words of a tool's name, which for an MCP tool include its server's. */
const RUNS_COMMANDS =
  /(^|_)(bash|z?sh|shell|pwsh|powershell|cmd|terminal|tmux|ssh|commands?|exec|execute|run|process|monitor)(_|$)/;

const REFUSAL = new RegExp(
  String.raw`^(?:<tool_use_error>|Error: |\[Operation Cancelled\] Reason: )?(?:${[
    "The user (?:doesn't want to (?:proceed|take)|rejected permission|has specified a rule)",
    'User (?:denied|did not allow|refused permission)',
    'Permission (?:to use|for this)\\b[^]* denied',
    "Claude requested permissions to .* haven't granted",
    'This (?:\\w+ )?command (?:requires approval|contains multiple operations)',
    '(?:Hook )?PreToolUse:\\S+ (?:hook|denied)',
    '(?:\\w+ ){1,3}(?:blocked|denied|rejected) by (?:\\w+ ){0,2}(?:hook|policy|user)',
    'Tool execution (?:for .* )?(?:was )?(?:blocked|denied)',
    'Command (?:rejected|not allowed|is not allowed)',
    'approval policy is ',
    '`[^]*` rejected: ',
  ].join('|')})`,
);

/** Whether a result starts with a refusal by the user, a rule or a hook. A command that ran may print the same. */
export const isRefusalText = (answer: string): boolean =>
  REFUSAL.test(answer.slice(0, 20_000)) && !/^(Command exited with code|Exit code:?) \d+$/im.test(answer);

/** The command line of a call to any tool that runs one, such as an MCP server's. */
export function findCommandLine(tool: string, input: JsonFields): string | undefined {
  const words = tool.replace(/(?<=[a-z])(?=[A-Z])|\W/g, '_').toLowerCase();
  if (tool === 'SlashCommand' || !RUNS_COMMANDS.test(words)) return undefined;
  const line = toCommandLine(input.command ?? input.cmd ?? input.commandLine ?? input.command_line);
  if (line !== undefined) return [line, ...strings(input.args)].join(' ');
  return string(input.script ?? input.commands) ?? (strings(input.commands).join('\n') || undefined);
}
