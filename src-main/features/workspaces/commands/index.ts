export { SESSION_COMMANDS } from './sessions';
export { WORKSPACE_COMMANDS } from './workspace';
