// The sandbox's policy: it hides every folder that may hold an answer, such as the library, logs and live projects.
import path from 'node:path';
import { z } from 'zod';
import { isWithin, realPath, requireFolder, tryStat } from '../../lib/node/disk';
import { withGpus } from '../../platform/sandbox/gpus';
import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import type { Engine } from '../../rpc/engine';
import { listStoredProjectFolders } from '../replay/store/stored-project';
import { agentHomes } from '../sessions/discovery/session-finder';
import { listSessions } from '../sessions/store/store';
import { listTaskFolders } from './hidden-folders';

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
const containsSystemFiles = (folder: string): boolean =>
  ['/bin/sh', '/usr/bin/env', '/etc/passwd'].some((file) => isWithin(folder, file) || isWithin(folder, realPath(file)));

export function buildSandboxPolicy(
  engine: Engine,
  input: SandboxInput,
  alsoHidden: (string | undefined)[],
): SandboxPolicy {
  const library = engine.existingLibrary;
  const known = library && [
    ...listTaskFolders(library),
    ...listStoredProjectFolders(library),
    ...listSessions(library).map(({ log }) => log),
  ];
  const hidden = [engine.folder, ...agentHomes(), ...(known ?? []), ...alsoHidden]
    .filter((place): place is string => place !== undefined && path.isAbsolute(place) && tryStat(place) !== undefined)
    .map(realPath)
    .filter((place) => !containsSystemFiles(place));
  const policy = {
    hidden: [...new Set(hidden)],
    allowed: input.allow?.map((folder) => requireFolder(folder, 'The allowed folder')),
    variables: input.variables,
    off: input.noSandbox,
  };
  return input.gpus ? withGpus(policy) : policy;
}
