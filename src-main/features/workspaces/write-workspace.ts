// Writes the workspace at a cut to a folder, with its git repository as it stood.
import { z } from 'zod';
import type { Progress } from '../../lib/progress';
import {
  describeUnmadeLink,
  requireOutputFolder,
  writeEntries,
  writeOutputFolder,
} from '../../platform/folders/write-folder';
import type { Engine } from '../../rpc/engine';
import { describeUnknownFiles, type ResolvedBase } from '../replay/shared/workspace';
import { type ReplayedWorkspace, toWorkspaceFile, workspaceFiles } from '../replay/workspace';
import { CutInput, openSession } from './open-session';
import { RepairsInput, repairWorkspace } from './repairs';

export const WriteInput = CutInput.extend({ out: z.string().min(1), ...RepairsInput.shape });

export interface BaseFields {
  /** The id of the commit that was checked out, or null if none is known. */
  base: string | null;
  baseChoice?: ResolvedBase;
}

export const baseFields = (base: ResolvedBase | undefined): BaseFields => ({
  base: base?.commit ?? null,
  baseChoice: base,
});

export interface WrittenWorkspace extends BaseFields, Pick<ReplayedWorkspace, 'leftOut' | 'warnings'> {
  out: string;
  root: string;
  files: ReturnType<typeof toWorkspaceFile>[];
}

export async function writeWorkspace(
  engine: Engine,
  input: z.infer<typeof WriteInput>,
  progress: Progress,
): Promise<WrittenWorkspace> {
  requireOutputFolder(input.out);
  // Replay reads events and not the transcript, whose tool calls are most of a long log's text.
  const open = await openSession(engine, input, progress, { mostShown: 0 });
  const replay = await open.replay(input.at, { base: input.base, progress });
  const out = requireOutputFolder(input.out, [replay.project]);
  const { decided } = await repairWorkspace(engine, open, input, progress);
  const repository = replay.repositoryAt(replay.cutAt(input.at));
  const folder = { ...workspaceFiles(decided), git: repository.git };
  const escaping = writeOutputFolder(out, (target) => writeEntries(folder, target));
  const warnings = [
    ...decided.warnings,
    ...repository.warnings,
    ...describeUnknownFiles(decided.files),
    ...decided.files.flatMap(({ path, conflict }) => (conflict ? `${path}: ${conflict}` : [])),
    ...escaping.map((link) => describeUnmadeLink(link, 'the workspace')),
  ];
  const files = decided.files.map(toWorkspaceFile);
  return { out, root: replay.root, ...baseFields(decided.base), files, leftOut: decided.leftOut, warnings };
}
