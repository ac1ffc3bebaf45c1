// An author's decision about a doubtful file, at a cut or in a task: drop it, or supply its content.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { badInput, notFound } from '../../../lib/errors';
import { requireFile } from '../../../lib/node/disk';
import { type FolderEntry, toFileEntry } from '../../../platform/folders/folder';
import { contentOnDisk } from '../../../platform/folders/scan';
import type { FileCandidate } from '../workspace';
import type { FileDecision } from './decisions';

export const FileChoice = z.discriminatedUnion('choice', [
  z.object({ choice: z.literal('drop') }),
  /** The bytes of a file on disk. */
  z.object({ choice: z.literal('file'), file: z.string() }),
  z.object({ choice: z.literal('text'), text: z.string() }),
  /** One of the candidates that `workspace.file` lists, counted from 0. */
  z.object({ choice: z.literal('candidate'), index: z.int().nonnegative() }),
]);
export type FileChoice = z.infer<typeof FileChoice>;

export const FileDecisionInput = z.object({ path: z.string(), choose: FileChoice, note: z.string().optional() });
export type FileDecisionInput = z.infer<typeof FileDecisionInput>;

export function fileOnDisk(file: string, role: string): FolderEntry & { kind: 'file' } {
  const { size, mtimeMs, mode } = requireFile(file, role);
  return {
    kind: 'file',
    content: contentOnDisk(fs.realpathSync(file), size, mtimeMs),
    executable: (mode & 0o100) !== 0,
  };
}

export function toFileDecision(
  { path: name, choose, note }: FileDecisionInput,
  candidates: FileCandidate[] = [],
): FileDecision {
  const decision = (from: string, entry?: FolderEntry): FileDecision => {
    if (entry?.kind === 'link') throw badInput('Only a file can be supplied, not a link.');
    return { path: name, supplied: entry, note: note ?? from };
  };
  switch (choose.choice) {
    case 'drop':
      return decision('');
    case 'text':
      return decision('typed in', toFileEntry(choose.text));
    case 'file':
      return decision(`from a file named ${path.basename(choose.file)}`, fileOnDisk(choose.file, 'The supplied file'));
    case 'candidate': {
      const candidate = candidates[choose.index];
      if (!candidate) throw notFound(`${name} has no such candidate: it has ${candidates.length}.`);
      return decision(candidate.label, candidate.entry);
    }
  }
}
