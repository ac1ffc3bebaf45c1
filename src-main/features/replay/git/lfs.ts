// Git LFS commits a pointer in place of a large file. The bytes are in the repository's LFS store, or in today's file.
import path from 'node:path';
import { getOrCompute } from '../../../lib/maps';
import { tryStat } from '../../../lib/node/disk';
import { type Content, type FolderEntry, hashContent } from '../../../platform/folders/folder';
import { contentOnDisk } from '../../../platform/folders/scan';
import type { Repository } from '../../../platform/git/refs';
import type { TodaysProject } from '../evidence/todays-project';

const MAX_POINTER_BYTES = 1024;
const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:.*\n)*?oid sha256:([\da-f]{64})\nsize (\d+)\n/;

export function parseLfsPointer(entry: FolderEntry): { sha256: string; size: number } | undefined {
  if (entry.kind !== 'file' || entry.content.size > MAX_POINTER_BYTES) return undefined;
  const [, sha256, size] = POINTER.exec(entry.content.read().toString()) ?? [];
  return sha256 === undefined ? undefined : { sha256, size: Number(size) };
}

export class LfsObjects {
  private readonly found = new Map<string, Content | undefined>();

  constructor(
    private readonly repository: Repository | undefined,
    private readonly today: TodaysProject | undefined,
  ) {}

  /** The file that a pointer stands for. Undefined if the entry is no pointer, or its object is not available. */
  resolve(file: string, entry: FolderEntry): FolderEntry | undefined {
    const pointer = parseLfsPointer(entry);
    if (!pointer || entry.kind !== 'file') return undefined;
    const { sha256, size } = pointer;
    const content = getOrCompute(this.found, `${sha256} ${file}`, () => {
      const copies = [this.today?.body(file)?.content, this.readFromStore(sha256)];
      return copies.find((copy) => copy?.size === size && hashContent(copy) === sha256);
    });
    return content && { ...entry, content };
  }

  private readFromStore(sha256: string): Content | undefined {
    const objects = this.repository?.folders[0];
    const file = objects && path.join(objects, '../lfs/objects', sha256.slice(0, 2), sha256.slice(2, 4), sha256);
    const stat = file ? tryStat(file) : undefined;
    return file && stat?.isFile() ? contentOnDisk(file, stat.size, stat.mtimeMs) : undefined;
  }
}
