// Stages an agent's working copy: the workspace, plus attachments, merged instructions and the environment.
// `unstage` takes the additions that the agent left alone out of its delivery again.
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { tryLstat } from '../../lib/node/disk';
import { foldersAbove } from '../../lib/paths';
import { warningAbout } from '../../lib/words';
import { type Folder, type FolderEntry, followLinks, hashContent, toFileEntry } from '../../platform/folders/folder';
import { contentOnDisk } from '../../platform/folders/scan';
import { writeEntries } from '../../platform/folders/write-folder';
import { applyEnvironment, type TaskEnvironment } from '../../platform/sandbox/environment';
import { canAddFile } from '../tasks/repair';
import { type Task, taskPart } from '../tasks/task';
import { mergeProjectInstructions } from './project-instructions';

const EXCLUDE = 'info/exclude';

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
function hideFromGit(git: Folder, names: string[]): Folder {
  const entries = new Map(git.entries);
  for (const name of ['info', EXCLUDE]) if (followLinks(entries, name) === undefined) entries.delete(name);
  const own = entries.get(EXCLUDE);
  if (names.length === 0 || own?.kind === 'link' || !canAddFile({ ...git, entries }, EXCLUDE)) return git;
  const patterns = names.map((name) => `\n/${name.replace(/[\\*?[ ]/g, '\\$&')}`);
  const bytes = Buffer.concat([own?.content.read() ?? Buffer.alloc(0), Buffer.from(`${patterns.join('')}\n`)]);
  return { ...git, entries: entries.set(EXCLUDE, toFileEntry(bytes)) };
}

/**
 * The agent's copy before the environment is added, and the paths that it has in addition or in another form. All its
 * files get one `time`, or write order would decide what is stale. That is past, as `make` may know only whole seconds.
 */
export function planStaging(task: Task): { files: Folder; added: string[]; time: Date } {
  const workspace = taskPart(task, 'workspace');
  const added = mergeProjectInstructions(workspace);
  for (const [name, entry] of taskPart(task, 'attachments').entries) {
    const place = `attachments/${name}`;
    if (!canAddFile(workspace, place)) {
      throw badInput(`The workspace has no room for ${place}. Rename what is in its way.`);
    }
    added.set(place, entry);
  }
  const newNames = [...added.keys()].filter((name) => !workspace.entries.has(name));
  const git = workspace.git && hideFromGit(workspace.git, newNames);
  const files = { ...workspace, entries: new Map([...workspace.entries, ...added]), git };
  return { files, added: [...added.keys()], time: new Date((Math.floor(Date.now() / 1000) - 2) * 1000) };
}

/** `read` gives what the copy has at one of the `differing` paths. The links that are `escaping` were not made. */
export function describeStaged(
  differing: string[],
  escaping: string[],
  read: (name: string) => FolderEntry | undefined,
): StagedWorkspace {
  return {
    stamps: new Map([...differing, ...escaping].map((name) => [name, fingerprint(read(name))])),
    warnings: warningAbout('The agent did not get these links, which lead out of the workspace', escaping),
  };
}

export async function stageWorkspace(
  task: Task,
  cwd: string,
  environment: TaskEnvironment | undefined,
  signal: AbortSignal,
): Promise<StagedWorkspace & { files: Folder }> {
  const { files, added, time } = planStaging(task);
  const escaping = writeEntries(files, cwd);
  for (const [name, { kind }] of files.entries) if (kind === 'file') fs.utimesSync(`${cwd}/${name}`, time, time);
  if (environment) await applyEnvironment(environment, cwd, () => true, signal);
  const differing = [...added, ...(environment?.files ?? [])];
  return { ...describeStaged(differing, escaping, (name) => readEntry(path.join(cwd, name))), files };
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
