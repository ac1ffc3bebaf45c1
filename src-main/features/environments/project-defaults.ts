// The set-up command, hosts and test command that the author saved for a project.
import { realPath } from '../../lib/node/disk';
import type { Library } from '../../platform/library/library';
import { ProjectDefaults } from './shared/recipe';

/** `project` is the project's folder, which need not exist any more. */
export function readProjectDefaults(library: Library | undefined, project: string): ProjectDefaults | undefined {
  const select = library?.db.prepare<[string], string>('SELECT defaults FROM project_defaults WHERE project = ?');
  const saved = select?.pluck().get(realPath(project));
  return saved === undefined ? undefined : ProjectDefaults.parse(JSON.parse(saved));
}

/** Undefined removes them. */
export function saveProjectDefaults({ db }: Library, project: string, defaults: ProjectDefaults | undefined): void {
  if (!defaults) db.prepare('DELETE FROM project_defaults WHERE project = ?').run(realPath(project));
  else
    db.prepare('INSERT OR REPLACE INTO project_defaults VALUES (?, ?)').run(
      realPath(project),
      JSON.stringify(defaults),
    );
}
