// Everything that the LLM judge may read. Secrets are masked here, so quotes are checked against what the judge saw.
import path from 'node:path';
import { withLineFeeds } from '../../../lib/node/text';
import { foldersAbove } from '../../../lib/paths';
import { type Content, type Folder, followLinks, toFolder } from '../../../platform/folders/folder';
import { maskFile } from '../../../platform/secrets/file-secrets';
import type { Delivery } from '../context';
import { type ExtractedText, extractFileText } from './extract-text';
import { formatCommandLog } from './transcript';

export const EVIDENCE_SOURCES = ['delivery', 'before', 'attachments', 'message', 'log'] as const;
export type EvidenceSource = (typeof EVIDENCE_SOURCES)[number];

export interface EvidencePath {
  in: EvidenceSource;
  /** Empty for the message and the log. */
  path: string;
}

/** `absent`: there is certainly no such file. */
export type EvidenceFile = ExtractedText | { absent: true };

const MAX_CACHED_CHARACTERS = 50_000_000;

export function describeSource({ in: source, path }: EvidencePath, line?: number): string {
  const at = line === undefined ? '' : `:${line}`;
  if (source === 'message' || source === 'log') {
    return `the ${source === 'log' ? 'log' : 'closing message'}${line === undefined ? '' : `, line ${line}`}`;
  }
  return `${path || 'every file'}${at}${{ delivery: '', before: ' at the cut', attachments: ' (attached)' }[source]}`;
}

/** Normalises the path as the folder lists it. One that leads outside the folder stays so, and matches nothing. */
export function normalizeSource<Given extends EvidencePath>(place: Given): Given {
  const isFolder = place.in !== 'message' && place.in !== 'log';
  return { ...place, path: isFolder ? path.posix.normalize(place.path.trim()).replace(/^\.$|(?<=.)\/$/, '') : '' };
}

export class EvidenceStore {
  private readonly cache = new Map<Content | EvidenceSource, Promise<ExtractedText>>();
  private cachedSize = 0;

  constructor(
    private readonly delivery: Delivery,
    private readonly task: { workspace: Folder; attachments?: Folder },
  ) {}

  folder(source: EvidenceSource): Folder {
    if (source === 'delivery') return this.delivery.files;
    if (source === 'before') return this.task.workspace;
    return (source === 'attachments' && this.task.attachments) || toFolder();
  }

  has(source: 'message' | 'log'): boolean {
    return this.recordedText(source) !== undefined;
  }

  private recordedText(source: 'message' | 'log'): string | undefined {
    const { message, log, commands } = this.delivery;
    return source === 'message' ? message : (log ?? (commands && formatCommandLog(commands)));
  }

  async open({ in: source, path: name }: EvidencePath): Promise<EvidenceFile> {
    if (source === 'message' || source === 'log') {
      const text = this.recordedText(source);
      if (text === undefined) return { unreadable: 'was not recorded' };
      return this.readCached(source, 0, () => Promise.resolve({ text: withLineFeeds(text) }));
    }
    const { entries, leftOut, unreadable = [] } = this.folder(source);
    const reached = name.startsWith('/') ? undefined : followLinks(entries, name);
    if (reached === undefined) return { unreadable: 'leads outside the folder' };
    const entry = entries.get(reached);
    if (entry?.kind === 'file')
      return this.readCached(entry.content, entry.content.size, () => extractFileText(reached, entry.content), reached);
    const unseen = [reached, ...foldersAbove(reached)].some((at) => leftOut.includes(at) || unreadable.includes(at));
    return unseen ? { unreadable: 'cannot be read or was not kept' } : { absent: true };
  }

  private readCached(
    key: Content | EvidenceSource,
    size: number,
    read: () => Promise<ExtractedText>,
    path = '',
  ): Promise<ExtractedText> {
    const known = this.cache.get(key);
    if (known) return known;
    if ((this.cachedSize += size) > MAX_CACHED_CHARACTERS) {
      this.cache.clear();
      this.cachedSize = size;
    }
    const masked = read().then(async (file) => ('text' in file ? { text: await maskFile(path, file.text) } : file));
    this.cache.set(key, masked);
    return masked;
  }
}
