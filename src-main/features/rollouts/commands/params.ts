// The options that say what all of a suite's commands may reach, and whether a task may have leaks.
import { combine, option, repeatable } from '../../../cli/params';

export const SUITE_ACCESS = combine({
  allow: repeatable('--allow <dir>', 'let set-up commands, agents and checks read this folder (repeatable)'),
  variables: repeatable('--task-env <name>', 'give them all this environment variable (repeatable)'),
  gpus: option('--gpus', 'let them all use the GPUs'),
}).map(({ allow = [], variables = [], gpus = false }) => ({ allow, variables, gpus }));

export const ALLOW_LEAKS = option('--allow-leaks', 'go on even if a task has a leak; every report then says so');
