import { count, formatBytes } from '../../../src-main/lib/words';

/** An upload is held in memory whole, which an import by path is not. */
const MAX_UPLOAD = { files: 10_000, bytes: 1024 ** 3 };

interface DroppedFile {
  path: string;
  file: File;
}

async function* walkEntry(entry: FileSystemEntry): AsyncGenerator<DroppedFile> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    yield { path: entry.fullPath.slice(1), file };
    return;
  }
  if (entry.name === '.git') return;
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    // Each call gives the next hundred or so.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    for (const child of batch) yield* walkEntry(child);
  }
}

/** Every file of a drop, with its path inside it. Must be called during the event, after which the drop is empty. */
export async function readDroppedFiles(drop: DataTransfer): Promise<DroppedFile[]> {
  const items = [...drop.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files: DroppedFile[] = [];
  let bytes = 0;
  for (const { entry, file } of items) {
    const single = file ? [{ path: file.name, file }] : [];
    for await (const dropped of entry ? walkEntry(entry) : single) {
      bytes += dropped.file.size;
      if (files.push(dropped) > MAX_UPLOAD.files || bytes > MAX_UPLOAD.bytes) {
        const limit = `${count(MAX_UPLOAD.files, 'file')} or ${formatBytes(MAX_UPLOAD.bytes)}`;
        throw new Error(`A browser can drop ${limit} at most. Use “Import”, which reads logs where they lie.`);
      }
    }
  }
  if (files.length === 0) throw new Error('The drop holds no files. Drop a session log, or a folder of logs.');
  return files;
}
