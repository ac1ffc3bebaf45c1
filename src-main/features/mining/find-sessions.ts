// The sessions that a run is about, and their projects.
import { badInput } from '../../lib/errors';
import { realPath } from '../../lib/node/disk';
import { baseName } from '../../lib/paths';
import type { Progress } from '../../lib/progress';
import { listSome, oneLine } from '../../lib/words';
import type { Engine } from '../../rpc/engine';
import { findStoredProject } from '../replay/store/stored-project';
import { listRolloutSessions } from '../rollouts/store';
import { groupSkippedLogs } from '../sessions/shared/session';
import { getSession, type StoredSession } from '../sessions/store/store';
import { listUpgradedSessions } from '../sessions/store/upgrade';
import { importPaths } from '../workspaces/import/import-paths';
import { keepOriginals } from '../workspaces/import/keep-originals';
import { isSessionId } from '../workspaces/open-session';
import { findProjectRoots } from '../workspaces/projects';

export const findProjectFolder = ({ library }: Engine, { id, root }: StoredSession): string =>
  findStoredProject(library, id)?.folder ?? root;

/** By folder. A project is named as in the list of sessions, since a copy's folder may be called anything. */
export function nameProjects(engine: Engine, sessions: StoredSession[]): Map<string, string> {
  return new Map(
    findProjectRoots(engine, sessions).map((session) => {
      const folder = findProjectFolder(engine, session);
      return [folder, oneLine(baseName(session.projectRoot || folder))];
    }),
  );
}

/** The logs of rollouts are no person's work. Neither is the sample's, so it is mined only if there is nothing else. */
async function listOwnSessions(
  engine: Engine,
  project: string | undefined,
  progress: Progress,
): Promise<StoredSession[]> {
  const ofRollouts = listRolloutSessions(engine.library);
  const isWanted = (session: StoredSession): boolean =>
    project === undefined || [findProjectFolder(engine, session), session.root].includes(realPath(project));
  const all = await listUpgradedSessions(engine.library, progress);
  const sessions = all.filter((session) => !ofRollouts.has(session.id) && isWanted(session));
  const real = sessions.filter(({ scripted }) => !scripted);
  if (sessions.length > 0) return real.length > 0 ? real : sessions;
  const which = project === undefined ? 'no session' : `no session on ${project}`;
  throw badInput(
    `The library has ${which}. Name a project’s folder, or logs. \`cutpoint sessions --found\` lists the logs on this machine.`,
  );
}

/** Imports the paths that are no library ids. */
export async function findSessions(
  engine: Engine,
  input: { paths: string[]; project?: string },
  progress: Progress,
): Promise<{ sessions: StoredSession[]; warnings: string[] }> {
  const { library } = engine;
  const { project } = input;
  if (input.paths.length === 0) return { sessions: await listOwnSessions(engine, project, progress), warnings: [] };
  const paths = input.paths.filter((given) => !isSessionId(given));
  const { sessions, passedOver } = await keepOriginals(importPaths)(engine, { paths, project }, progress);
  const ids = new Set([...input.paths.filter(isSessionId), ...sessions.map(({ id }) => id)]);
  const warnings = groupSkippedLogs(passedOver).map(
    (group) => `Passed over ${listSome(group.paths, 2)}. ${group.reason}`,
  );
  return { sessions: [...ids].map((id) => getSession(library, id)), warnings };
}
