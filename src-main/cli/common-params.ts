// The arguments and options that commands of many features share.
import { InvalidArgumentError } from 'commander';
import { argument, noFlag, nonEmpty, option, repeatable } from './params';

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
export const LIBRARY_ID = argument('<id>', 'a library id');
export const OUT_DIR = option('--out <dir>', 'a new or empty folder', nonEmpty).required();
export const OUT_FILE = option('--out <file>', 'a new file', nonEmpty).required();
export const OVERWRITE = option('--overwrite', 'replace the file if it exists');
