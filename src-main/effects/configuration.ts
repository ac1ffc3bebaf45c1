// How a configuration reaches a command or an agent.
import { CutpointError } from '../model/errors';
import type { StudyOption } from '../model/study';

const PLACE = '{flags}';

export const optionsOn = (options: StudyOption[], mask: string): StudyOption[] =>
  options.filter((_, index) => mask[index] === '1');

export function variablesOf(options: StudyOption[], mask: string): Record<string, string> {
  const bits = options.map(({ id }, index) => [`CUTPOINT_OPTION_${id}`, mask.charAt(index)] as const);
  return { CUTPOINT_MASK: mask, ...Object.fromEntries(bits) };
}

/** The flags of the options that are on go where the command says `{flags}`, or else at its end. */
export function withFlags(command: string, options: StudyOption[], mask: string): string {
  const flags = optionsOn(options, mask)
    .flatMap(({ flag }) => flag ?? [])
    .join(' ');
  return command.includes(PLACE) ? command.split(PLACE).join(flags) : `${command} ${flags}`.trimEnd();
}

/** At the end of a pipe or a script, flags would go to whatever comes last, and the options would seem to do nothing. */
export function requirePlaceForFlags(command: string, options: StudyOption[]): void {
  const bare = command.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\\\n/gs, '');
  if (command.includes(PLACE) || !options.some(({ flag }) => flag) || !/[|;&#\n]/.test(bare)) return;
  throw new CutpointError(
    'bad-input',
    `The command has several parts. Write ${PLACE} where the options' flags belong.`,
  );
}
