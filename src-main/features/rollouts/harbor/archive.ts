// Folders are exported as tar archives, because Harbor drops caches, backup files and empty folders when it publishes.
import fs from 'node:fs';
import { setImmediate as pause } from 'node:timers/promises';
import type { HeaderData } from 'tar';
import { notFound } from '../../../lib/errors';
import { foldersAbove, parentPath } from '../../../lib/paths';
import {
  type Content,
  type Folder,
  followLinks,
  readContentBlocks,
  validatePaths,
} from '../../../platform/folders/folder';

const BLOCK_BYTES = 512;
const RECORD_BYTES = 20 * BLOCK_BYTES;
const WRITE_BYTES = 1 << 20;
const ZEROS = Buffer.alloc(RECORD_BYTES);

type Member = Pick<HeaderData, 'path' | 'type' | 'mode' | 'linkpath'> & { content?: Content };

/** Each folder comes before what it holds. The root is no member, since it would replace the mode of the target. */
function* listMembers(folder: Folder, prefix: string, escaping: string[]): Generator<Member> {
  validatePaths(folder);
  const { entries, emptyFolders, git } = folder;
  const innermost = new Set([...emptyFolders, ...[...entries.keys()].map(parentPath)]);
  for (const name of new Set([...innermost].flatMap((at) => [at, ...foldersAbove(at)].reverse())))
    if (name !== '') yield { path: `${prefix}${name}/`, type: 'Directory', mode: 0o755 };
  for (const [name, entry] of entries) {
    const path = prefix + name;
    if (entry.kind === 'file')
      yield { path, type: 'File', mode: entry.executable ? 0o755 : 0o644, content: entry.content };
    else if (followLinks(entries, name) === undefined) escaping.push(name);
    else yield { path, type: 'SymbolicLink', mode: 0o755, linkpath: entry.target };
  }
  if (!git) return;
  yield { path: `${prefix}.git/`, type: 'Directory', mode: 0o755 };
  yield* listMembers(git, `${prefix}.git/`, []);
}

/** Every member is dated `mtime`. Returns the links that were left out because they lead out of the folder. */
export async function writeFolderTar(folder: Folder, file: string, mtime = new Date()): Promise<string[]> {
  const { Header, Pax } = await import('tar');
  const escaping: string[] = [];
  const descriptor = fs.openSync(file, 'wx');
  const pending: Buffer[] = [];
  let added = 0;
  let written = 0;
  const flush = (): void => {
    // The last part may be a large file, which is not worth copying.
    const last = pending.splice(-1);
    for (const bytes of [Buffer.concat(pending.splice(0)), ...last]) fs.writeFileSync(descriptor, bytes);
    written = added;
  };
  const add = (bytes: Buffer): void => {
    pending.push(bytes);
    added += bytes.length;
  };
  const padTo = (multiple: number): void => add(ZEROS.subarray(0, (multiple - (added % multiple)) % multiple));
  try {
    for (const { content, ...member } of listMembers(folder, './', escaping)) {
      // Read first, since the library would otherwise open the file once more for its size.
      const blocks = content ? readContentBlocks(content) : [];
      const fields = { ...member, size: content?.size ?? 0, mtime };
      const header = Buffer.allocUnsafe(BLOCK_BYTES).fill(0);
      const needsPax = new Header(fields).encode(header);
      if (needsPax) add(new Pax(fields).encode());
      add(header);
      const end = added + fields.size;
      for (const block of blocks) {
        add(block);
        if (added - written < WRITE_BYTES) continue;
        flush();
        await pause();
      }
      if (added !== end) throw notFound(`${member.path} changed while it was exported. Try again.`);
      padTo(BLOCK_BYTES);
    }
    add(ZEROS.subarray(0, 2 * BLOCK_BYTES));
    padTo(RECORD_BYTES);
    flush();
    return escaping;
  } finally {
    fs.closeSync(descriptor);
  }
}
