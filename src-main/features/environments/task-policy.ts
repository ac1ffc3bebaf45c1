import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import { Environments } from './environments';
import type { Task } from '../tasks/task';
import { type Engine, perEngine } from '../../rpc/engine';
import { type SandboxInput, buildSandboxPolicy } from '../workspaces/sandbox-policy';

export const environmentCache = perEngine((engine) => new Environments(engine.folder, () => engine.existingLibrary));

/** The sandbox that a task's set-up command, agents and checks run in. */
export function buildTaskPolicy(engine: Engine, task: Task, input: SandboxInput): SandboxPolicy {
  const { project, session } = task.provenance;
  return environmentCache(engine).policyFor(task, buildSandboxPolicy(engine, input, [task.id, project, session?.root]));
}
