// Turns a session and its replay into a task.
import { CutpointError } from '../../lib/errors';
import { count } from '../../lib/words';
import { type Folder, isSameEntry, toFileEntry, toFolder } from '../../platform/folders/folder';
import { EMPTY_RUBRIC } from '../grading/shared/rubric-text';
import type { Replay } from '../replay/replay';
import { BaseChoice, describeUnknownFiles } from '../replay/shared/workspace';
import type { FileDecision } from '../replay/store/decisions';
import { type ReplayedWorkspace, toWorkspaceFile, workspaceFiles } from '../replay/workspace';
import { NUMBERING } from '../sessions/shared/renumbering';
import {
  closingMessage,
  listCommands,
  type Request,
  requestAt,
  type TranscriptEntry,
  turnEntries,
} from '../sessions/shared/session';
import { canAddFile, carryRepair } from './repair';
import type { DeliveryRecord, Instruction, Provenance } from './shared/task';
import type { Task } from './task';

export interface CutSources {
  replay: Replay;
  request: number;
  instruction: Instruction;
  /** The replayed workspace, after any commands that were run again and the author's `decisions`. */
  decided: ReplayedWorkspace;
  decisions: FileDecision[];
  origin: Pick<Provenance, 'session' | 'project' | 'request' | 'sources' | 'outside' | 'dialogue'>;
}

export interface RecordedDelivery {
  files: Folder;
  record: DeliveryRecord;
}

const IMAGE_EXTENSIONS: Record<string, string> = { 'image/jpeg': 'jpg', 'image/gif': 'gif', 'image/webp': 'webp' };

export function attachmentNames({ images }: Request): string[] {
  return images.map(({ mediaType }, index) => `image-${index + 1}.${IMAGE_EXTENSIONS[mediaType] ?? 'png'}`);
}

function refuseConflicts({ files }: ReplayedWorkspace, request: number): void {
  const reasons = files.flatMap(({ path, conflict }) => (conflict ? `  ${path}: ${conflict}` : []));
  if (reasons.length === 0) return;
  const remedy = `Supply or drop ${reasons.length === 1 ? 'that file' : 'those files'}, or pick another cut.`;
  throw new CutpointError('cut-refused', `No task can be cut at request ${request}.\n${reasons.join('\n')}\n${remedy}`);
}

/**
 * The task's workspace with the changes that replay finds between two moments. Built that way, a file that the agent
 * left alone equals the workspace's, even if the author supplied or dropped it. A file among `repairs` that the agent
 * changed has both changes.
 */
export function buildDelivery(
  workspace: Folder,
  [before, after]: [ReplayedWorkspace, ReplayedWorkspace],
  label: string,
  work: TranscriptEntry[],
  repairs: { path: string }[] = [],
): RecordedDelivery {
  const entries = new Map(workspace.entries);
  const earlier = new Map(before.files.map((file) => [file.path, file]));
  const doubtful: string[] = [];
  const unrepaired: string[] = [];
  for (const { path, entry, decision, writtenIn, doubtful: isDoubted } of after.files) {
    const was = earlier.get(path);
    earlier.delete(path);
    if (entry) {
      if (decision) entries.set(path, entry);
      else if (!isSameEntry(was?.entry, entry)) {
        // Where only the file at the cut was in doubt, the later one was not derived from it.
        const base = repairs.some((repair) => repair.path === path) && (!was?.doubtful || isDoubted) && was?.entry;
        const merged = base ? carryRepair(base, workspace.entries.get(path), entry) : entry;
        entries.set(path, merged ?? entry);
        if (!merged) unrepaired.push(path);
      }
      // If a change to a tracked file was lost, the file keeps its old content, and only `doubtful` shows that.
      if (isDoubted && (!was?.doubtful || was.writtenIn !== writtenIn)) doubtful.push(path);
    } else if (decision) entries.delete(path);
    else if (!was || was.entry || was.writtenIn !== writtenIn) doubtful.push(path);
  }
  for (const path of earlier.keys()) entries.delete(path);
  const files = { ...workspace, entries, emptyFolders: after.emptyFolders };
  // A file that replay does not know of is removed if it clashes with a path that the agent created.
  const replayed = new Set(after.files.flatMap(({ path, entry }) => (entry ? path : [])));
  for (const path of entries.keys()) if (!replayed.has(path) && !canAddFile(files, path)) entries.delete(path);
  const record = { label, message: closingMessage(work), commands: listCommands(work), doubtful };
  return { files, record: unrepaired.length > 0 ? { ...record, unrepaired } : record };
}

/** The caller gives the task its title. */
export function cutTask(input: CutSources): Omit<Task, 'id'> {
  const { replay, request: n, instruction, decided, decisions, origin } = input;
  const request = requestAt(replay.session, n);
  refuseConflicts(decided, n);

  const repository = replay.repositoryAt(replay.cutAt(n));
  const workspace = { ...workspaceFiles(decided), git: repository.git };
  const label = `What the recorded agent delivered for request ${n}`;
  const base = { ...workspace, git: replay.repositoryAt(replay.endOf(n), replay.cutAt(n)).git };
  const work = turnEntries(replay.session, n);
  const original = buildDelivery(base, [replay.at(n), replay.after(n)], label, work, decisions);
  const attachments = toFolder(
    attachmentNames(request).map((name, at) => [
      name,
      toFileEntry(Buffer.from(request.images[at]?.base64 ?? '', 'base64')),
    ]),
  );
  const warnings = [...decided.warnings, ...repository.warnings];
  if (request.missingImages > 0) {
    warnings.push(`The log does not hold ${count(request.missingImages, 'image')} pasted into this request.`);
  }
  if (request.midTurn) warnings.push('This request was typed while the agent was at work on an earlier one.');

  return {
    text: { ...instruction, title: '', stages: [], limits: {}, rubric: EMPTY_RUBRIC },
    provenance: {
      ...origin,
      cut: { request: n, time: new Date(request.time).toISOString() },
      numbering: NUMBERING,
      base: decided.base && BaseChoice.parse(decided.base),
      files: decided.files.map(toWorkspaceFile),
      leftOut: decided.leftOut,
      decisions: decisions.map(({ path, supplied, note }) => ({
        path,
        decision: supplied ? 'supplied' : 'dropped',
        note,
      })),
      warnings,
      original: original.record,
    },
    parts: { workspace, attachments, checks: toFolder(), original: original.files },
  };
}

/** All that an author should know about a task's workspace before relying on it. */
export function workspaceWarnings({ warnings, files }: Provenance): string[] {
  return [...warnings, ...describeUnknownFiles(files)];
}
