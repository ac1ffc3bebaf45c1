// Full-text search over the library's sessions, with SQLite's FTS5.
import { oneLine } from '../../../lib/words';
import type { Library } from '../../../platform/library/library';
import { addSpaces, parseSearchTerms, toSearchPattern } from '../shared/search-terms';
import type { Session, TranscriptEntry } from '../shared/session';

export interface SearchHit {
  session: string;
  title: string;
  request: number;
  key: string;
  kind: TranscriptEntry['kind'];
  excerpt: string;
}

/** Ranking every passage that has a common word would take seconds, so only the latest to be imported compete. */
const MAX_RANKED = 2000;

/** How much of a passage stands before the hit in an excerpt. More would push the hit out of a narrow window's row. */
const COLUMNS_BEFORE_HIT = 36;

function excerptAround(text: string, hit: number): string {
  const lead = [...text.slice(Math.max(0, hit - 2 * COLUMNS_BEFORE_HIT), Math.max(0, hit))];
  // A character of a script without spaces is wide, and `addSpaces` counts it thrice.
  while (addSpaces(lead.join('')).length > COLUMNS_BEFORE_HIT) lead.shift();
  const from = Math.max(0, hit) - lead.join('').length;
  return `${from > 0 ? '…' : ''}${oneLine(text.slice(from), 160)}`;
}

/** Requests, replies, commands and paths. Tool output is left out: it would make import several times slower. */
function searchableText({ kind, text, tool }: TranscriptEntry): string {
  if (tool) return [tool.command ?? '', ...tool.paths].join('\n').trim();
  return kind === 'request' || kind === 'reply' ? text : '';
}

/** Updates the full-text index for a session, writing only what is new. */
export function indexSession({ db }: Library, id: string, session: Session): void {
  const rows = db.prepare<[string], { key: string; request: number; text: string }>(
    'SELECT key, request, text FROM passages WHERE session = ?',
  );
  const indexed = new Map(rows.all(id).map((row) => [row.key, row]));
  const remove = db.prepare('DELETE FROM passages WHERE session = ? AND key = ?');
  const insert = db.prepare('INSERT INTO passages (session, key, request, kind, text) VALUES (?, ?, ?, ?, ?)');
  const index = db.prepare('INSERT INTO passage_index (rowid, request, other) VALUES (?, ?, ?)');
  for (const entry of session.entries) {
    const text = searchableText(entry);
    if (text === '') continue;
    const old = indexed.get(entry.key);
    indexed.delete(entry.key);
    if (old?.text === text && old.request === entry.request) continue;
    if (old) remove.run(id, entry.key);
    const { lastInsertRowid } = insert.run(id, entry.key, entry.request, entry.kind, text);
    index.run(lastInsertRowid, ...(entry.kind === 'request' ? [addSpaces(text), ''] : ['', addSpaces(text)]));
  }
  for (const key of indexed.keys()) remove.run(id, key);
}

/** For passages that came back from the trash or from a backup. */
export function indexRestoredPassages({ db }: Library): void {
  db.function('spaced', (text: unknown) => addSpaces(String(text)));
  db.exec(`INSERT INTO passage_index (rowid, request, other)
    SELECT id, iif(kind = 'request', spaced(text), ''), iif(kind = 'request', '', spaced(text)) FROM passages
    WHERE id NOT IN (SELECT id FROM passage_index_docsize)`);
}

/** Deleting a passage only marks it as deleted. This removes its words from the index. */
export function compactSearchIndex({ db }: Library): void {
  db.exec(`INSERT INTO passage_index (passage_index) VALUES ('optimize')`);
}

/**
 * Finds passages with every word of the query, each as the start of a word. "Quoted words" must stand together.
 * Requests come first.
 */
export function searchSessions({ db }: Library, query: string, limit: number): SearchHit[] {
  const terms = parseSearchTerms(query);
  if (terms.length === 0) return [];
  const anyTerm = toSearchPattern(terms);
  const select = db.prepare<[string, number, number], Omit<SearchHit, 'excerpt'> & { text: string }>(
    `WITH latest AS MATERIALIZED (SELECT rowid, rank FROM passage_index WHERE passage_index MATCH ? ORDER BY rowid DESC LIMIT ?)
     SELECT p.session, s.title, p.request, p.key, p.kind, p.text FROM (SELECT * FROM latest ORDER BY rank, rowid LIMIT ?) best
     JOIN passages p ON p.id = best.rowid JOIN sessions s ON s.id = p.session ORDER BY best.rank, best.rowid`,
  );
  const phrases = terms.map((term) => `"${addSpaces(term)}"*`).join(' ');
  const searchColumn = (column: string, count: number): ReturnType<typeof select.all> =>
    count > 0 ? select.all(`${column}: (${phrases})`, Math.max(count, MAX_RANKED), count) : [];
  const requests = searchColumn('request', limit);
  return [...requests, ...searchColumn('other', limit - requests.length)].map(({ text, ...hit }) => ({
    ...hit,
    excerpt: excerptAround(text, text.search(anyTerm)),
  }));
}
