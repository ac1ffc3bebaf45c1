// Folders are exported as tar archives, because Harbor drops caches, backup files and empty folders when it publishes.
import fs from 'node:fs';
import { withScratch } from '../../../lib/node/disk';
import type { Folder } from '../../../platform/folders/folder';
import { writeEntries } from '../../../platform/folders/write-folder';

const EMPTY_ARCHIVE = Buffer.alloc(10_240);

/** Archives whatever `fill` writes into the folder that it is given. */
export async function writeTarWith<T>(file: string, fill: (folder: string) => T | Promise<T>): Promise<T> {
  const { create } = await import('tar');
  return withScratch(async (scratch) => {
    const outcome = await fill(scratch);
    // Listed one by one, since an entry for `.` would carry the scratch folder's private mode.
    const names = fs.readdirSync(scratch).map((name) => `./${name}`);
    if (names.length === 0) fs.writeFileSync(file, EMPTY_ARCHIVE);
    else await create({ file, cwd: scratch, portable: true, strict: true }, names);
    return outcome;
  });
}

/** Returns the links that were left out because they lead out of the folder. */
export function writeFolderTar(folder: Folder, file: string): Promise<string[]> {
  return writeTarWith(file, (scratch) => writeEntries(folder, scratch));
}
