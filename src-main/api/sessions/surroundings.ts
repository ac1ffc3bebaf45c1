// What lies around a session and may hold rules too: memory files in its workspace, and other sessions on its project.
import { isMemoryPath, type OtherSession, type Surroundings } from '../../authoring/background/past';
import { filesOf } from '../../replay/workspace';
import type { Engine } from '../engine';
import type { OpenSession } from './open-session';
import { otherSessions } from './other-sessions';

const known = new WeakMap<OpenSession, Promise<OtherSession[]>>();

async function readOthers(engine: Engine, open: OpenSession): Promise<OtherSession[]> {
  // Replay has reported those that cannot be read, so their notices go to a copy of the session.
  const quiet = Object.create(open, { session: { value: { ...open.session, notices: [] } } }) as OpenSession;
  return (await otherSessions(engine, quiet)).map(({ requests, timesHold }) => ({ requests, timesHold }));
}

export async function surroundingsOf(
  engine: Engine,
  open: OpenSession,
  n: number,
  base?: string,
): Promise<Surroundings> {
  const { files, ...rest } = await open.workspace(n, { base });
  const sure = files.filter(({ path, doubtful }) => isMemoryPath(path) && !doubtful);
  const others = known.get(open) ?? readOthers(engine, open);
  known.set(open, others);
  return { workspace: filesOf({ ...rest, files: sure }), others: await others };
}
