// A random key for hashing secrets, so that the hashes cannot be guessed. It leaves the library only in a backup.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../../lib/node/disk';
import type { Library } from './library';

export const KEY_FILE = 'placeholders.key';

/** For where there is no library, or one that cannot be written to. */
const EPHEMERAL_KEY = randomBytes(32).toString('hex');

export function loadLocalKey(library: Library | undefined): string {
  if (!library) return EPHEMERAL_KEY;
  const file = path.join(library.folder, KEY_FILE);
  if (!fs.existsSync(file) && !library.db.readonly) {
    try {
      fs.writeFileSync(file, randomBytes(32).toString('hex'), { flag: 'wx', mode: 0o600, flush: true });
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
  return (fs.existsSync(file) && fs.readFileSync(file, 'utf8')) || EPHEMERAL_KEY;
}
