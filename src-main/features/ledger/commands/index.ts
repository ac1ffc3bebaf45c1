// `ledger`. Its subcommands are generated from its routers, so they are loaded only when it is named.
import { command, type CommandSpec } from '../../../cli/command';
import { option } from '../../../cli/params';

export const LEDGER_PROFILE = option(
  '--profile <name>',
  'which agent this is (default: $CUTPOINT_LEDGER_PROFILE, else the only one)',
);

/** `mcpCommand` starts a host, which a feature may not import. */
export const ledgerCommand = (mcpCommand: CommandSpec): CommandSpec =>
  command('ledger admin projects', 'Follow research ideas from proposal to adoption').groups(async () =>
    (await import('./operations')).ledgerSubcommands(mcpCommand),
  );
