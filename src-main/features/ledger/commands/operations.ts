// `ledger OPERATION` is an agent's and `ledger admin OPERATION` the administrator's. Both are generated.
import { callRoute, command, type CommandList, type CommandSpec, type RouteName } from '../../../cli/command';
import { kebabCase } from '../../../cli/params';
import { type LedgerOperation, listOperations } from '../agent-api/operations';
import { agentRouter } from '../agent-api/router';
import { adminRouter } from '../routes';
import { LEDGER_PROFILE } from '.';
import { operationInput } from './input';
import { operationOutput } from './output';
import { profileCommand } from './profiles';
import { workCommand } from './work';

const hasCommand = ({ example }: LedgerOperation): boolean => example !== undefined;

const declare = ({ name, summary, details, example }: LedgerOperation): ReturnType<typeof command> =>
  command(`${kebabCase(name)} ${example}`.trim(), details ? `${summary}. ${details}` : summary, summary);

function toAdminCommand(operation: LedgerOperation): CommandSpec {
  const route = `ledger.${operation.name}` as RouteName;
  return declare(operation)
    .takes({ readInput: operationInput(operation) })
    .runs([route], async ({ api }, { readInput }) =>
      operationOutput(await callRoute(api, route, await readInput()), operation),
    );
}

function toAgentCommand(operation: LedgerOperation): CommandSpec {
  return declare(operation)
    .takes({ readInput: operationInput(operation), profile: LEDGER_PROFILE })
    .runs(['ledger.agent'], async ({ api }, { readInput, profile }) => {
      const input = { ...(await readInput()), profile };
      return operationOutput(await callRoute(api, `ledger.agent.${operation.name}` as RouteName, input), operation);
    });
}

export const ledgerSubcommands = (mcpCommand: CommandSpec): CommandList => [
  'Administrator:',
  command('admin add-project speed', 'Run this library’s projects, objectives and agents').groups(
    listOperations(adminRouter).filter(hasCommand).map(toAdminCommand),
  ),
  'Agent:',
  profileCommand,
  workCommand,
  mcpCommand,
  'Operations:',
  ...listOperations(agentRouter).filter(hasCommand).map(toAgentCommand),
];
