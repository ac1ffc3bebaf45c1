import type { Command } from 'commander';
import { define } from '../options';

/** Its commands are generated from the routers, which no other command should have to load. */
function addLedgerCommand(program: Command): void {
  program.commandsGroup('Ledger:');
  const ledger = define(program, 'ledger', 'Follow research ideas from proposal to adoption', 'ledger admin projects');
  ledger.addHelpText('after', () =>
    ledger.commands.length > 0 ? '' : '\n`cutpoint ledger --help` lists its commands.',
  );
  program.hook('preSubcommand', async (_, command) => {
    if (command === ledger) (await import('./commands')).addLedgerCommands(ledger);
  });
}

export const LEDGER_COMMANDS = [addLedgerCommand];
