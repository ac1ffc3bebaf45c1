// Where rules may stand besides a session's own requests: its workspace's memory files, and its project's other sessions.
import { workspaceFiles } from '../replay/workspace';
import type { OpenSession } from '../workspaces/open-session';
import { isMemoryPath, type Surroundings } from './background/before-cut';

export async function readSurroundings(open: OpenSession, n: number, base?: string): Promise<Surroundings> {
  const { files, ...rest } = await open.workspace(n, { base });
  const memoryFiles = files.filter(({ path, doubtful }) => isMemoryPath(path) && !doubtful);
  const others = (await open.nearby()).map(({ requests, timesReliable }) => ({ requests, timesReliable }));
  return { workspace: workspaceFiles({ ...rest, files: memoryFiles }), others };
}
