// A folder in a pack, for transfer to another library: a listing that names its files by their hashes.
import fs from 'node:fs';
import { z } from 'zod';
import { type Content, type Folder, type FolderEntry, readBlocks, validatePaths } from '../../platform/folders/folder';
import { contentOnDisk } from '../../platform/folders/scan';
import { restoreTimes, StoredTimes, toStoredTimes } from '../tasks/stored-times';

const Listing = z.object({
  files: z.array(z.tuple([z.string(), z.string(), z.boolean()])),
  links: z.array(z.tuple([z.string(), z.string()])),
  emptyFolders: z.array(z.string()),
  leftOut: z.array(z.string()),
  git: z.string().optional(),
  times: StoredTimes.optional(),
});

export class FolderPacker {
  private readonly hashes = new Map<string, string>();

  /** `put` adds bytes to the pack and returns their hash. */
  constructor(private readonly put: (blocks: Iterable<Uint8Array>) => string) {}

  private addFile(content: Content): string {
    const name = content.oid ?? content.sha256;
    const known = name === undefined ? undefined : this.hashes.get(name);
    const hash = known ?? this.put(content.locate ? readBlocks(content.locate()) : [content.read()]);
    if (name !== undefined) this.hashes.set(name, hash);
    return hash;
  }

  /** Returns the hash of the listing. With `onLost`, a large file that is no longer there is listed as left out. */
  pack(folder: Folder, onLost?: (name: string) => void): string {
    const { entries, emptyFolders, leftOut, git } = folder;
    const times = toStoredTimes(folder);
    const listing: z.infer<typeof Listing> = { files: [], links: [], emptyFolders, leftOut: [...leftOut] };
    for (const [name, entry] of entries) {
      try {
        if (entry.kind === 'link') listing.links.push([name, entry.target]);
        else listing.files.push([name, this.addFile(entry.content), entry.executable]);
      } catch (error) {
        if (!onLost || entry.kind !== 'file' || entry.content.sha256 === undefined) throw error;
        listing.leftOut.push(name);
        onLost(name);
      }
    }
    return this.put([Buffer.from(JSON.stringify({ ...listing, times, git: git && this.pack(git, onLost) }))]);
  }
}

function contentAt(file: string): Content {
  const { size, mtimeMs } = fs.statSync(file);
  return contentOnDisk(file, size, mtimeMs);
}

/** `locate` finds a hash's bytes. */
export function unpackFolder(hash: string, locate: (hash: string) => string, isGit = false): Folder {
  const { files, links, git, times, ...rest } = Listing.parse(JSON.parse(fs.readFileSync(locate(hash), 'utf8')));
  const entries = new Map<string, FolderEntry>();
  for (const [name, file, executable] of files)
    entries.set(name, { kind: 'file', content: contentAt(locate(file)), executable });
  for (const [name, target] of links) entries.set(name, { kind: 'link', target });
  const folder = { ...rest, entries, git: git === undefined || isGit ? undefined : unpackFolder(git, locate, true) };
  validatePaths(folder);
  return restoreTimes(folder, times);
}
