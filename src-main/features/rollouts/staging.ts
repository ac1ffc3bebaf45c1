// Stages an agent's working copy: the workspace, plus attachments, merged instructions and the environment.
// `unstage` takes the additions that the agent left alone out of its delivery again.
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { tryLstat } from '../../lib/node/disk';
import { foldersAbove } from '../../lib/paths';
import { warningAbout } from '../../lib/words';
import { type Folder, type FolderEntry, hashContent } from '../../platform/folders/folder';
import { contentOnDisk } from '../../platform/folders/scan';
import { writeEntries } from '../../platform/folders/write-folder';
import { applyEnvironment, type TaskEnvironment } from '../../platform/sandbox/environment';
import { canAddFile } from '../tasks/repair';
import { type Task, taskPart } from '../tasks/task';
import { mergeProjectInstructions } from './project-instructions';

/** The paths at which the copy differs from the workspace, each with a fingerprint of what the copy had there. */
export interface StagedWorkspace {
  stamps: Map<string, string | undefined>;
  warnings: string[];
}

function fingerprint(entry: FolderEntry | undefined): string | undefined {
  if (entry?.kind === 'file') return `${entry.content.size} ${hashContent(entry.content)}`;
  return entry && `link ${entry.target}`;
}

function readEntry(file: string): FolderEntry | undefined {
  const stat = tryLstat(file);
  if (stat?.isSymbolicLink()) return { kind: 'link', target: fs.readlinkSync(file) };
  return stat?.isFile()
    ? { kind: 'file', content: contentOnDisk(file, stat.size, stat.mtimeMs), executable: false }
    : undefined;
}

/** So that `git status` shows what it showed in the recorded session, and `git add .` commits no staged file. */
function hideFromGit(cwd: string, names: string[]): void {
  const info = path.join(cwd, '.git', 'info');
  const kinds = [path.dirname(info), info, path.join(info, 'exclude')].map(tryLstat);
  if (names.length === 0 || !kinds[0]?.isDirectory() || kinds.some((stat) => stat?.isSymbolicLink())) return;
  fs.mkdirSync(info, { recursive: true });
  const patterns = names.map((name) => `\n/${name.replace(/[\\*?[ ]/g, '\\$&')}`);
  fs.appendFileSync(path.join(info, 'exclude'), `${patterns.join('')}\n`);
}

export async function stageWorkspace(
  task: Task,
  cwd: string,
  environment: TaskEnvironment | undefined,
  signal: AbortSignal,
): Promise<StagedWorkspace> {
  const workspace = taskPart(task, 'workspace');
  const added = mergeProjectInstructions(workspace);
  for (const [name, entry] of taskPart(task, 'attachments').entries) {
    const place = `attachments/${name}`;
    if (!canAddFile(workspace, place)) {
      throw badInput(`The workspace has no room for ${place}. Rename what is in its way.`);
    }
    added.set(place, entry);
  }
  const entries = new Map([...workspace.entries, ...added]);
  const escaping = writeEntries({ ...workspace, entries }, cwd);
  // One time for all, or write order would decide what is stale. In the past, as `make` may know only whole seconds.
  const time = Math.floor(Date.now() / 1000) - 2;
  for (const [name, { kind }] of entries) if (kind === 'file') fs.utimesSync(path.join(cwd, name), time, time);
  if (environment) await applyEnvironment(environment, cwd, () => true, signal);
  const newNames = [...added.keys()].filter((name) => !workspace.entries.has(name));
  hideFromGit(cwd, newNames);

  const differing = [...added.keys(), ...escaping, ...(environment?.files ?? [])];
  return {
    stamps: new Map(differing.map((name) => [name, fingerprint(readEntry(path.join(cwd, name)))])),
    warnings: warningAbout('The agent did not get these links, which lead out of the workspace', escaping),
  };
}

/** Wherever the agent left a staged file alone, restores the workspace's own entry, or removes the file. */
export function unstage(delivery: Folder, workspace: Folder, { stamps }: StagedWorkspace): void {
  const ownFolders = new Set(
    [...workspace.entries.keys(), ...workspace.emptyFolders.map((name) => `${name}/`)].flatMap(foldersAbove),
  );
  for (const [name, stamp] of stamps) {
    const entry = delivery.entries.get(name);
    const own = workspace.entries.get(name);
    const sameSize = entry?.kind !== 'file' || stamp?.startsWith(`${entry.content.size} `);
    if (!sameSize || fingerprint(entry) !== stamp) continue;
    if (!own) delivery.entries.delete(name);
    else if (entry || canAddFile(delivery, name)) delivery.entries.set(name, own);
  }
  const staged = new Set([...stamps.keys()].flatMap(foldersAbove));
  const filled = new Set([...delivery.entries.keys()].flatMap(foldersAbove));
  delivery.emptyFolders = [
    ...delivery.emptyFolders.filter((name) => !staged.has(name) || ownFolders.has(name)),
    ...workspace.emptyFolders.filter(
      (name) =>
        staged.has(name) &&
        !filled.has(name) &&
        !delivery.emptyFolders.includes(name) &&
        ![name, ...foldersAbove(name)].some((at) => delivery.entries.has(at)),
    ),
  ];
}
