// Reads the verdicts that judges and people gave on the library's results, and the items that await review.
import { comparePaths } from '../../lib/paths';
import { sha256Hex } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import type { Verdict } from '../grading/shared/verdict';
import type { ItemOpinions } from './agreement';
import type { ReviewEntry } from './shared/agreement';
import { getResult, listResults } from './store';

interface VerdictRow {
  item: string;
  verdict: Verdict;
}

/**
 * A person's verdict is their latest blind decision. `withOverrides` falls back on one made with the judge's verdict
 * visible, which biases the figures: people override mostly where they disagree.
 */
export function listOpinions(library: Library, task: string | undefined, withOverrides: boolean): ItemOpinions[] {
  const judged = library.db.prepare<[string], VerdictRow & { judge: string }>(
    'SELECT * FROM result_opinions WHERE result = ?',
  );
  const blind = library.db.prepare<[string], VerdictRow>(
    'SELECT item, verdict FROM result_decisions JOIN blind_decisions ON decision = id WHERE result = ? ORDER BY id',
  );
  return listResults(library, task).flatMap(({ id: result, items }) => {
    const judges = judged.all(result);
    const people = blind.all(result);
    return items.map(({ id: item, source, dimension, decisions }) => ({
      result,
      item,
      source,
      dimension,
      judges: new Map(judges.filter((said) => said.item === item).map(({ judge, verdict }) => [judge, verdict])),
      person: (people.findLast((said) => said.item === item) ?? (withOverrides ? decisions?.at(-1) : undefined))
        ?.verdict,
    }));
  });
}

/** Records that a person was shown the result, and so whatever judges have said of it. True if that is news. */
export function markVerdictsSeen(library: Library, result: string): boolean {
  const judged = getResult(library, result).items.filter(({ votes = [] }) =>
    votes.some(({ verdict }) => verdict !== 'ungraded'),
  );
  const wasSeen = loadSeenVerdicts(library, result);
  const fresh = judged.filter(({ id }) => !wasSeen(result, id));
  if (fresh.length === 0 || library.db.readonly) return false;
  const insert = library.db.prepare('INSERT OR IGNORE INTO seen_verdicts VALUES (?, ?)');
  for (const { id } of fresh) insert.run(result, id);
  return true;
}

/** Pairs each result, `one`, with every result of the same delivery, `other`. That includes itself. */
const SAME_DELIVERY = `results one JOIN results other USING (task, delivery, files)`;

/** Its result tells whether a verdict on an item was shown, on that result or on another of the same delivery. */
export function loadSeenVerdicts({ db }: Library, only?: string): (result: string, item: string) => boolean {
  const query = `SELECT one.id || ' ' || item FROM ${SAME_DELIVERY} JOIN seen_verdicts ON result = other.id
    WHERE one.message IS other.message ${only === undefined ? '' : 'AND one.id = @only'}`;
  const seen = new Set(db.prepare<[object], string>(query).pluck().all({ only }));
  return (result, item) => seen.has(`${result} ${item}`);
}

/** The results that a suite left behind when it copied them to a newer version. A copy keeps the original's time. */
function listSupersededResults({ db }: Library): Set<string> {
  const query = `SELECT one.id FROM ${SAME_DELIVERY} WHERE one.time = other.time AND one.version < other.version`;
  return new Set(db.prepare<[], string>(query).pluck().all());
}

/** One delivery's items stay together. Deliveries come in an order that is fixed, but tells nothing of their setup. */
export function loadReviewQueue(library: Library, task?: string): { waiting: ReviewEntry[]; decided: number } {
  const superseded = listSupersededResults(library);
  const wasSeen = loadSeenVerdicts(library);
  const reviewable = listResults(library, task)
    .filter(({ id }) => !superseded.has(id))
    .map((result) => ({ ...result, place: sha256Hex([result.id]) }))
    .sort((a, b) => comparePaths(a.task, b.task) || comparePaths(a.place, b.place))
    .flatMap((result) => result.items.filter((item) => item.reviewable).map((item) => ({ result, item })));
  const waiting = reviewable
    .filter(({ item }) => !item.decisions)
    .map(({ result: { id: result, task, title }, item: { id: item, text, source, dimension } }) => ({
      result,
      item,
      task,
      title,
      text,
      source,
      dimension,
      seen: wasSeen(result, item),
    }));
  return { waiting, decided: reviewable.length - waiting.length };
}
