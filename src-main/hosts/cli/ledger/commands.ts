// `ledger OPERATION` is an agent's and `ledger admin OPERATION` the administrator's. Both are generated.
import type { Command } from 'commander';
import { adminRouter } from '../../../api/ledger';
import { type AgentOperation, agentRouter } from '../../../api/ledger/agent';
import { agentClient } from '../../../api/ledger/client';
import { type Operation, operationsOf } from '../../../api/ledger/operations';
import { chooseProfile } from '../../../api/ledger/profiles';
import { define } from '../options';
import { perform } from '../perform';
import { generateCommand } from './generate';
import { addProfileCommands, takesProfile } from './profiles';
import { addWorkCommand } from './work';

type Procedures = Record<string, (input: unknown) => Promise<unknown>>;

const hasCommand = (operation: Operation): operation is Operation & { example: string } =>
  operation.example !== undefined;

export function addLedgerCommands(ledger: Command): void {
  ledger.commandsGroup('Administrator:');
  const admin = define(
    ledger,
    'admin',
    'Run this library’s projects, objectives and agents',
    'ledger admin add-project speed',
  );
  for (const operation of operationsOf(adminRouter).filter(hasCommand)) {
    generateCommand(admin, 'ledger admin', operation, async ({ api }, input) =>
      (api.ledger as unknown as Procedures)[operation.name]?.(input),
    );
  }

  ledger.commandsGroup('Agent:');
  addProfileCommands(ledger);
  addWorkCommand(ledger);
  takesProfile(
    define(
      ledger,
      'mcp',
      'Offer the operations as MCP tools, on standard input and output',
      'ledger mcp --profile lab',
    ),
  ).action(
    perform(async ({ engine, signal }, { profile }: { profile?: string }) => {
      const call = agentClient(engine, chooseProfile(profile), signal);
      await (await import('../../mcp/server')).serveTools(call, signal);
      return undefined;
    }),
  );

  ledger.commandsGroup('Operations:');
  for (const operation of operationsOf(agentRouter).filter(hasCommand)) {
    takesProfile(
      generateCommand(ledger, 'ledger', operation, ({ engine, signal }, input, { profile }) =>
        agentClient(engine, chooseProfile(profile), signal)(operation.name as AgentOperation, input),
      ),
    );
  }
}
