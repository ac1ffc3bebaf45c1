// What the person typed into a prompt of the agent's. The log has these words only in the result of the call.
import { fields, formatFields, objects, string } from '../../files/json';
import { type Answer, joinAnswers } from '../../reading/answers';
import type { RequestContext } from '../../shared/session';
import type { ClaudeCall, ClaudeResult } from './calls';

const REJECTION =
  /^(?:Error: )?(?:The user doesn't want to proceed|Permission for this tool use was denied)[^\n]*?[Tt]he user (?:said|provided the following reason for the rejection):\s*([^]*)$/;
const MEMORY_HINT = /\n\nNote: The user's next message may contain[^]*$|\s*<system-reminder>[^]*$/;
/** Claude Code words these itself, when a button under its questions is pressed. */
const CANNED = /^The user (wants to clarify these questions|has indicated they have provided enough answers)/;

function describeRejected({ name, input }: ClaudeCall): RequestContext {
  if (/^exit_?plan_?mode$/i.test(name)) return { kind: 'plan', text: string(input.plan) ?? '' };
  return { kind: 'rejected-call', text: `${name}\n${formatFields(input)}`, path: string(input.file_path) };
}

function findTypedAnswers({ input }: ClaudeCall, { details }: ClaudeResult): Answer | undefined {
  return joinAnswers(
    objects(input.questions).map(({ question, options }) => {
      const asked = string(question) ?? '';
      // The picked labels and the typed words are joined with commas, which either may hold too.
      let rest = `, ${string(fields(details.answers)[asked]) ?? ''}, `;
      const picked: string[] = [];
      for (const label of objects(options).flatMap((option) => string(option.label) ?? [])) {
        if (!rest.includes(`, ${label}, `)) continue;
        picked.push(label);
        rest = rest.replace(`, ${label}, `, ', ');
      }
      const notes = string(fields(fields(details.annotations)[asked]).notes) ?? '';
      return { asked, picked, typed: [rest.slice(2, -2), notes] };
    }),
  );
}

export function findAnswer(call: ClaudeCall | undefined, result: ClaudeResult): Answer | undefined {
  if (!result.failed) return call?.name === 'AskUserQuestion' ? findTypedAnswers(call, result) : undefined;
  const text = REJECTION.exec(result.text)?.[1]?.replace(MEMORY_HINT, '').trim();
  return text && !CANNED.test(text) ? { text, context: call && [describeRejected(call)] } : undefined;
}

/** Whether the prompt for this call lets the person add words to their approval, which then follow its result. */
export const takesComment = (call: ClaudeCall | undefined): boolean =>
  /^(Bash|Edit|MultiEdit|Write|NotebookEdit|ExitPlanMode)$/.test(call?.name ?? '');
