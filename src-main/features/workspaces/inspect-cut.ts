// Read-only views of a cut: its files with their certainty, what changed around it, and one file with its evidence.
import { setImmediate as pause } from 'node:timers/promises';
import { z } from 'zod';
import { viewFile } from '../../platform/folders/file-view';
import { diffFolders } from '../../platform/folders/folder';
import type { FileView } from '../../platform/folders/shared/views';
import { countCertainties, type CutSoundness, packTree } from '../replay/shared/file-tree';
import type { WorkspaceFile } from '../replay/shared/workspace';
import { findReplayedFile, type ReplayedWorkspace, toWorkspaceFile, workspaceFiles } from '../replay/workspace';
import { CutInput, type OpenSession } from './open-session';
import { baseFields, type BaseFields } from './write-workspace';

type Cut = z.infer<typeof CutInput>;
type Changes = ReturnType<typeof diffFolders>;

export interface CutTree extends BaseFields, Omit<ReplayedWorkspace, 'files' | 'base'> {
  root: string;
  /** For `unpackTree`. */
  files: ReturnType<typeof packTree>;
  soundness: CutSoundness;
}

export async function readCutTree(open: OpenSession, input: Cut): Promise<CutTree> {
  const { files, base, ...rest } = await open.workspace(input.at, input);
  const { root } = await open.replay(input.at, input);
  return { ...rest, ...baseFields(base), root, files: packTree(files), soundness: countCertainties(input.at, files) };
}

/** Counts each cut's files by certainty. If `signal` aborts, it returns the cuts that it has reached. */
export async function measureCuts(
  open: OpenSession,
  { from, to }: { from: number; to: number },
  signal?: AbortSignal,
): Promise<CutSoundness[]> {
  const cuts: CutSoundness[] = [];
  for (let n = from; n <= Math.min(to, open.session.requests.length) && !signal?.aborted; n++) {
    cuts.push(countCertainties(n, (await open.workspace(n)).files));
    await pause();
  }
  return cuts;
}

function diffKnownFiles(before: ReplayedWorkspace, after: ReplayedWorkspace): Changes {
  const unknown = new Set([...before.files, ...after.files].flatMap(({ path, entry }) => (entry ? [] : path)));
  return diffFolders(workspaceFiles(before), workspaceFiles(after)).filter(({ path }) => !unknown.has(path));
}

/** What differs from the cut before, and what the recorded agent changed next. */
export async function listCutChanges(
  open: OpenSession,
  input: Cut,
): Promise<{ sincePrevious: Changes; next: Changes }> {
  const replay = await open.replay(input.at, input);
  const now = replay.at(input.at);
  const sincePrevious = input.at > 1 ? diffKnownFiles(replay.at(input.at - 1), now) : [];
  return { sincePrevious, next: diffKnownFiles(now, replay.after(input.at)) };
}

const MOMENTS = ['previous', 'next'] as const;

export const ViewCutFileInput = CutInput.extend({
  path: z.string(),
  whole: z.boolean().optional(),
  /** Each costs a replay of the folder, so the page asks only for the one that it shows. */
  compare: z.array(z.enum(MOMENTS)).default([...MOMENTS]),
});

export interface CutFileViews {
  file: WorkspaceFile | undefined;
  view: FileView;
  /** The file before the author's repairs. `previous` and `next` have none either, so they are compared with this. */
  replayed: FileView;
  previous: FileView | undefined;
  next: FileView | undefined;
  candidates: { label: string; view: FileView }[];
}

/** A file at the cut, and at the moments in `compare`: the cut before, and the end of the turn that followed. */
export async function viewCutFile(open: OpenSession, input: z.infer<typeof ViewCutFileInput>): Promise<CutFileViews> {
  const { at, path, whole, compare } = input;
  const viewIn = (workspace: ReplayedWorkspace): FileView => {
    const found = findReplayedFile(workspace, path);
    return found && !found.entry && !found.decision ? { form: 'unknown' } : viewFile(path, found?.entry, whole);
  };
  const before = Math.max(1, at - 1);
  const workspace = await open.workspace(at, input);
  const replay = await open.replay(at, input);
  const file = findReplayedFile(workspace, path);
  return {
    file: file && toWorkspaceFile(file),
    view: viewIn(workspace),
    replayed: viewIn(replay.at(at)),
    previous: compare.includes('previous') ? viewIn((await open.replay(before)).at(before)) : undefined,
    next: compare.includes('next') ? viewIn(replay.after(at)) : undefined,
    candidates: (file?.candidates() ?? []).map(({ label, entry }) => ({ label, view: viewFile(path, entry) })),
  };
}
