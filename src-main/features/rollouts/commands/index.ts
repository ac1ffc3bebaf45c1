export { HARBOR_COMMANDS } from './harbor';
export { ROLLOUT_COMMANDS } from './rollouts';
export { suiteCommand } from './suites';
