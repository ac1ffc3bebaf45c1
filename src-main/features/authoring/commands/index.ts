import { CALIBRATION_COMMANDS } from './calibration';
import { CHECK_COMMANDS } from './check';
import { DRAFT_COMMANDS } from './drafts';

export const AUTHORING_COMMANDS = [...DRAFT_COMMANDS, ...CHECK_COMMANDS, ...CALIBRATION_COMMANDS];
