// A random key that only a backup takes out of its library. Without it, a hash made with it tells nothing.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Library } from './library';

export const KEY_FILE = 'placeholders.key';

/** For where there is no library, or one that cannot be written to. */
const PASSING = randomBytes(32).toString('hex');

export function localKey(library: Library | undefined): string {
  if (!library) return PASSING;
  const file = path.join(library.folder, KEY_FILE);
  if (!fs.existsSync(file) && !library.db.readonly) {
    try {
      fs.writeFileSync(file, randomBytes(32).toString('hex'), { flag: 'wx', mode: 0o600, flush: true });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
  return (fs.existsSync(file) && fs.readFileSync(file, 'utf8')) || PASSING;
}
