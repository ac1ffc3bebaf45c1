// The working folder of a terminal that may outlive its commands, in a log that does not record that folder.
import { resolveRecorded } from '../../../lib/paths';
import type { SessionBuilder } from '../reading/builder';
import type { CommandEvent } from '../shared/events';

const OPENING_CD = /^\s*cd +(?:"([^"$`]+)"|'([^']+)'|([\w./+@:-]+)) *(?:&&|;|\n|$)/;
const CHANGES_FOLDER = /(^|[\s;&|(])(cd|pushd|popd)(\s|$)/;

/** The absolute folder that a command enters before it does anything else. */
export function findOpeningFolder(command: string): string | undefined {
  const folder = OPENING_CD.exec(command)?.slice(1).find(Boolean);
  return folder !== undefined && /^(\/|[a-z]:)/i.test(folder) ? resolveRecorded('/', folder) : undefined;
}

export class TerminalFolder {
  /** After a `cd`, the next command may run in the same terminal or in a new one. */
  private hasLeft = false;

  constructor(private readonly builder: SessionBuilder) {}

  /** `given` is the folder that the call names. A command whose folder is unknown becomes a gap. */
  addCommand(command: Omit<CommandEvent, 'kind' | 'cwd'>, root: string, given?: string): CommandEvent | undefined {
    const { text } = command;
    const cwd = resolveRecorded(root, given || '.');
    const opening = findOpeningFolder(text);
    if (this.hasLeft && !given && opening === undefined)
      return void this.builder.gap(command, 'a command whose working folder is not in the log');
    const rest = opening === undefined ? text : text.replace(OPENING_CD, '');
    this.hasLeft = (opening ?? cwd) !== root || CHANGES_FOLDER.test(rest);
    return this.builder.event({ kind: 'command', ...command, cwd });
  }
}
