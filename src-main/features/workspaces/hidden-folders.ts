// Folders that hold answers, such as task folders and exports. The library remembers them, for sandboxes to hide.
import type { Library } from '../../platform/library/library';

export function rememberTaskFolder({ db }: Library, folder: string): void {
  if (!db.readonly) db.prepare('INSERT OR IGNORE INTO task_folders VALUES (?)').run(folder);
}

export function listTaskFolders({ db }: Library): string[] {
  return db.prepare<[], string>('SELECT folder FROM task_folders').pluck().all();
}
