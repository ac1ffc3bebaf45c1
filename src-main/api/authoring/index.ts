import { calibration, controls } from './calibration';
import { check } from './check';
import { drafting } from './draft-estimate';
import { background, proposals } from './drafts';
import { suggestions } from './suggestions';

export const authoringRoutes = { suggestions, background, proposals, drafting, check, calibration, controls };
