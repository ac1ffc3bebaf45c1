// Everything that holds an answer, and so stays out of a sandbox's sight.
import path from 'node:path';
import { z } from 'zod';
import { isWithin, realPath, requireFolder, statOf } from '../../platform/disk';
import { withGpus } from '../../platform/sandbox/gpus';
import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import { keptProjectFolders } from '../../replay/kept-project';
import { agentHomes } from '../../sessions/discovery';
import { listSessions } from '../../sessions/store';
import { knownTaskFolders } from '../../tasks/store';
import type { Task } from '../../tasks/task';
import type { Engine } from '../engine';

export const SandboxInput = z.object({
  noSandbox: z.boolean().optional(),
  /** Folders that commands may read. */
  allow: z.array(z.string()).optional(),
  /** Environment variables that commands get, by name. */
  variables: z.array(z.string()).optional(),
  gpus: z.boolean().optional(),
});
export type SandboxInput = z.infer<typeof SandboxInput>;

/** A session may have been started in `/` or `/usr`. To hide that would leave a command with no programs. */
const holdsTheSystem = (folder: string): boolean =>
  ['/bin/sh', '/usr/bin/env', '/etc/passwd'].some((file) => isWithin(folder, file) || isWithin(folder, realPath(file)));

export function sandboxPolicy(engine: Engine, input: SandboxInput, alsoHidden: (string | undefined)[]): SandboxPolicy {
  const library = engine.existingLibrary;
  const known = library && [
    ...knownTaskFolders(library),
    ...keptProjectFolders(library),
    ...listSessions(library).map(({ log }) => log),
  ];
  const hidden = [engine.folder, ...agentHomes(), ...(known ?? []), ...alsoHidden]
    .filter((place): place is string => place !== undefined && path.isAbsolute(place) && statOf(place) !== undefined)
    .map(realPath)
    .filter((place) => !holdsTheSystem(place));
  const policy = {
    hidden: [...new Set(hidden)],
    allowed: input.allow?.map((folder) => requireFolder(folder, 'The allowed folder')),
    variables: input.variables,
    off: input.noSandbox,
  };
  return input.gpus ? withGpus(policy) : policy;
}

/** What a task's set-up command, agents and checks run under. */
export function taskPolicy(engine: Engine, task: Task, input: SandboxInput): SandboxPolicy {
  const { project, session } = task.provenance;
  return engine.environments.policyFor(task, sandboxPolicy(engine, input, [task.id, project, session?.root]));
}
