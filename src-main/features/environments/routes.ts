// Routes for what a task's set-up command builds. The command itself is a field of the task, set with `tasks.edit`.
import { z } from 'zod';
import { omitUndefined } from '../../lib/collections';
import { badInput } from '../../lib/errors';
import { requireFolder } from '../../lib/node/disk';
import { Base, requireUnchanged } from '../../lib/precondition';
import { inTransaction } from '../../platform/library/library';
import type { TaskEnvironment } from '../../platform/sandbox/environment';
import { normalizeNetwork } from '../../platform/sandbox/network';
import { Host } from '../../platform/sandbox/shared/host';
import { job, mutation, procedure } from '../../rpc/procedure';
import { listSessions } from '../sessions/store/store';
import { readTask, TaskInput } from '../tasks/find-task';
import { type Task, taskPart } from '../tasks/task';
import { SandboxInput } from '../workspaces/sandbox-policy';
import { listAllowedHosts, listUnallowedHosts, outlineEnvironment, setHostAllowed } from './environments';
import { readProjectDefaults, saveProjectDefaults } from './project-defaults';
import { suggestSetup } from './recipe/infer-recipe';
import { ProjectDefaults } from './shared/recipe';
import { REGISTRY_HOSTS } from './shared/registries';
import { buildTaskPolicy, environmentCache } from './task-policy';

function describeBuilt(built: TaskEnvironment, task: Task): { folders: string[]; files: string[]; made: string[] } {
  return { folders: built.folders, files: built.files, made: outlineEnvironment(built, taskPart(task, 'workspace')) };
}

export const environmentRoutes = {
  /** The task's set-up command, the one that its lock files suggest, the hosts that need approval, and what was built. */
  get: procedure.input(TaskInput).handler(async ({ context: { engine }, input }) => {
    const task = await readTask(engine, input);
    const built = environmentCache(engine).findBuilt(task);
    return {
      setup: task.text.setup,
      suggestion: suggestSetup(taskPart(task, 'workspace')),
      unallowedHosts: listUnallowedHosts(engine.existingLibrary, task),
      built: built && describeBuilt(built, task),
    };
  }),

  /** Runs the set-up now, unless it has been run. `fresh` throws the earlier work away first. */
  build: mutation('tasks')
    .input(TaskInput.extend(SandboxInput.shape).extend({ fresh: z.boolean().optional() }))
    .handler(
      job("Running the task's set-up", async (engine, input, { signal }) => {
        const task = await readTask(engine, input);
        if (input.fresh) environmentCache(engine).remove(task);
        const built = await buildTaskPolicy(engine, task, input).environment?.(signal);
        if (!built) throw badInput('The task has no set-up command.');
        return describeBuilt(built, task);
      }),
    ),

  /** Frees the space that all environments take. Each is built again when it is needed. */
  clear: mutation('tasks').handler(({ context }) => environmentCache(context.engine).remove()),

  /** What the author saved for a project, in place of the inferred set-up and test commands. */
  defaults: procedure
    .input(z.object({ project: z.string().min(1) }))
    .handler(({ context, input }) => readProjectDefaults(context.engine.existingLibrary, input.project) ?? {}),

  /** Changes the fields that are given. `clear` forgets the others. */
  setDefaults: mutation('tasks')
    .input(
      ProjectDefaults.extend({
        project: z.string().min(1),
        hosts: z.array(Host).optional(),
        clear: z.boolean().optional(),
        base: Base,
      }),
    )
    .handler(({ context: { engine }, input: { project, clear, base, ...given } }): ProjectDefaults => {
      normalizeNetwork({ hosts: given.hosts ?? [], ports: [] });
      return inTransaction(engine.library, () => {
        const saved = readProjectDefaults(engine.library, project);
        requireUnchanged(base, saved);
        if (!saved && !listSessions(engine.library).some(({ root }) => root === project))
          requireFolder(project, 'The project folder');
        const defaults = { ...(clear ? {} : saved), ...omitUndefined(given) };
        saveProjectDefaults(engine.library, project, Object.keys(defaults).length > 0 ? defaults : undefined);
        return defaults;
      });
    }),

  /** The hosts that set-up commands may name. */
  hosts: procedure.handler(({ context }) => ({
    registries: REGISTRY_HOSTS,
    allowed: listAllowedHosts(context.engine.existingLibrary),
  })),

  allowHosts: mutation('tasks')
    .input(z.object({ hosts: z.array(Host).min(1), allowed: z.boolean().default(true) }))
    .handler(({ context: { engine }, input: { hosts, allowed } }) => {
      normalizeNetwork({ hosts, ports: [] });
      for (const host of hosts) setHostAllowed(engine.library, host, allowed);
      return { allowed: listAllowedHosts(engine.library) };
    }),
};
