// A report quotes deliveries and commands. The secrets among those words are masked before anything is made of them.
import { isDistinctive, secretsInFile } from '../../platform/file-secrets';
import { isCredentialFile } from '../../platform/credential-files';
import { isLarge } from '../../platform/folder';
import type { Library } from '../../platform/library/library';
import { maskSecrets } from '../../platform/secrets';
import type { RunSet } from '../../reports/runs';
import { getSuite } from '../../rollouts/store';
import { loadTask } from '../../tasks/store';
import { partOf } from '../../tasks/task';

/** Evidence may quote a value without the name that makes it a secret, so the suite's own tasks tell which are. */
export async function secretsOfSuite(library: Library, suite: string, everyFile: boolean): Promise<string[]> {
  const values = new Set<string>();
  for (const { task, version } of getSuite(library, suite).tasks) {
    for (const [path, entry] of partOf(await loadTask(library, task, version), 'workspace').entries) {
      if (entry.kind !== 'file' || isLarge(entry.content) || !(everyFile || isCredentialFile(path))) continue;
      for (const { value } of await secretsInFile(path, entry.content)) if (isDistinctive(value)) values.add(value);
    }
  }
  return [...values];
}

const APART = '\n\0\n';

export async function maskedRuns(set: RunSet, known: string[]): Promise<RunSet> {
  const words = [
    ...set.warnings,
    ...set.tasks.map(({ title }) => title),
    ...set.runs.flatMap(({ error, items }) => [error, ...items.flatMap(({ text, evidence }) => [text, evidence])]),
  ];
  const texts = [...new Set(words.filter((text) => text !== undefined))];
  // Most reports hold no secret, and one search of the whole is much faster than one of each text.
  const whole = texts.join(APART);
  if ((await maskSecrets(whole, known)) === whole) return set;
  const masked = new Map<string | undefined, string>();
  for (const text of texts) masked.set(text, await maskSecrets(text, known));
  return {
    ...set,
    warnings: [...set.warnings.map((text) => masked.get(text) ?? text), 'Secrets in this report are masked.'],
    tasks: set.tasks.map((task) => ({ ...task, title: masked.get(task.title) ?? task.title })),
    runs: set.runs.map((run) => ({
      ...run,
      error: masked.get(run.error),
      items: run.items.map((item) => ({ ...item, text: masked.get(item.text), evidence: masked.get(item.evidence) })),
    })),
  };
}
