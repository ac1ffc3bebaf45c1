import { SessionReplays } from '../../src-main/features/replay/session-replays';
import { folderWith } from './files.js';

/** The replay of the folder in which request `n` was worked. `base` overrules the commit that was checked out then. */
export function openReplay(session, { n = 1, base, libraryFolder = folderWith(), ...sources } = {}) {
  return new SessionReplays(session, { except: [], others: [], libraryFolder, ...sources }).of(n, base);
}
