// The log that an agent attaches is untrusted text. Whatever paths it names, nothing outside the upload is read.
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError } from '../../../lib/errors';
import { hasErrorCode, isWithin, removeScratch, tryStat } from '../../../lib/node/disk';
import type { Library } from '../../../platform/library/library';
import { makeScratch } from '../../../platform/sandbox/sandbox';
import { DISK_FILES, type LogFiles } from '../../sessions/files/log-files';
import { readSession } from '../../sessions/read';
import type { Session } from '../../sessions/shared/session';
import { toPackedPath } from '../../sessions/store/pack-log';
import { listSessions } from '../../sessions/store/store';
import { LedgerError } from '../shared/errors';
import type { LedgerAgentInput } from '../shared/inputs';

export type LogUpload = Pick<LedgerAgentInput<'attach'>, 'log' | 'name' | 'companions'>;

/** Log readers look for side files in the folders above a log, so those have to be inside the scratch folder. */
const UPLOAD_FOLDER = 'agent/home/logs/upload';

/** Writes the upload to a scratch folder while `work` runs. `work` gets the log's path and that folder. */
export async function withUpload<T>(
  { log, name, companions }: LogUpload,
  work: (log: string, scratch: string) => Promise<T>,
): Promise<T> {
  const scratch = makeScratch();
  try {
    for (const file of [{ name, text: log }, ...companions]) {
      const target = path.join(scratch, UPLOAD_FOLDER, file.name);
      try {
        fs.mkdirSync(path.dirname(target), { recursive: true });
        fs.writeFileSync(target, file.text, { flag: 'wx' });
      } catch (error) {
        if (!hasErrorCode(error, 'EEXIST', 'ENOTDIR')) throw error;
        throw new LedgerError('bad-input', `The name ${file.name} clashes with another of the upload.`);
      }
    }
    return await work(path.join(scratch, UPLOAD_FOLDER, name), scratch);
  } finally {
    removeScratch(scratch);
  }
}

/** Reads the log as an import would, and refuses it if that reaches outside `scratch`. An import is then safe. */
export async function readConfinedLog(log: string, scratch: string): Promise<Session> {
  let reachedOutside = false;
  const inside = (place: string): boolean => isWithin(scratch, place) || !(reachedOutside = true);
  const files: LogFiles = {
    list: (folder, depth) => (inside(folder) ? DISK_FILES.list(folder, depth) : []),
    size: (file) => (inside(file) ? DISK_FILES.size(file) : 0),
    blocks: (file) => (inside(file) ? DISK_FILES.blocks(file) : []),
    // No upload needs a git repository, and one could refer to objects anywhere.
    repository: (gitdir) => void (inside(gitdir) && DISK_FILES.repository(gitdir) && (reachedOutside = true)),
  };
  const session = await readSession(log, files).catch((error: unknown) => {
    if (!(error instanceof CutpointError)) throw error;
    throw new LedgerError('not-a-session', error.message.replaceAll(path.join(scratch, UPLOAD_FOLDER, path.sep), ''));
  });
  if (reachedOutside) throw new LedgerError('not-a-session', 'The log refers to files outside the upload.');
  return session;
}

/** Why the import needs consent: replay reads a session's folder, and uses its other sessions as evidence. */
export function findReasonForConsent(library: Library, { root, format, nativeId }: Session): string | undefined {
  const known = listSessions(library);
  if (known.some((other) => other.format === format && other.nativeId === nativeId)) {
    return 'The library has a session with the same id, which importing this log may extend.';
  }
  if (!path.isAbsolute(root)) return undefined;
  let exists = true;
  try {
    exists = tryStat(root) !== undefined;
  } catch {
    // A folder that cannot be read may still exist.
  }
  const byUser = known.some((other) => other.root === root && !isWithin(toPackedPath(library, 'ledger'), other.log));
  return exists || byUser
    ? `The log names the folder ${root} of this machine, which importing it will read.`
    : undefined;
}

/** Points the session at a log path that never exists, since another folder could reuse the scratch folder's name. */
export function detachLogPath(
  library: Library,
  session: string,
  pkg: string,
  { name }: LogUpload,
  scratch: string,
): void {
  library.db
    .prepare(
      'UPDATE sessions SET log = @place, revision = revision + 1 WHERE id = @session AND instr(log, @scratch) = 1',
    )
    .run({ place: toPackedPath(library, `ledger/${pkg}/${UPLOAD_FOLDER}/${name}`), session, scratch });
}
