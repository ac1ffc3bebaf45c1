// Writes the workspace at a cut to a folder, with its git repository as it stood.
import { z } from 'zod';
import type { Progress } from '../../model/job';
import type { Base } from '../../model/workspace';
import { checkOutput, writeEntries, writeOutput } from '../../platform/write-folder';
import { filesOf, recordOf, type Workspace } from '../../replay/workspace';
import { unknownWarnings } from '../../tasks/repair';
import type { Engine } from '../engine';
import { CutInput, openSession } from './open-session';
import { repaired, Repairs } from './repairs';

export const WriteInput = CutInput.extend({ out: z.string().min(1), ...Repairs.shape });

export interface BaseFields {
  /** The id of the commit that was checked out, or null if none is known. */
  base: string | null;
  baseChoice?: Base;
}

export const baseFields = (base: Base | undefined): BaseFields => ({ base: base?.commit ?? null, baseChoice: base });

export interface WrittenWorkspace extends BaseFields, Pick<Workspace, 'leftOut' | 'warnings'> {
  out: string;
  root: string;
  files: ReturnType<typeof recordOf>[];
}

export async function writeWorkspace(
  engine: Engine,
  input: z.infer<typeof WriteInput>,
  progress: Progress,
): Promise<WrittenWorkspace> {
  checkOutput(input.out);
  const open = await openSession(engine, input, progress);
  const replay = await open.replay(input.at, { base: input.base, progress });
  const out = checkOutput(input.out, [replay.project]);
  const { decided } = await repaired(engine, open, input, progress);
  const repository = replay.repositoryAt(replay.cutAt(input.at));
  const folder = { ...filesOf(decided), git: repository.git };
  const escaping = writeOutput(out, (target) => writeEntries(folder, target));
  const warnings = [
    ...decided.warnings,
    ...repository.warnings,
    ...unknownWarnings(decided.files),
    ...decided.files.flatMap(({ path, conflict }) => (conflict ? `${path}: ${conflict}` : [])),
    ...escaping.map((link) => `The link ${link} leads out of the workspace, and was not made.`),
  ];
  const files = decided.files.map(recordOf);
  return { out, root: replay.root, ...baseFields(decided.base), files, leftOut: decided.leftOut, warnings };
}
