import type { Command } from 'commander';

export const LEDGER_COMMANDS: ((program: Command) => void)[] = [];
