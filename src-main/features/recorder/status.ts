// Whether the hooks are in place, what they have recorded, and what has gone wrong.
import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../lib/collections';
import { CutpointError, errorMessage } from '../../lib/errors';
import { errorCode, realPath, tryLstat, tryStat } from '../../lib/node/disk';
import { sum } from '../../lib/statistics';
import { HOOK_AGENTS, type HookAgent, type HookAgentId } from './agents/agents';
import { findHookObstacles, findInstalledHooks, withSettingsErrors } from './agents/hook-settings';
import { agentSettingsPath, readAgentSettings } from './agents/settings-file';
import { type HookError, readHookErrors } from './store/error-log';
import { ReachableObjects } from './store/listing';
import { listMarkFolders, listMarks, type PromptMark } from './store/marks';
import { listIfExists, SnapshotStore } from './store/snapshot-store';

const MAX_ERRORS_SHOWN = 10;

export interface HookStatus {
  agent: HookAgentId;
  title: string;
  file: string;
  installed: boolean;
  /** Why it may record nothing, or not into this library. */
  problems: string[];
  /** When it last ran for this library. */
  lastRun?: number;
}

export interface RecordedProjectStatus {
  root: string;
  sessions: number;
  snapshots: number;
  /** Runs of the hook that left no snapshot. */
  unrecorded: number;
  /** The content of its snapshots, counted once. Another project may share some of it. */
  bytes: number;
  last: number;
}

export interface RecorderStatus {
  hooks: HookStatus[];
  projects: RecordedProjectStatus[];
  snapshots: number;
  /** All that the recorder keeps in the library. */
  bytes: number;
  faults: HookError[];
}

/** The size of a file or folder. 0 for one that is gone, since a hook or a prune may be running. */
export function measureBytes(file: string): number {
  const stat = tryLstat(file);
  if (!stat?.isDirectory()) return stat?.size ?? 0;
  return sum(listIfExists(file).map((name) => measureBytes(path.join(file, name))));
}

function readHookState(agent: HookAgent, library: string): Pick<HookStatus, 'installed' | 'problems'> {
  try {
    const { file, text = '' } = readAgentSettings(agent);
    const command = withSettingsErrors(file, () => findInstalledHooks(text, agent))[0]?.command;
    if (!command) return { installed: false, problems: [] };
    const gone = [command.node, command.script].filter((program) => !tryStat(program));
    const problems = gone.map((program) => `${program} no longer exists. Run cutpoint record install again.`);
    if (realPath(command.library) !== realPath(library)) {
      problems.push(`It records into another library, ${command.library}.`);
    }
    return { installed: true, problems: [...problems, ...findHookObstacles(text, agent)] };
  } catch (error) {
    if (!(error instanceof CutpointError) && errorCode(error) === undefined) throw error;
    return { installed: false, problems: [errorMessage(error)] };
  }
}

const latestStart = (marks: PromptMark[]): number => marks.reduce((last, { start }) => Math.max(last, start), 0);

function summarizeProject(store: SnapshotStore, root: string, marks: PromptMark[]): RecordedProjectStatus {
  const snapshots = marks.flatMap(({ snapshot }) => snapshot ?? []);
  const reach = new ReachableObjects(store);
  for (const snapshot of snapshots) reach.add(snapshot);
  return {
    root,
    sessions: new Set(marks.map(({ agent, session }) => `${agent} ${session}`)).size,
    snapshots: snapshots.length,
    unrecorded: marks.length - snapshots.length,
    bytes: sum([...reach.objects].map((hash) => measureBytes(store.objectFile(hash)))),
    last: latestStart(marks),
  };
}

export function readRecorderStatus(library: string): RecorderStatus {
  const store = new SnapshotStore(library);
  const marks = listMarkFolders(store).flatMap((folder) => listMarks(folder).flatMap(({ read }) => read() ?? []));
  const lastRuns = new Map([...groupBy(marks, ({ agent }) => agent)].map(([agent, own]) => [agent, latestStart(own)]));
  const projects = [...groupBy(marks, ({ root }) => root)].map(([root, own]) => summarizeProject(store, root, own));
  return {
    hooks: HOOK_AGENTS.map((agent) => ({
      agent: agent.id,
      title: agent.title,
      file: agentSettingsPath(agent),
      ...readHookState(agent, library),
      lastRun: lastRuns.get(agent.id),
    })),
    projects: projects.sort((a, b) => b.bytes - a.bytes),
    snapshots: sum(projects.map(({ snapshots }) => snapshots)),
    bytes: tryStat(store.folder) ? measureBytes(fs.realpathSync(store.folder)) : 0,
    faults: readHookErrors(store, MAX_ERRORS_SHOWN),
  };
}
