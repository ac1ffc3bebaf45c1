import type { Command } from 'commander';
import { addLibraryCommands } from './library';
import { addTrashCommands } from './trash';

export const UPKEEP_COMMANDS: ((program: Command) => void)[] = [
  (program) => program.commandsGroup('Library:'),
  addTrashCommands,
  addLibraryCommands,
];
