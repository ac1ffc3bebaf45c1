// What the commands of many features share: common options, and the output of a `remove` command.
import { InvalidArgumentError } from 'commander';
import { describeDependents, describeErasure, type Erasure, type Removal } from '../platform/library/shared/trash';
import type { CommandOutput } from './command';
import { anyText, argument, noFlag, option, repeatable } from './params';

function variableName(text: string): string {
  if (/^[a-z_]\w*$/i.test(text)) return text;
  throw new InvalidArgumentError("It must be a variable's name alone. The value comes from the environment.");
}

export const SANDBOX_PARAMS = {
  allow: repeatable('--allow <dir>', 'let sandboxed commands read this folder (repeatable)'),
  variables: repeatable('--env <name>', 'give sandboxed commands this environment variable (repeatable)', variableName),
  noSandbox: noFlag('--no-sandbox', 'run commands with no sandbox, and so with all your rights'),
};

export const ALLOW_SECRETS = repeatable(
  '--allow-secret <name>',
  'let this secret leave, by the name that a refusal gives (repeatable)',
);
export const LIBRARY_ID = argument('<id>', 'a library id', anyText);
export const OUT_DIR = option('--out <dir>', 'a new or empty folder').required();
export const OUT_FILE = option('--out <file>', 'a new file').required();
export const OVERWRITE = option('--overwrite', 'replace the file if it exists');
export const FOREVER = option('--forever', 'erase it from every file of the library at once; this cannot be undone');

/** A text as the last argument of a command that the user is to paste into a shell. */
export const lastShellArgument = (text: string): string =>
  /^[\w.][\w.-]*$/.test(text) ? text : `-- '${text.replaceAll("'", `'\\''`)}'`;

export function erasureOutput(erasure: Erasure): CommandOutput {
  return { json: erasure, lines: [describeErasure(erasure), ...erasure.stays.map((line) => `Not erased: ${line}`)] };
}

export function removalOutput(removal: Removal): CommandOutput {
  if (!('trashed' in removal)) return erasureOutput(removal);
  const { id, trashed } = removal;
  const name = lastShellArgument(id);
  return {
    json: removal,
    lines: [`Moved ${id} to the trash${describeDependents(trashed)}. To undo: cutpoint trash restore ${name}`],
    notes: [
      `It is not erased: the library's folder still holds it, compressed, so a search may not show it. To erase it: cutpoint trash empty ${name}`,
    ],
  };
}
