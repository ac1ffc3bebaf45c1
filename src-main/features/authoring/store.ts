// The proposals of each task, and each session's candidates for a cut.
import { badInput, notFound } from '../../lib/errors';
import { inTransaction, type Library } from '../../platform/library/library';
import { parseRubric } from '../grading/shared/rubric-text';
import { readDraftText, requireTask } from '../tasks/store';
import { tokenizeWords } from './language/words';
import type { CutCandidate } from './rank-cuts';
import type { Advice, AdviceProposal, Proposal, ProposedAdvice, ProposedItem } from './shared/drafts';

type Draft = ProposedItem['item'];

/** The `item` column holds an item or a piece of advice, and only advice has a `kind`. */
export function listAllProposals(library: Library, task: string): (Proposal | AdviceProposal)[] {
  requireTask(library, task);
  type Row = Pick<Proposal, 'id' | 'state'> & { item: string; flags: string; model: string | null };
  return library.db
    .prepare<[string], Row>('SELECT id, item, flags, model, state FROM proposals WHERE task = ? ORDER BY id')
    .all(task)
    .map(({ item, flags, model, ...row }) => {
      const proposed = JSON.parse(item) as Draft | Advice;
      return {
        ...row,
        ...('kind' in proposed ? { advice: proposed } : { item: proposed }),
        flags: JSON.parse(flags) as string[],
        model: model ?? undefined,
      };
    });
}

export const listProposals = (library: Library, task: string): Proposal[] =>
  listAllProposals(library, task).filter((proposal) => 'item' in proposal);

export const listAdvice = (library: Library, task: string): AdviceProposal[] =>
  listAllProposals(library, task).filter((proposal) => 'advice' in proposal);

/** Two items are duplicates if they share a key: the same words, or the same code check. */
function duplicateKeys(proposed: Draft | Advice): string[] {
  if ('kind' in proposed) return [JSON.stringify(proposed)];
  const { text, when, check } = proposed;
  const exact = check.kind !== 'judge' && check.kind !== 'person';
  return [tokenizeWords(text).join(' '), ...(exact ? [JSON.stringify([when, check])] : [])];
}

const unwrap = (proposed: ProposedItem | ProposedAdvice): Draft | Advice =>
  'item' in proposed ? proposed.item : proposed.advice;

/** Skips what the rubric has or was proposed before, so a rejected item does not return. Returns how many are new. */
export function addProposals(
  library: Library,
  task: string,
  proposed: (ProposedItem | ProposedAdvice)[],
  model?: string,
): number {
  return inTransaction(library, () => {
    const written = parseRubric(readDraftText(library, task).rubric).value?.items ?? [];
    const known = new Set([...written, ...listAllProposals(library, task).map(unwrap)].flatMap(duplicateKeys));
    const insert = library.db.prepare(
      "INSERT INTO proposals (task, item, flags, model, state) VALUES (?, ?, ?, ?, 'open')",
    );
    let added = 0;
    for (const proposal of proposed) {
      const item = unwrap(proposal);
      if (duplicateKeys(item).some((key) => known.has(key))) continue;
      for (const key of duplicateKeys(item)) known.add(key);
      added += insert.run(task, JSON.stringify(item), JSON.stringify(proposal.flags), model ?? null).changes;
    }
    return added;
  });
}

export function requireUnacceptedProposal(library: Library, task: string, id: number): Proposal | AdviceProposal {
  const proposal = listAllProposals(library, task).find((stored) => stored.id === id);
  if (!proposal) throw notFound(`Task ${task} has no proposal ${id}.`);
  if (proposal.state !== 'accepted') return proposal;
  throw badInput(
    `Proposal ${id} is in the ${'item' in proposal ? 'rubric' : 'task'} already. Change or remove it there.`,
  );
}

export function setProposalState(library: Library, task: string, id: number, state: Proposal['state']): void {
  requireUnacceptedProposal(library, task, id);
  library.db.prepare('UPDATE proposals SET state = ? WHERE id = ?').run(state, id);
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
