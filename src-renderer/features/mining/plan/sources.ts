// The choices of what to mine: each project, and all of them.
import type { FoundSession } from '../../../../src-main/features/sessions/shared/session';
import { groupBy } from '../../../../src-main/lib/collections';
import { count } from '../../../../src-main/lib/words';
import type { api, RouteOutput } from '../../../rpc/client';
import { describeProject } from '../../sessions/project-heading';

/** No folder has this name, since a project's is absolute. */
export const ALL_PROJECTS = 'all';

export interface Source {
  label: string;
  /** Library ids. */
  sessions: string[];
  /** The log of each session that is on this machine and not imported. */
  logs: string[];
}

/** By the project's folder, with the most sessions first. */
export function listSources(
  imported: RouteOutput<typeof api.sessions.list>,
  found: FoundSession[],
): Map<string, Source> {
  const projectRoots = new Map(imported.map(({ root, projectRoot }) => [root, projectRoot]));
  const all: { root: string; id?: string; log?: string }[] = [
    ...imported.map(({ id, projectRoot }) => ({ root: projectRoot, id })),
    ...found.map(({ root, log }) => ({ root: projectRoots.get(root) ?? root, log })),
  ];
  const toSource = (name: string, own: typeof all): Source => ({
    label: `${name} (${count(own.length, 'session')})`,
    sessions: own.flatMap(({ id }) => id ?? []),
    logs: own.flatMap(({ log }) => log ?? []),
  });
  const projects = [...groupBy(all, ({ root }) => root)].sort(([, a], [, b]) => b.length - a.length);
  const namesakes = groupBy(projects, ([root]) => describeProject(root));
  const name = (root: string): string =>
    namesakes.get(describeProject(root))?.length === 1 ? describeProject(root) : root;
  return new Map([
    [ALL_PROJECTS, toSource('All projects', all)],
    ...projects.map(([root, own]) => [root, toSource(name(root), own)] as const),
  ]);
}
