// Every command.
import { Command } from 'commander';
import { description, version } from '../../../package.json';
import { AUDIT_COMMANDS } from './audit';
import { AUTHORING_COMMANDS } from './authoring';
import { addDoctorCommand } from './doctor';
import { EFFECTS_COMMANDS } from './effects';
import { LEDGER_COMMANDS } from './ledger';
import { MODELS_COMMANDS } from './models';
import { addRecordCommands } from './record';
import { REPORTS_COMMANDS } from './reports';
import { addResultCommands } from './results';
import { ROLLOUTS_COMMANDS } from './rollouts';
import { addSessionCommands } from './sessions';
import { addTaskCommands } from './tasks';
import { printable } from './terminal';
import { UPKEEP_COMMANDS } from './upkeep';
import { addWorkbenchCommands } from './workbench';
import { addWorkspaceCommands } from './workspace';

const GROUPS = [
  addWorkbenchCommands,
  addDoctorCommand,
  addSessionCommands,
  addWorkspaceCommands,
  addTaskCommands,
  ...AUTHORING_COMMANDS,
  addResultCommands,
  ...ROLLOUTS_COMMANDS,
  ...REPORTS_COMMANDS,
  ...AUDIT_COMMANDS,
  ...EFFECTS_COMMANDS,
  ...LEDGER_COMMANDS,
  ...MODELS_COMMANDS,
  addRecordCommands,
  ...UPKEEP_COMMANDS,
];

const EXIT_HELP = `
Exit status:
  0 done, 1 an item failed, 2 bad input or usage, 3 nothing failed but an item is ungraded,
  70 a fault in Cutpoint, 130 cancelled

Start with:
  cutpoint doctor
  cutpoint sample
  cutpoint serve --open`;

export function newProgram(): Command {
  const program = new Command('cutpoint')
    .description(description)
    .version(version)
    .option('--library <dir>', "the library's folder (default: $CUTPOINT_LIBRARY, else the system's data folder)")
    .option('--json', 'print one JSON value')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeErr: (text) => process.stderr.write(printable(text)) })
    .addHelpText('after', EXIT_HELP)
    .exitOverride();
  for (const addCommands of GROUPS) addCommands(program);
  return program.commandsGroup('Help:').helpCommand('help [command]', 'Show the help of a command');
}
