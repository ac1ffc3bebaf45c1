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
  const taken = (kind: string): number => {
    const used = earlier.filter((one) => one.kind === kind && !one.file);
    return Math.max(0, ...used.map(({ placeholder }) => Number(/\d+/.exec(placeholder)?.[0])));
  };
  return new Map(
    exposures.map(({ kind, value }) => {
      const person = kind === 'email' ? value : OWNER.exec(value)?.[0];
      const identity = `${kind} ${kind === 'secret' ? value : person?.toLowerCase()}`;
      const n =
        numbers.get(identity) ?? taken(kind) + 1 + [...numbers.keys()].filter((other) => other.startsWith(kind)).length;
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

/** Changes the task in place. A value whose problem was dismissed, there or in its `project`, stays. */
export async function redactTask(
  task: Task,
  project: Dismissal[],
  key: string,
  progress: Progress,
): Promise<RedactionOutcome> {
  const dismissals = [...(task.provenance.dismissed ?? []), ...project];
  const scan = async (): Promise<Exposure[]> => (await scanPrivacy(createTaskCheckContext(task), progress)).exposures;
  const kept = new Set((await scan()).flatMap((one) => (findDismissal(one, dismissals) ? one.value : [])));
  const open = async (): Promise<Exposure[]> => (await scan()).filter(({ value }) => !kept.has(value));
  const earlier = new Set(task.provenance.redactions);

  progress.report('Redacting');
  replaceCredentials(task, key, { kept });
  const entered = (task.provenance.redactions ?? []).filter(
    (one) => ![...earlier].some(({ placeholder }) => placeholder === one.placeholder),
  );
  const exposures = await open();
  if (exposures.length === 0) return { redactions: entered, warnings: [] };
  const placeholders = assignPlaceholders(exposures, [...earlier]);
  const replacements = exposures.map((one) => ({ ...one, placeholder: placeholders.get(one.value) ?? '' }));
  const inHistory = exposures.some(({ places }) => places.some(({ part }) => part === 'history'));
  replaceValues(task, replacements, inHistory);

  const left = await open();
  const redactions = replacements
    .filter(({ value }) => !left.some((one) => one.value === value))
    .map(({ kind, placeholder, places }) => ({
      kind,
      placeholder,
      parts: [...new Set(places.map(({ part }) => part))],
    }));
  task.provenance.redactions = [...(task.provenance.redactions ?? []), ...redactions];
  const warnings = left.map(({ label, places }) => {
    const where = listSome([...new Set(places.map(describeProblemLocation))], 3);
    return `${label} still stands in ${where}, where it cannot be replaced. Drop or scrub that file.`;
  });
  return { redactions: [...entered, ...redactions], warnings };
}

/**
 * Empties each version of a file in the task's histories, but the one that stands in the workspace. `name` may also be
 * a commit or tag as `check` names it, which then loses its message.
 */
export function scrubHistory({ id, parts }: Task, name: string): { emptied: number } {
  const current = parts.workspace?.entries.get(name);
  const stays = current?.kind === 'file' ? current.content.read() : undefined;
  const emptied = new Set<string>();
  for (const part of TASK_PARTS) {
    const folder = parts[part];
    if (!folder?.git) continue;
    const next = new Map<string, Buffer>();
    for (const { name: own, type, oid, bytes } of readHistory(folder.git)) {
      if (own !== name || !bytes?.length || stays?.equals(bytes)) continue;
      const header = type === 'blob' ? '' : `${bytes.toString('latin1').split('\n\n')[0]}\n\nRemoved\n`;
      next.set(bytes.toString('latin1'), Buffer.from(header, 'latin1'));
      emptied.add(oid);
    }
    if (next.size > 0) folder.git = rewriteHistory(folder.git, (bytes) => next.get(bytes.toString('latin1')) ?? bytes);
  }
  if (emptied.size > 0) return { emptied: emptied.size };
  throw notFound(`The git history of ${id} holds no ${name} that differs from the workspace’s.`);
}
