// Scans tasks for secrets before they leave the library, in the exact version that is exported.
import type { Progress } from '../../lib/progress';
import { count, listSome } from '../../lib/words';
import { isLarge } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import { type AllowedSecrets, ExportGate } from '../../platform/secrets/export-gate';
import { TASK_PARTS } from '../tasks/shared/task';
import type { Task } from '../tasks/task';
import { createTaskCheckContext } from './check/context';
import { type Exposure, findDismissal, scanPrivacy } from './check/privacy';
import { listProjectDismissals } from './dismissal-store';
import { describeProblemLocation, type ProblemLocation } from './shared/check';

export const REDACT_FIRST =
  'Run `cutpoint redact` on the task, and share the version after that. A suite keeps the version that it was given, until you add the task again.';

const formatVersionedId = ({ id, version }: Task): string => (version === undefined ? id : `${id}@${version}`);

/** Reports the task's secrets to the gate, and returns a warning if it names people. `excluded` parts are not exported. */
export async function scanTaskForSecrets(
  gate: ExportGate,
  library: Library | undefined,
  task: Task,
  excluded: ProblemLocation['part'][] = [],
): Promise<string[]> {
  const { exposures, unreadHistories } = await scanPrivacy(createTaskCheckContext(task), gate.progress);
  const dismissals = [...(task.provenance.dismissed ?? []), ...listProjectDismissals(library, task)];
  const personal: Exposure[] = [];
  for (const exposure of exposures) {
    const { kind, value, name, what } = exposure;
    const places = exposure.places.filter(({ part, of }) => !excluded.includes(of ?? part));
    if (findDismissal(exposure, dismissals)) gate.ignoreValue(value);
    else if (kind === 'secret')
      for (const place of places)
        gate.addSecret(`${describeProblemLocation(place)} of ${formatVersionedId(task)}`, { kind: what, value, name });
    else if (places.length > 0) personal.push(exposure);
  }
  for (const part of unreadHistories)
    if (!excluded.includes(part)) gate.addUnsearched(`the git history of ${formatVersionedId(task)}`);
  // `check` runs after every edit and skips large files, so they are scanned here.
  for (const part of TASK_PARTS.filter((name) => !excluded.includes(name)))
    for (const [path, entry] of task.parts[part]?.entries ?? [])
      if (entry.kind === 'file' && isLarge(entry.content))
        await gate.scanFile(`${part}/${path} of ${formatVersionedId(task)}`, path, entry.content);

  if (personal.length === 0) return [];
  const values = personal.map(({ value }) => value);
  return [
    `${formatVersionedId(task)} names ${count(personal.length, 'e-mail address or home folder', 'e-mail addresses and home folders')}: ${listSome(values, 3)}. Before you share it, \`cutpoint redact\` replaces them.`,
  ];
}

/** Throws if a secret would leave with the tasks. Returns warnings. */
export async function requireShareable(
  library: Library | undefined,
  tasks: Task[],
  input: AllowedSecrets & { excluded?: ProblemLocation['part'][] },
  progress: Progress,
): Promise<string[]> {
  const gate = new ExportGate(input, progress);
  const warnings: string[] = [];
  for (const task of tasks) warnings.push(...(await scanTaskForSecrets(gate, library, task, input.excluded)));
  return [...gate.enforce(REDACT_FIRST), ...warnings];
}
