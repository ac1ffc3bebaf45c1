// The `cutpoint` program: every command, in the order of the help.
import { Command } from 'commander';
import { description, version } from '../../../package.json';
import type { CommandList } from '../../cli/command';
import { addCommands, type EngineLoader } from '../../cli/run';
import { printable } from '../../cli/terminal';
import { setupCommand } from '../../features/agents/commands';
import { auditCommand } from '../../features/audits/commands';
import { AUTHORING_COMMANDS } from '../../features/authoring/commands';
import { cutCommand, CUTTING_SUBCOMMANDS, draftAtCutCommand } from '../../features/cutting/commands';
import { doctorCommand } from '../../features/doctor/commands';
import { environmentCommand } from '../../features/environments/commands';
import { ledgerCommand } from '../../features/ledger/commands';
import { jobsCommand, libraryCommand, trashCommand } from '../../features/maintenance/commands';
import { mineCommand, minedCommand } from '../../features/mining/commands';
import { modelCommands } from '../../features/models/commands';
import { recordCommand } from '../../features/recorder/commands';
import { reportCommand } from '../../features/reports/commands';
import { evalJudgeCommand, RESULT_COMMANDS, REVIEW_COMMANDS } from '../../features/results/commands';
import { HARBOR_COMMANDS, ROLLOUT_COMMANDS, suiteCommand } from '../../features/rollouts/commands';
import { sampleCommand } from '../../features/sample/commands';
import { effectsCommand } from '../../features/studies/commands';
import { taskCommands } from '../../features/tasks/commands';
import { SESSION_COMMANDS } from '../../features/workspaces/commands';
import { workspaceCommands } from '../../features/workspaces/commands/workspace';
import { mcpCommand, serveCommand } from './servers';

export const COMMANDS: CommandList = [
  ['Workbench:', serveCommand, sampleCommand, libraryCommand, jobsCommand, doctorCommand],
  ['Sessions:', ...SESSION_COMMANDS],
  ['Mining:', mineCommand, minedCommand],
  ['Workspaces:', ...workspaceCommands([draftAtCutCommand])],
  ['Tasks:', cutCommand, ...taskCommands(CUTTING_SUBCOMMANDS)],
  ['Authoring:', ...AUTHORING_COMMANDS],
  ['Results:', ...RESULT_COMMANDS],
  ['Rollouts:', ...ROLLOUT_COMMANDS, suiteCommand, setupCommand, environmentCommand],
  ['Reports:', reportCommand, ...HARBOR_COMMANDS],
  ['Audits:', auditCommand],
  ['Studies:', effectsCommand],
  ['Ledger:', ledgerCommand(mcpCommand)],
  ['Models:', ...modelCommands([evalJudgeCommand]), ...REVIEW_COMMANDS],
  ['Recorder:', recordCommand],
  ['Library:', trashCommand],
].flat();

const EXIT_HELP = `
Exit status:
  0 done, 1 an item failed, 2 bad input or usage, 3 nothing failed but an item is ungraded,
  70 a fault in Cutpoint, 130 cancelled

Start with:
  cutpoint doctor
  cutpoint sample
  cutpoint mine
  cutpoint serve --open`;

const loadEngine: EngineLoader = async (library) => {
  const { connect, createEngine } = await import('../../app');
  const engine = createEngine({ library });
  return { engine, connect: (report, signal) => connect({ engine, report }, signal) };
};

export function createProgram(): Command {
  const program = new Command('cutpoint')
    .description(description)
    .version(version)
    .option('--library <dir>', "the library's folder (default: $CUTPOINT_LIBRARY, else the system's data folder)")
    .option('--json', 'print one JSON value')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeErr: (text) => process.stderr.write(printable(text)) })
    .addHelpText('after', EXIT_HELP)
    .exitOverride();
  addCommands(program, COMMANDS, loadEngine);
  return program.commandsGroup('Help:').helpCommand('help [command]', 'Show the help of a command');
}
