import type { Command } from 'commander';

export const EFFECTS_COMMANDS: ((program: Command) => void)[] = [];
