import { byteSize, count } from '../../../src-main/model/words';

/** An upload is held in memory whole, which an import by path is not. */
const MOST = { files: 10_000, bytes: 1024 ** 3 };

interface Dropped {
  path: string;
  file: File;
}

async function* filesIn(entry: FileSystemEntry): AsyncGenerator<Dropped> {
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
    for (const child of batch) yield* filesIn(child);
  }
}

/** Every file of a drop, with its path inside it. Must be called during the event, after which the drop is empty. */
export async function droppedFiles(drop: DataTransfer): Promise<Dropped[]> {
  const items = [...drop.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files: Dropped[] = [];
  let bytes = 0;
  for (const { entry, file } of items) {
    for await (const dropped of entry ? filesIn(entry) : file ? [{ path: file.name, file }] : []) {
      bytes += dropped.file.size;
      if (files.push(dropped) > MOST.files || bytes > MOST.bytes) {
        const limit = `${count(MOST.files, 'file')} or ${byteSize(MOST.bytes)}`;
        throw new Error(`A browser can drop ${limit} at most. Use “Import”, which reads logs where they lie.`);
      }
    }
  }
  if (files.length === 0) throw new Error('The drop holds no files. Drop a session log, or a folder of logs.');
  return files;
}
