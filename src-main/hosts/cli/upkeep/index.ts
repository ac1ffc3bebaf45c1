import type { Command } from 'commander';

export const UPKEEP_COMMANDS: ((program: Command) => void)[] = [];
