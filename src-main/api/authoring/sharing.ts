// Scans tasks for secrets before they leave the library, in the exact version that is exported.
import { dismissalOf, type Exposure, scanPrivacy } from '../../authoring/check/privacy';
import { subjectOf } from '../../authoring/check/subject';
import { projectDismissals } from '../../authoring/dismissals';
import { describePlace, type Place } from '../../model/check';
import type { Progress } from '../../model/job';
import { TASK_PARTS } from '../../model/task';
import { count, listSome } from '../../model/words';
import { isLarge } from '../../platform/folder';
import { type Allowing, Gate } from '../../platform/gate';
import type { Library } from '../../platform/library/library';
import type { Task } from '../../tasks/task';

export const REDACT_FIRST =
  'Run `cutpoint redact` on the task, and share the version after that. A suite keeps the version that it was given, until you add the task again.';

const formatVersionedId = ({ id, version }: Task): string => (version === undefined ? id : `${id}@${version}`);

/** Reports the task's secrets to the gate, and returns a warning if it names people. `excluded` parts are not exported. */
export async function showTask(
  gate: Gate,
  library: Library | undefined,
  task: Task,
  excluded: Place['part'][] = [],
): Promise<string[]> {
  const { exposures, unreadHistories } = await scanPrivacy(subjectOf(task), gate.progress);
  const dismissals = [...(task.provenance.dismissed ?? []), ...projectDismissals(library, task)];
  const personal: Exposure[] = [];
  for (const exposure of exposures) {
    const { kind, value, name, what } = exposure;
    const places = exposure.places.filter(({ part, of }) => !excluded.includes(of ?? part));
    if (dismissalOf(exposure, dismissals)) gate.clear(value);
    else if (kind === 'secret')
      for (const place of places)
        gate.note(`${describePlace(place)} of ${formatVersionedId(task)}`, { kind: what, value, name });
    else if (places.length > 0) personal.push(exposure);
  }
  for (const part of unreadHistories)
    if (!excluded.includes(part)) gate.unsearched(`the git history of ${formatVersionedId(task)}`);
  // `check` runs after every edit, and so leaves the large files to this one time.
  for (const part of TASK_PARTS.filter((one) => !excluded.includes(one)))
    for (const [path, entry] of task.parts[part]?.entries ?? [])
      if (entry.kind === 'file' && isLarge(entry.content))
        await gate.file(`${part}/${path} of ${formatVersionedId(task)}`, path, entry.content);

  if (personal.length === 0) return [];
  const values = listSome(
    personal.map(({ value }) => value),
    3,
  );
  return [
    `${formatVersionedId(task)} names ${count(personal.length, 'e-mail address or home folder', 'e-mail addresses and home folders')}: ${values}. Before you share it, \`cutpoint redact\` replaces them.`,
  ];
}

/** Throws if a secret would leave with the tasks. Returns warnings. */
export async function passTasks(
  library: Library | undefined,
  tasks: Task[],
  input: Allowing & { excluded?: Place['part'][] },
  progress: Progress,
): Promise<string[]> {
  const gate = new Gate(input, progress);
  const warnings: string[] = [];
  for (const task of tasks) warnings.push(...(await showTask(gate, library, task, input.excluded)));
  return [...gate.pass(REDACT_FIRST), ...warnings];
}
