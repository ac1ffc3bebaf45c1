// A report quotes deliveries and commands, so secrets are masked in its runs before it is built.
import { isLarge } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import { isCredentialFile } from '../../platform/secrets/credential-files';
import { findFileSecrets, isDistinctiveSecret } from '../../platform/secrets/file-secrets';
import { maskStrings } from '../../platform/secrets/secrets';
import { getSuite } from '../rollouts/suite-store';
import { loadTask } from '../tasks/store';
import { taskPart } from '../tasks/task';
import type { RunSet } from './runs';

/** Evidence may quote a value without the name that makes it a secret, so the suite's own tasks tell which are. */
export async function listSuiteSecrets(library: Library, suite: string, everyFile: boolean): Promise<string[]> {
  const values = new Set<string>();
  for (const { task, version } of getSuite(library, suite).tasks) {
    for (const [path, entry] of taskPart(await loadTask(library, task, version), 'workspace').entries) {
      if (entry.kind !== 'file' || isLarge(entry.content) || !(everyFile || isCredentialFile(path))) continue;
      for (const { value } of await findFileSecrets(path, entry.content))
        if (isDistinctiveSecret(value)) values.add(value);
    }
  }
  return [...values];
}

export async function maskRuns(set: RunSet, known: string[]): Promise<RunSet> {
  const masked = await maskStrings(set, known);
  return masked === set ? set : { ...masked, warnings: [...masked.warnings, 'Secrets in this report are masked.'] };
}
