// Everything that the judge may read. It is masked here, so that quotes are checked against what the judge saw.
import path from 'node:path';
import { foldersAbove } from '../../model/paths';
import { type Content, type Folder, folderOf, followLinks } from '../../platform/folder';
import { maskFile } from '../../platform/file-secrets';
import { withLineFeeds } from '../../platform/text';
import type { Delivery } from '../grade';
import { type Readable, readable } from './readable';
import { commandsTranscript } from './transcript';

export const SHELVES = ['delivery', 'before', 'attachments', 'message', 'log'] as const;
export type Shelf = (typeof SHELVES)[number];

export interface Place {
  in: Shelf;
  /** Empty for the message and the log. */
  path: string;
}

/** `absent`: there is certainly no such file. */
export type Exhibit = Readable | { absent: true };

const KEPT_CHARACTERS = 50_000_000;

export function nameOfPlace({ in: shelf, path }: Place, line?: number): string {
  const at = line === undefined ? '' : `:${line}`;
  if (shelf === 'message' || shelf === 'log') {
    return `the ${shelf === 'log' ? 'log' : 'closing message'}${line === undefined ? '' : `, line ${line}`}`;
  }
  return `${path || 'every file'}${at}${{ delivery: '', before: ' at the cut', attachments: ' (attached)' }[shelf]}`;
}

/** The path as the folder lists it. One that leads outside stays as it is, and so matches nothing. */
export function tidyPlace<Given extends Place>(place: Given): Given {
  const isFolder = place.in !== 'message' && place.in !== 'log';
  return { ...place, path: isFolder ? path.posix.normalize(place.path.trim()).replace(/^\.$|(?<=.)\/$/, '') : '' };
}

export class Exhibits {
  private readonly kept = new Map<Content | Shelf, Promise<Readable>>();
  private keptSize = 0;

  constructor(
    private readonly delivery: Delivery,
    private readonly task: { workspace: Folder; attachments?: Folder },
  ) {}

  folder(shelf: Shelf): Folder & { unreadable?: string[] } {
    const { workspace: before, attachments } = this.task;
    return (
      (shelf === 'delivery'
        ? this.delivery.files
        : shelf === 'before'
          ? before
          : shelf === 'attachments' && attachments) || folderOf()
    );
  }

  has(shelf: 'message' | 'log'): boolean {
    return this.recorded(shelf) !== undefined;
  }

  private recorded(shelf: 'message' | 'log'): string | undefined {
    const { message, log, commands } = this.delivery;
    return shelf === 'message' ? message : (log ?? (commands && commandsTranscript(commands)));
  }

  async open({ in: shelf, path: name }: Place): Promise<Exhibit> {
    if (shelf === 'message' || shelf === 'log') {
      const text = this.recorded(shelf);
      if (text === undefined) return { unreadable: 'was not recorded' };
      return this.once(shelf, 0, () => Promise.resolve({ text: withLineFeeds(text) }));
    }
    const { entries, leftOut, unreadable = [] } = this.folder(shelf);
    const reached = name.startsWith('/') ? undefined : followLinks(entries, name);
    if (reached === undefined) return { unreadable: 'leads outside the folder' };
    const entry = entries.get(reached);
    if (entry?.kind === 'file')
      return this.once(entry.content, entry.content.size, () => readable(reached, entry.content), reached);
    const unseen = [reached, ...foldersAbove(reached)].some((at) => leftOut.includes(at) || unreadable.includes(at));
    return unseen ? { unreadable: 'cannot be read or was not kept' } : { absent: true };
  }

  private once(key: Content | Shelf, size: number, read: () => Promise<Readable>, path = ''): Promise<Readable> {
    const known = this.kept.get(key);
    if (known) return known;
    if ((this.keptSize += size) > KEPT_CHARACTERS) {
      this.kept.clear();
      this.keptSize = size;
    }
    const masked = read().then(async (file) => ('text' in file ? { text: await maskFile(path, file.text) } : file));
    this.kept.set(key, masked);
    return masked;
  }
}
