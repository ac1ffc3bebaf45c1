import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import { type Engine, perEngine } from '../../rpc/engine';
import type { Task } from '../tasks/task';
import { buildSandboxPolicy, type SandboxInput } from '../workspaces/sandbox-policy';
import { Environments } from './environments';

export const environmentCache = perEngine((engine) => new Environments(engine.folder, () => engine.existingLibrary));

/** The sandbox that a task's set-up command, agents and checks run in. */
export function buildTaskPolicy(engine: Engine, task: Task, input: SandboxInput): SandboxPolicy {
  const { project, session } = task.provenance;
  return environmentCache(engine).policyFor(task, buildSandboxPolicy(engine, input, [task.id, project, session?.root]));
}
