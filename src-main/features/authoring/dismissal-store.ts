// Stores the problems that an author dismissed for every task of a project.
import type { Library } from '../../platform/library/library';
import { findStoredProject } from '../replay/store/stored-project';
import type { Dismissal } from '../tasks/shared/task';
import type { Task } from '../tasks/task';

/** The library's own record comes first, since a redaction changes the folders that the provenance names. */
export function findTaskProject(library: Library, { provenance: { session, project } }: Task): string | undefined {
  return (session && findStoredProject(library, session.id)?.folder) ?? project ?? session?.root;
}

export function listProjectDismissals(library: Library | undefined, task: Task): Dismissal[] {
  if (!library) return [];
  const query = library.db.prepare<[string], Dismissal>('SELECT key, reason FROM project_dismissals WHERE project = ?');
  return query.all(findTaskProject(library, task) ?? '');
}

/** With a `reason` of null, the problem counts again. Returns whether that changed anything. */
export function dismissInProject({ db }: Library, project: string, key: string, reason: string | null): boolean {
  const { changes } =
    reason === null
      ? db.prepare('DELETE FROM project_dismissals WHERE project = ? AND key = ?').run(project, key)
      : db.prepare('INSERT OR REPLACE INTO project_dismissals VALUES (?, ?, ?)').run(project, key, reason);
  return changes > 0;
}
