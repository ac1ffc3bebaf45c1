// Whether the hooks are in place, what they have recorded, and what has gone wrong.
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError, messageOf } from '../model/errors';
import { errorCode, realPath, statOf } from '../platform/disk';
import { type Agent, type AgentId, AGENTS } from './agents';
import { type Fault, recentFaults } from './faults';
import { Reach } from './listing';
import { type Mark, marksIn, sessionFolders } from './marks';
import { installedHooks, obstaclesIn, refusingBroken } from './settings';
import { readSettings, settingsPath } from './settings-file';
import { namesIn, Store } from './store';

const MAX_ERRORS_SHOWN = 10;

export interface HookStatus {
  agent: AgentId;
  title: string;
  file: string;
  installed: boolean;
  /** Why it may record nothing, or not into this library. */
  problems: string[];
  /** When it last ran for this library. */
  lastRun?: number;
}

export interface ProjectStatus {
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
  projects: ProjectStatus[];
  snapshots: number;
  /** All that the recorder keeps in the library. */
  bytes: number;
  faults: Fault[];
}

/** The size of a file or folder. 0 for one that is gone, since a hook or a prune may be running. */
export function bytesUnder(file: string): number {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat?.size ?? 0;
  return namesIn(file).reduce((sum, name) => sum + bytesUnder(path.join(file, name)), 0);
}

function readHookState(agent: Agent, library: string): Pick<HookStatus, 'installed' | 'problems'> {
  try {
    const { file, text = '' } = readSettings(agent);
    const command = refusingBroken(file, () => installedHooks(text, agent))[0]?.command;
    if (!command) return { installed: false, problems: [] };
    const gone = [command.node, command.script].filter((program) => !statOf(program));
    const problems = gone.map((program) => `${program} no longer exists. Run cutpoint record install again.`);
    if (realPath(command.library) !== realPath(library)) {
      problems.push(`It records into another library, ${command.library}.`);
    }
    return { installed: true, problems: [...problems, ...obstaclesIn(text, agent)] };
  } catch (error) {
    if (!(error instanceof CutpointError) && errorCode(error) === undefined) throw error;
    return { installed: false, problems: [messageOf(error)] };
  }
}

function summarizeProject(store: Store, root: string, marks: Mark[]): ProjectStatus {
  const snapshots = marks.flatMap(({ snapshot }) => snapshot ?? []);
  const reach = new Reach(store);
  for (const snapshot of snapshots) reach.add(snapshot);
  return {
    root,
    sessions: new Set(marks.map(({ agent, session }) => `${agent} ${session}`)).size,
    snapshots: snapshots.length,
    unrecorded: marks.length - snapshots.length,
    bytes: [...reach.objects].reduce((sum, hash) => sum + bytesUnder(store.objectFile(hash)), 0),
    last: marks.reduce((last, { start }) => Math.max(last, start), 0),
  };
}

export function recorderStatus(library: string): RecorderStatus {
  const store = new Store(library);
  const byRoot = new Map<string, Mark[]>();
  const lastRuns = new Map<string, number>();
  for (const mark of sessionFolders(store).flatMap((folder) => marksIn(folder).flatMap((one) => one.read() ?? []))) {
    if (!byRoot.has(mark.root)) byRoot.set(mark.root, []);
    byRoot.get(mark.root)?.push(mark);
    lastRuns.set(mark.agent, Math.max(mark.start, lastRuns.get(mark.agent) ?? 0));
  }
  const projects = [...byRoot].map(([root, marks]) => summarizeProject(store, root, marks));
  return {
    hooks: AGENTS.map((agent) => ({
      agent: agent.id,
      title: agent.title,
      file: settingsPath(agent),
      ...readHookState(agent, library),
      lastRun: lastRuns.get(agent.id),
    })),
    projects: projects.sort((a, b) => b.bytes - a.bytes),
    snapshots: projects.reduce((sum, { snapshots }) => sum + snapshots, 0),
    bytes: statOf(store.folder) ? bytesUnder(fs.realpathSync(store.folder)) : 0,
    faults: recentFaults(store, MAX_ERRORS_SHOWN),
  };
}
