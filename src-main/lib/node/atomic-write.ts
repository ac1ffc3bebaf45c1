// Atomic writes: content goes to a temporary file beside the target and is renamed over it, so no reader sees a part.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** `write` fills the temporary file, at once or with a promise. If it fails, the target is left as it was. */
export function writeAtomic<T extends void | Promise<void>>(target: string, write: (temporary: string) => T): T {
  const temporary = path.join(path.dirname(target), `.cutpoint-${randomUUID()}`);
  const commit = (): void => fs.renameSync(temporary, target);
  const cleanUp = (): void => fs.rmSync(temporary, { force: true });
  try {
    const written = write(temporary);
    return (written ? written.then(commit).finally(cleanUp) : commit()) as T;
  } catch (error) {
    cleanUp();
    throw error;
  }
}
