// Supplying a file that another editor may have changed meanwhile, at a cut or in a task.
import { z } from 'zod';
import { createFileMerge, MERGE_SIDES, type MergeSide, mergeWhole, runMerge } from '../../lib/merge';
import { viewFile } from '../../platform/folders/file-view';
import type { FolderEntry } from '../../platform/folders/folder';
import { FileDecisionInput, toFileDecision } from '../replay/store/decision-input';
import type { FileDecision } from '../replay/store/decisions';
import type { FileCandidate } from '../replay/workspace';

/** Whose change wins where two cannot be merged. Without it, that is an error with the code `conflict`. */
export const KeepSide = z.enum(MERGE_SIDES).optional();

export const SupplyInput = FileDecisionInput.extend({
  /** The file's text as the editor had it, or null if it had none. What others have saved since is then merged. */
  baseText: z.string().nullable().optional(),
  keep: KeepSide,
});
export type SupplyInput = z.infer<typeof SupplyInput>;

function readText(path: string, entry: FolderEntry | undefined, whole: boolean): string | null {
  const view = viewFile(path, entry, whole);
  return view.form === 'text' ? view.text : null;
}

/** Typed text has no mode of its own. It keeps the file's, and a script that is new has to run. */
function isExecutable(text: string, current: FolderEntry | undefined): boolean {
  const was = current?.kind === 'file' ? current : undefined;
  return was?.executable || (text.startsWith('#!') && was?.content.read().toString('latin1', 0, 2) !== '#!');
}

/** Whether a file that was chosen whole, and so is not mixed with another's lines, replaces what is there. */
function shouldReplace(
  { path, supplied, note }: FileDecision,
  saved: Record<'base' | 'theirs', string | null>,
  keep?: MergeSide,
): boolean {
  const mine = supplied ? (readText(path, supplied, false) ?? `A file that holds no text (${note})`) : null;
  return runMerge((all, settle) => mergeWhole(path, all, settle, (text) => text), { ...saved, mine }, keep) === mine;
}

/** The decision that `input` makes about a file which now holds `current`. Undefined if that is to stay. */
export function resolveSupply(
  { baseText: base, keep, ...input }: SupplyInput,
  current: FolderEntry | undefined,
  candidates?: FileCandidate[],
): FileDecision | undefined {
  const { path, choose } = input;
  // A huge file is shown without its text, so an editor that had none may have seen this very file.
  const saved = base === undefined ? undefined : { base, theirs: readText(path, current, base !== null) };
  if (choose.choice !== 'text') {
    const chosen = toFileDecision(input, candidates);
    return !saved || shouldReplace(chosen, saved, keep) ? chosen : undefined;
  }
  const text = saved ? runMerge(createFileMerge(path), { ...saved, mine: choose.text }, keep) : choose.text;
  if (text === null) return undefined;
  const typed = toFileDecision({ ...input, choose: { ...choose, text } });
  if (typed.supplied) typed.supplied.executable = isExecutable(text, current);
  return typed;
}
