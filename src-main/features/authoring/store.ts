// The proposals of each task, and each session's candidates for a cut.
import { badInput, notFound } from '../../lib/errors';
import { inTransaction, type Library } from '../../platform/library/library';
import type { Item } from '../grading/shared/rubric';
import { addRubricItem, parseRubric } from '../grading/shared/rubric-text';
import { editTask, readDraftText, requireTask } from '../tasks/store';
import { tokenizeWords } from './language/words';
import type { CutCandidate } from './rank-cuts';
import type { Proposal, ProposedItem } from './shared/drafts';

type Draft = ProposedItem['item'];

export function listProposals(library: Library, task: string): Proposal[] {
  requireTask(library, task);
  type Row = Pick<Proposal, 'id' | 'state'> & { item: string; flags: string; model: string | null };
  return library.db
    .prepare<[string], Row>('SELECT id, item, flags, model, state FROM proposals WHERE task = ? ORDER BY id')
    .all(task)
    .map(({ item, flags, model, ...row }) => ({
      ...row,
      item: JSON.parse(item) as Draft,
      flags: JSON.parse(flags) as string[],
      model: model ?? undefined,
    }));
}

/** Two items are duplicates if they share a key: the same words, or the same code check. */
function duplicateKeys({ text, when, check }: Draft): string[] {
  const exact = check.kind !== 'judge' && check.kind !== 'person';
  return [tokenizeWords(text).join(' '), ...(exact ? [JSON.stringify([when, check])] : [])];
}

/** Skips what the rubric has or was proposed before, so a rejected item does not return. Returns how many are new. */
export function addProposals(library: Library, task: string, proposed: ProposedItem[], model?: string): number {
  return inTransaction(library, () => {
    const written = parseRubric(readDraftText(library, task).rubric).value?.items ?? [];
    const known = new Set([...written, ...listProposals(library, task).map(({ item }) => item)].flatMap(duplicateKeys));
    const insert = library.db.prepare(
      "INSERT INTO proposals (task, item, flags, model, state) VALUES (?, ?, ?, ?, 'open')",
    );
    let added = 0;
    for (const { item, flags } of proposed) {
      if (duplicateKeys(item).some((key) => known.has(key))) continue;
      for (const key of duplicateKeys(item)) known.add(key);
      added += insert.run(task, JSON.stringify(item), JSON.stringify(flags), model ?? null).changes;
    }
    return added;
  });
}

function setProposalState(library: Library, task: string, id: number, state: Proposal['state']): Proposal {
  const proposal = listProposals(library, task).find((stored) => stored.id === id);
  if (!proposal) throw notFound(`Task ${task} has no proposal ${id}.`);
  if (proposal.state === 'accepted')
    throw badInput(`Proposal ${id} is in the rubric already. Change or remove it there.`);
  library.db.prepare('UPDATE proposals SET state = ? WHERE id = ?').run(state, id);
  return proposal;
}

/** Appends to the rubric as it is now, and leaves the rest of its text alone. All are taken, or none. */
export function acceptProposals(
  library: Library,
  task: string,
  chosen: { id: number; edited?: Omit<Item, 'id'> }[],
): void {
  inTransaction(library, () => {
    let { rubric } = readDraftText(library, task);
    for (const { id, edited } of chosen) {
      const { item } = setProposalState(library, task, id, 'accepted');
      rubric = addRubricItem(rubric, edited ?? item);
    }
    editTask(library, task, { rubric });
  });
}

export function rejectProposals(library: Library, task: string, ids: number[]): void {
  inTransaction(library, () => ids.forEach((id) => setProposalState(library, task, id, 'rejected')));
}

/** Called after a redaction, since proposals may quote the values that were redacted. */
export function deleteUnrejectedProposals({ db }: Library, task: string): void {
  db.prepare("DELETE FROM proposals WHERE task = ? AND state != 'rejected'").run(task);
}

/** Reading every log of a library takes minutes, so each session's ranking is cached until `stamp` changes. */
export async function loadCachedCandidates(
  { db }: Library,
  session: string,
  stamp: string,
  find: () => Promise<CutCandidate[]>,
): Promise<CutCandidate[]> {
  const query = db.prepare<[string, string], string>(
    'SELECT candidates FROM cut_candidates WHERE session = ? AND stamp = ?',
  );
  const cached = query.pluck().get(session, stamp);
  if (cached !== undefined) return JSON.parse(cached) as CutCandidate[];
  const candidates = await find();
  if (db.readonly) return candidates;
  const insert = db.prepare('INSERT OR REPLACE INTO cut_candidates SELECT id, ?, ? FROM sessions WHERE id = ?');
  insert.run(stamp, JSON.stringify(candidates), session);
  return candidates;
}
