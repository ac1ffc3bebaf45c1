// How a configuration's options reach a command or an agent: as flags and as environment variables.
import { badInput } from '../../../lib/errors';
import type { StudyOption } from '../shared/study';

const PLACEHOLDER = '{flags}';

export const optionsOn = (options: StudyOption[], mask: string): StudyOption[] =>
  options.filter((_, index) => mask[index] === '1');

export function optionVariables(options: StudyOption[], mask: string): Record<string, string> {
  const bits = options.map(({ id }, index) => [`CUTPOINT_OPTION_${id}`, mask.charAt(index)] as const);
  return { CUTPOINT_MASK: mask, ...Object.fromEntries(bits) };
}

/** The flags of the options that are on go where the command says `{flags}`, or else at its end. */
export function withFlags(command: string, options: StudyOption[], mask: string): string {
  const flags = optionsOn(options, mask)
    .flatMap(({ flag }) => flag ?? [])
    .join(' ');
  return command.includes(PLACEHOLDER) ? command.split(PLACEHOLDER).join(flags) : `${command} ${flags}`.trimEnd();
}

/** In a pipe or a script, appended flags would go to the last part, and the options would seem to do nothing. */
export function requireFlagsPlaceholder(command: string, options: StudyOption[]): void {
  const bare = command.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\\\n/gs, '');
  if (command.includes(PLACEHOLDER) || !options.some(({ flag }) => flag) || !/[|;&#\n]/.test(bare)) return;
  throw badInput(`The command has several parts. Write ${PLACEHOLDER} where the options' flags belong.`);
}
