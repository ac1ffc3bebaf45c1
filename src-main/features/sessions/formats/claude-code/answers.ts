// What the person typed into a prompt of the agent's. The log has these words only in the result of the call.
import { fields, formatFields, objects, string } from '../../files/json';
import type { Request, RequestContext } from '../../shared/session';
import type { ClaudeCall, ClaudeResult } from './calls';

export type Answer = Pick<Request, 'text' | 'context'>;

const REJECTION =
  /^(?:Error: )?(?:The user doesn't want to proceed|Permission for this tool use was denied)[^\n]*?[Tt]he user (?:said|provided the following reason for the rejection):\s*([^]*)$/;
const MEMORY_HINT = /\n\nNote: The user's next message may contain[^]*$|\s*<system-reminder>[^]*$/;
/** Claude Code words these itself, when a button under its questions is pressed. */
const CANNED = /^The user (wants to clarify these questions|has indicated they have provided enough answers)/;

function describeRejected({ name, input }: ClaudeCall): RequestContext {
  if (/^exit_?plan_?mode$/i.test(name)) return { kind: 'plan', text: string(input.plan) ?? '' };
  return { kind: 'rejected-call', text: `${name}\n${formatFields(input)}`, path: string(input.file_path) };
}

/** An option that was only picked is in the agent's words, and stays in the call's result. */
function findTypedAnswers({ input }: ClaudeCall, { details }: ClaudeResult): Answer | undefined {
  const typed = objects(input.questions).flatMap(({ question, options }) => {
    const asked = string(question) ?? '';
    const answer = string(fields(details.answers)[asked]) ?? '';
    const labels = objects(options).flatMap(({ label }) => string(label) ?? []);
    const unpicked = labels.reduce((rest, label) => rest.replace(`, ${label}, `, ', '), `, ${answer}, `).slice(2, -2);
    const notes = string(fields(fields(details.annotations)[asked]).notes) ?? '';
    const words = [...new Set([unpicked.trim(), notes.trim()])].filter(Boolean).join('\n');
    return words === '' ? [] : { asked, words };
  });
  if (typed.length === 0) return undefined;
  return {
    text: [...new Set(typed.map(({ words }) => words))].join('\n\n'),
    context: typed.map(({ asked }) => ({ kind: 'question', text: asked })),
  };
}

export function findAnswer(call: ClaudeCall | undefined, result: ClaudeResult): Answer | undefined {
  if (!result.failed) return call?.name === 'AskUserQuestion' ? findTypedAnswers(call, result) : undefined;
  const text = REJECTION.exec(result.text)?.[1]?.replace(MEMORY_HINT, '').trim();
  return text && !CANNED.test(text) ? { text, context: call && [describeRejected(call)] } : undefined;
}

/** Whether the prompt for this call lets the person add words to their approval, which then follow its result. */
export const takesComment = (call: ClaudeCall | undefined): boolean =>
  /^(Bash|Edit|MultiEdit|Write|NotebookEdit|ExitPlanMode)$/.test(call?.name ?? '');
