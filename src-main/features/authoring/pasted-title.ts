// A title for a request that opens with a program's output. The words of the person, if any, then come last.
import { isQuestion, splitSentences } from './language/sentences';
import { isBare } from './referents/pointers';

/** A shell's prompt, or the heading of a step in a CI log, with the command that follows. */
const COMMAND =
  /^(?:(?:\S+@\S+ .*?|\[\S+\] )?[$%❯➜] +(?![A-Z][a-z]+ )|Run (?=.*\n {2}))(?:time |[A-Z_]+=\S+ |\\\s+)*([^\n\\]+)/m;
/** A banner, a task runner's tag, or a line that starts with a place in a file. */
const OUTPUT_OPENING = /^\s*(?:={3}|-{3} |\[[\w:.-]+\] |\S+\.\w+:\d+(?::\d+)?: )/;
const ERROR = /(?:(?:[A-Z][a-z]+|IO|OS)*(?:Error|Exception)|error|ERROR|fatal|panic): .+|\bFAIL(?:ED)?:? .+/;
const DIAGNOSTIC = /\S+\.\w+:\d+:\d+: .+/;
const PERSON = /\b(?:I|we|you|please)\b/i;

function findClosingRemark(request: string): string | undefined {
  const closing =
    request
      .split(/\n\s*\n/)
      .slice(1)
      .at(-1) ?? '';
  if (closing.includes('\n')) return undefined;
  return splitSentences(closing).find(({ text }) => (isQuestion(text) || PERSON.test(text)) && !isBare(text))?.text;
}

/** Undefined if the request is not such output. `opensWithProse` says that its first line reads like a sentence. */
export function titlePastedOutput(request: string, opensWithProse: boolean): string | undefined {
  const command = COMMAND.exec(request);
  const error = ERROR.exec(request);
  const isOutput = command?.index === 0 || OUTPUT_OPENING.test(request) || error?.index === 0;
  if (!isOutput && (opensWithProse || !error)) return undefined;
  const fault = error ?? DIAGNOSTIC.exec(request);
  const subject = command
    ? `the output of ${command[1]?.trim()}`
    : `the output “${request.split('\n').at(-1)?.trim()}”`;
  return findClosingRemark(request) ?? (fault ? `Fix ${fault[0]}` : `Look into ${subject}`);
}
