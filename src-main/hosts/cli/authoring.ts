import type { Command } from 'commander';
import { addCalibrationCommands } from './calibration';
import { addCheckCommands } from './check';
import { addDraftCommands } from './drafts';

export const AUTHORING_COMMANDS: ((program: Command) => void)[] = [
  addDraftCommands,
  addCheckCommands,
  addCalibrationCommands,
];
