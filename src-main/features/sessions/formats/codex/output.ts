// What a shell tool's output says about the command behind it.
import { fields, number, parseFields, string } from '../../files/json';

const TRUNCATED =
  /…\d+ \w+ truncated…|\[\.\.\. (omitted \d+|output truncated)|\.\.\. (command output truncated|\d+ bytes omitted)|^(Total output lines: \d+|Warning: truncated output)/m;
/** Some versions stop collecting output here, and leave no mark. */
const MAX_COLLECTED_BYTES = 1024 * 1024;

/** Every mark has one of these words, and they are found many times faster than the marks. */
const isTruncated = (text: string): boolean => /truncated|omitted|output lines/.test(text) && TRUNCATED.test(text);

export interface CodexOutput {
  /** Without the wrapping. */
  text: string;
  exitCode?: number;
  /** The id of a process that is still running. */
  process?: string;
}

/** The oldest outputs are JSON around the text. Later ones have a few header lines. */
export function parseToolOutput(output = ''): CodexOutput {
  const wrapped = output.startsWith('{"output"') ? parseFields(output) : {};
  const divider = /^Output:(\n|$)/m.exec(output);
  const head = output.slice(0, divider?.index);
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)$/m.exec(head)?.[1];
  const total = /^Total output lines: \d+\n/m.exec(head)?.[0] ?? '';
  return {
    text: string(wrapped.output) ?? (divider ? total + output.slice(divider.index + divider[0].length) : output),
    exitCode: number(fields(wrapped.metadata).exit_code) ?? (code === undefined ? undefined : Number(code)),
    process: /^Process running with session ID (\d+)$/m.exec(head)?.[1],
  };
}

/** The ids of the processes that were still running when a script printed their output. */
export function findProcessIds(output: string): string[] {
  return output.match(/"session_id":\s*\d+/g)?.map((field) => field.replace(/\D+/, '')) ?? [];
}

/** A command that was killed is logged with the status -1, and with only what it had printed by then. */
export function toCodexOutcome(exitCode: number | undefined, text?: string): { exitCode?: number; output?: string } {
  if (exitCode === undefined || exitCode < 0) return {};
  const whole = text !== undefined && Buffer.byteLength(text) < MAX_COLLECTED_BYTES && !isTruncated(text);
  return { exitCode, output: whole ? text : undefined };
}
