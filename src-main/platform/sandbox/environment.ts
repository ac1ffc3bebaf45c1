// A task's environment is what its set-up command installed. It is built once, and shown in each workspace copy.
export { buildEnvironment, type EnvironmentInput, loadEnvironment } from './environment-build';
export { hasRealParents } from './environment-files';
export {
  applyEnvironment,
  canMount,
  environmentAccess,
  findFilesFolder,
  mountFolders,
  type BuildCache,
  shareBuildCache,
  type TaskEnvironment,
} from './environment-use';
