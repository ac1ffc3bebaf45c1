// The content of one version of a file. Bytes and text are converted lazily, since most versions need only one of them.
import { isUtf8 } from 'node:buffer';
import { decodeText, isBinary, normalizeText } from '../../../lib/node/text';
import {
  type Content,
  type FolderEntry,
  hashBlobBytes,
  hashContent,
  isLarge,
  toContent,
} from '../../../platform/folders/folder';
import { isRedacted } from '../../sessions/reading/exactness';

const bodies = new WeakMap<Content, FileBody>();

export class FileBody {
  private hash?: string;
  private redacted?: boolean;

  private constructor(
    private bytes: Content | undefined,
    private readonly sourceText?: string,
  ) {}

  static of(content: Content): FileBody {
    let body = bodies.get(content);
    if (!body) bodies.set(content, (body = new FileBody(content)));
    return body;
  }

  static ofText(text: string): FileBody {
    return new FileBody(undefined, text);
  }

  get content(): Content {
    return (this.bytes ??= toContent(this.sourceText ?? ''));
  }

  /** In bytes. */
  get size(): number {
    return this.bytes?.size ?? Buffer.byteLength(this.sourceText ?? '');
  }

  /** With its BOM and line endings as they are. Undefined unless it is UTF-8. */
  get text(): string | undefined {
    if (this.sourceText !== undefined || isLarge(this.content)) return this.sourceText;
    const bytes = this.content.read();
    return isUtf8(bytes) ? bytes.toString() : undefined;
  }

  get isRedacted(): boolean {
    return (this.redacted ??= isRedacted(this.text ?? ''));
  }

  /** The normalised texts that an agent's tools may have shown for it. Empty for a binary or large file. */
  get shown(): string[] {
    if (this.sourceText !== undefined) return [normalizeText(this.sourceText)];
    if (isLarge(this.content)) return [];
    const bytes = this.content.read();
    if (isUtf8(bytes)) return [normalizeText(bytes.toString())];
    return isBinary(bytes) ? [] : [bytes.toString(), decodeText(bytes)].map(normalizeText);
  }

  /** Its git object id, so that a file on disk compares with a commit's without a call to git. */
  get oid(): string {
    if (this.hash !== undefined) return this.hash;
    const { content } = this;
    if (content.oid) return (this.hash = content.oid);
    if (isLarge(content)) return (this.hash = hashContent(content));
    return (this.hash = hashBlobBytes(content.read()));
  }

  equals(other: FileBody): boolean {
    if (this === other) return true;
    if (this.sourceText !== undefined && other.sourceText !== undefined) return this.sourceText === other.sourceText;
    return this.size === other.size && this.oid === other.oid;
  }
}

export function usesCrlf(text: string): boolean {
  return text.includes('\r\n') && text.split('\r\n').length * 2 > text.split('\n').length + 1;
}

/** Gives normalised text the BOM and line endings of another version of its file. */
export function withStyleFrom(plain: string, reference: string | undefined): string {
  if (reference === undefined) return plain;
  return (
    (reference.startsWith('\ufeff') ? '\ufeff' : '') + (usesCrlf(reference) ? plain.replaceAll('\n', '\r\n') : plain)
  );
}

export function entryText(entry: FolderEntry | null | undefined): string | undefined {
  return entry?.kind === 'file' ? FileBody.of(entry.content).text : undefined;
}
