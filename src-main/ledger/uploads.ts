// The log that an agent attaches. It comes as text, and whatever paths it names, nothing outside it is read for it.
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError } from '../model/errors';
import { LedgerError } from '../model/ledger/errors';
import type { AgentInput } from '../model/ledger/inputs';
import type { Session } from '../model/session';
import { errorCode, isWithin, removeScratch, statOf } from '../platform/disk';
import type { Library } from '../platform/library/library';
import { makeScratch } from '../platform/sandbox/sandbox';
import { DISK, type LogFiles } from '../sessions/log-files';
import { packedPlace } from '../sessions/pack';
import { readSession } from '../sessions/read';
import { listSessions } from '../sessions/store';

export type Upload = Pick<AgentInput<'attach'>, 'log' | 'name' | 'companions'>;

/** Readers look for side files in the folders above a log, so there have to be some of our own. */
const NEST = 'agent/home/logs/upload';

/** Lays the upload out for as long as `work` runs. `work` gets the log's path, and the folder that holds it all. */
export async function withUpload<T>(
  { log, name, companions }: Upload,
  work: (log: string, scratch: string) => Promise<T>,
): Promise<T> {
  const scratch = makeScratch();
  try {
    for (const file of [{ name, text: log }, ...companions]) {
      const target = path.join(scratch, NEST, file.name);
      try {
        fs.mkdirSync(path.dirname(target), { recursive: true });
        fs.writeFileSync(target, file.text, { flag: 'wx' });
      } catch (error) {
        if (!['EEXIST', 'ENOTDIR'].includes(errorCode(error) ?? '')) throw error;
        throw new LedgerError('bad-input', `The name ${file.name} clashes with another of the upload.`);
      }
    }
    return await work(path.join(scratch, NEST, name), scratch);
  } finally {
    removeScratch(scratch);
  }
}

/** Reads it as an import would, and refuses it if that would reach outside. An import after this therefore does not. */
export async function readConfined(log: string, scratch: string): Promise<Session> {
  let strayed = false;
  const inside = (place: string): boolean => isWithin(scratch, place) || !(strayed = true);
  const files: LogFiles = {
    list: (folder, depth) => (inside(folder) ? DISK.list(folder, depth) : []),
    size: (file) => (inside(file) ? DISK.size(file) : 0),
    blocks: (file) => (inside(file) ? DISK.blocks(file) : []),
    // No upload has a use for a repository, and one could borrow objects from anywhere.
    repository: (gitdir) => void (inside(gitdir) && DISK.repository(gitdir) && (strayed = true)),
  };
  const session = await readSession(log, files).catch((error: unknown) => {
    if (!(error instanceof CutpointError)) throw error;
    throw new LedgerError('not-a-session', error.message.replaceAll(path.join(scratch, NEST, path.sep), ''));
  });
  if (strayed) throw new LedgerError('not-a-session', 'The log refers to files outside the upload.');
  return session;
}

/** Replay reads the folder that a session names, and takes sessions in one folder as evidence for each other. */
export function whyWait(library: Library, { root, format, nativeId }: Session): string | undefined {
  const known = listSessions(library);
  if (known.some((other) => other.format === format && other.nativeId === nativeId)) {
    return 'The library has a session with the same id, which importing this log may extend.';
  }
  if (!path.isAbsolute(root)) return undefined;
  let exists = true;
  try {
    exists = statOf(root) !== undefined;
  } catch {
    // A folder that cannot be looked at may well be there.
  }
  const byUser = known.some((other) => other.root === root && !isWithin(packedPlace(library, 'ledger'), other.log));
  return exists || byUser
    ? `The log names the folder ${root} of this machine, which importing it will read.`
    : undefined;
}

/** Its scratch folder is gone, and another could take that name, so the session's log is said to lie where nothing does. */
export function forgetPlace(library: Library, session: string, pkg: string, { name }: Upload, scratch: string): void {
  library.db
    .prepare(
      'UPDATE sessions SET log = @place, revision = revision + 1 WHERE id = @session AND instr(log, @scratch) = 1',
    )
    .run({ place: packedPlace(library, `ledger/${pkg}/${NEST}/${name}`), session, scratch });
}
