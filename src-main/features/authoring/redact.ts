// Takes out of a task what nobody else should read: private values, and answers in its git history.
import { notFound } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { listSome } from '../../lib/words';
import { readHistory, rewriteHistory } from '../../platform/git/history';
import { replaceCredentials } from '../tasks/credentials';
import { replaceValues } from '../tasks/replace-values';
import { type Dismissal, type Redaction, TASK_PARTS } from '../tasks/shared/task';
import type { Task } from '../tasks/task';
import { createTaskCheckContext } from './check/context';
import { type Exposure, findDismissal, scanPrivacy } from './check/privacy';
import { describeProblemLocation } from './shared/check';

export interface RedactionOutcome {
  redactions: Redaction[];
  warnings: string[];
}

const OWNER = /[^\\/]+$/;

/** One person keeps one number, however their address or home folder is spelled. */
function assignPlaceholders(exposures: Exposure[], earlier: Redaction[]): Map<string, string> {
  const numbers = new Map<string, number>();
  const highestUsed = (kind: string): number => {
    const used = earlier.filter((redaction) => redaction.kind === kind && !redaction.file);
    return Math.max(0, ...used.map(({ placeholder }) => Number(/\d+/.exec(placeholder)?.[0])));
  };
  return new Map(
    exposures.map(({ kind, value }) => {
      const person = kind === 'email' ? value : OWNER.exec(value)?.[0];
      const identity = `${kind} ${kind === 'secret' ? value : person?.toLowerCase()}`;
      const n =
        numbers.get(identity) ??
        highestUsed(kind) + 1 + [...numbers.keys()].filter((other) => other.startsWith(kind)).length;
      numbers.set(identity, n);
      const forms = {
        secret: `REDACTED-SECRET-${n}`,
        email: `person-${n}@redacted.invalid`,
        'home-path': value.replace(OWNER, `user${n}`),
      };
      return [value, forms[kind]];
    }),
  );
}

/** Replaces private values in place, except those dismissed in the task or its project. `key` is the local key. */
export async function redactTask(
  task: Task,
  projectDismissals: Dismissal[],
  key: string,
  progress: Progress,
): Promise<RedactionOutcome> {
  const dismissals = [...(task.provenance.dismissed ?? []), ...projectDismissals];
  const scan = async (): Promise<Exposure[]> => (await scanPrivacy(createTaskCheckContext(task), progress)).exposures;
  const dismissedValues = new Set(
    (await scan()).flatMap((found) => (findDismissal(found, dismissals) ? found.value : [])),
  );
  const scanUndismissed = async (): Promise<Exposure[]> =>
    (await scan()).filter(({ value }) => !dismissedValues.has(value));
  const earlier = [...(task.provenance.redactions ?? [])];

  progress.report('Redacting');
  replaceCredentials(task, key, { kept: dismissedValues });
  const credentials = (task.provenance.redactions ?? []).filter(
    (redaction) => !earlier.some(({ placeholder }) => placeholder === redaction.placeholder),
  );
  const exposures = await scanUndismissed();
  if (exposures.length === 0) return { redactions: credentials, warnings: [] };
  const placeholders = assignPlaceholders(exposures, earlier);
  const replacements = exposures.map((found) => ({ ...found, placeholder: placeholders.get(found.value) ?? '' }));
  const inHistory = exposures.some(({ places }) => places.some(({ part }) => part === 'history'));
  replaceValues(task, replacements, inHistory);

  const remaining = await scanUndismissed();
  const redactions = replacements
    .filter(({ value }) => !remaining.some((exposure) => exposure.value === value))
    .map(({ kind, placeholder, places }) => ({
      kind,
      placeholder,
      parts: [...new Set(places.map(({ part }) => part))],
    }));
  task.provenance.redactions = [...(task.provenance.redactions ?? []), ...redactions];
  const warnings = remaining.map(({ label, places }) => {
    const where = listSome([...new Set(places.map(describeProblemLocation))], 3);
    return `${label} still stands in ${where}, where it cannot be replaced. Drop or scrub that file.`;
  });
  return { redactions: [...credentials, ...redactions], warnings };
}

/**
 * Empties every version of a file in the task's git histories, except the workspace's current one. `name` may also be
 * a commit or tag as `check` names it, whose message is then removed.
 */
export function scrubHistory({ id, parts }: Task, name: string): { emptied: number } {
  const current = parts.workspace?.entries.get(name);
  const currentBytes = current?.kind === 'file' ? current.content.read() : undefined;
  const emptied = new Set<string>();
  for (const part of TASK_PARTS) {
    const folder = parts[part];
    if (!folder?.git) continue;
    const replacements = new Map<string, Buffer>();
    for (const { name: objectName, type, oid, bytes } of readHistory(folder.git)) {
      if (objectName !== name || !bytes?.length || currentBytes?.equals(bytes)) continue;
      const header = type === 'blob' ? '' : `${bytes.toString('latin1').split('\n\n')[0]}\n\nRemoved\n`;
      replacements.set(bytes.toString('latin1'), Buffer.from(header, 'latin1'));
      emptied.add(oid);
    }
    if (replacements.size > 0)
      folder.git = rewriteHistory(folder.git, (bytes) => replacements.get(bytes.toString('latin1')) ?? bytes);
  }
  if (emptied.size > 0) return { emptied: emptied.size };
  throw notFound(`The git history of ${id} holds no ${name} that differs from the workspace’s.`);
}
