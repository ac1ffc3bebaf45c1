import path from 'node:path';
import { decodeText, isBinary } from '../../lib/node/text';
import { type FolderEntry, isLarge } from './folder';
import type { FileView } from './shared/views';

const HUGE_TEXT_BYTES = 2 * 1024 * 1024;

const IMAGE_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.bmp': 'image/bmp',
};

/** How the window shows a file: as text, as an image, or only by its size. `whole` includes even a huge text. */
export function viewFile(name: string, entry: FolderEntry | undefined, whole = false): FileView {
  if (!entry) return { form: 'absent' };
  if (entry.kind === 'link') return { form: 'link', target: entry.target };
  const { size } = entry.content;
  if (isLarge(entry.content)) return { form: 'huge', size, canOpen: false };
  const bytes = entry.content.read();
  const imageType = IMAGE_TYPES[path.extname(name).toLowerCase()];
  if (imageType) return { form: 'image', size, url: `data:${imageType};base64,${bytes.toString('base64')}` };
  if (isBinary(bytes)) return { form: 'binary', size };
  if (size > HUGE_TEXT_BYTES && !whole) return { form: 'huge', size, canOpen: true };
  return { form: 'text', size, text: decodeText(bytes) };
}
