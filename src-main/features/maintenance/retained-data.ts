// Tells the user what still holds text of something that was erased. The trash counts too, since it can be restored.
import { gunzipSync } from 'node:zlib';
import { tryStat } from '../../lib/node/disk';
import { withRelativePaths } from '../../lib/paths';
import { count, listSome, oneLine } from '../../lib/words';
import type { Library } from '../../platform/library/library';
import type { TrashEntry } from '../../platform/library/shared/trash';
import { iterateRowsWithTrash, listRowsWithTrash, readTrashedRows } from '../../platform/library/trash';
import { AGENT_PREFIX } from '../grading/judge/transcript';
import { countCachedAnswers } from '../models/store';
import { storedHistoryFolder } from '../replay/store/stored-history';
import { parseRequestHashes, type SessionRow } from '../sessions/store/store';
import type { TaskText } from '../tasks/shared/task';

type Line = string | false;

interface Linked {
  id: string;
  session: string | null;
}

/** The rows that referred to a session before it was removed. Only the trash still knows of those references. */
function linkedRows<Kept extends Linked>(library: Library, table: string): Kept[] {
  const rows = [...readTrashedRows(library, { sources: [table] })].map(({ was }) => was as unknown as Kept);
  return [...new Map(rows.flatMap((row) => (row.session === null ? [] : [[row.id, row]]))).values()];
}

function filterExisting<Kept extends Linked>(library: Library, table: string, rows: Kept[]): Kept[] {
  const ids = new Set(listRowsWithTrash<Linked>(library, table).map(({ id }) => id));
  return rows.filter(({ id }) => ids.has(id));
}

/** A result stores a copy of its log but no session id, so it is matched by the longest line that the agent said. */
function findResultsByLog(
  library: Library,
  entries: TrashEntry[],
  sessions: SessionRow[],
): (Linked & { session: string })[] {
  const [anyLog] = iterateRowsWithTrash(library, 'result_logs');
  if (!anyLog) return [];
  const longest = new Map<string, string>();
  for (const { entry } of entries) {
    for (const { was } of readTrashedRows(library, { entry, sources: ['passages'] })) {
      for (const line of was.kind === 'reply' ? String(was.text).trim().split('\n') : [])
        if (line.length > (longest.get(String(was.session))?.length ?? 0)) longest.set(String(was.session), line);
    }
  }
  const sessionsByLine = new Map<string, string[]>();
  for (const { id, root } of sessions.filter((session) => longest.has(session.id))) {
    const line = withRelativePaths(AGENT_PREFIX + longest.get(id), root);
    sessionsByLine.set(line, [...(sessionsByLine.get(line) ?? []), id]);
  }
  const found = [];
  for (const { result, log } of iterateRowsWithTrash<{ result: string; log: Buffer }>(library, 'result_logs')) {
    for (const line of new Set(gunzipSync(log).toString().split('\n')))
      found.push(...(sessionsByLine.get(line) ?? []).map((session) => ({ id: result, session })));
  }
  return found;
}

/** A lasting rule is copied word for word into the Background of tasks from later sessions. */
function findQuotingTasks(
  library: Library,
  entries: TrashEntry[],
  sessions: SessionRow[],
): (Linked & { session: string })[] {
  const roots = new Map(sessions.map(({ id, root }) => [id, root]));
  const said = entries
    .flatMap(({ entry }) => [...readTrashedRows(library, { entry, sources: ['passages'] })])
    .flatMap(({ was }) =>
      was.kind === 'request'
        ? {
            session: String(was.session),
            text: oneLine(withRelativePaths(String(was.text), roots.get(String(was.session)) ?? ''), Infinity),
          }
        : [],
    );
  const rows = ['tasks', 'task_versions'].flatMap((table) =>
    listRowsWithTrash<{ id?: string; task?: string; text: string }>(library, table),
  );
  return rows.flatMap(({ id, task, text }) => {
    const carried = (JSON.parse(text) as TaskText).background.filter(({ requests }) => requests.length === 0);
    const lines = carried
      .map((statement) => oneLine(statement.text.replace(/ \(from [^()]*\)$/, ''), Infinity))
      .filter(Boolean);
    return said.flatMap(({ session, text: request }) =>
      lines.some((line) => request.includes(line)) ? { id: id ?? task ?? '', session } : [],
    );
  });
}

function startsAlike(a: SessionRow, b: SessionRow): boolean {
  const [first] = parseRequestHashes(a);
  return first !== undefined && first === parseRequestHashes(b)[0];
}

function ledgerLines(library: Library): (session: SessionRow) => Line[] {
  const { db } = library;
  const attached = db.prepare<[], Linked>(
    `SELECT package AS id, data ->> 'session' AS session FROM ledger_attachments`,
  );
  const waiting = db.prepare<[], { id: string; upload: Buffer }>(
    'SELECT package AS id, upload FROM ledger_waiting_logs',
  );
  const attachments = attached.all();
  const uploads = waiting.all().map(({ id, upload }) => [id, gunzipSync(upload)] as const);
  return ({ id, native_id: nativeId }) => [
    ...attachments
      .filter(({ session }) => session === id)
      .map((row) => `What the agent itself reported to the ledger for ${row.id}. The ledger is append-only.`),
    ...uploads
      .filter(([, upload]) => upload.includes(nativeId))
      .map(
        ([pkg]) =>
          `A copy of the log of ${id} that waits in the ledger. Run \`cutpoint ledger admin import-log ${pkg}\`, and erase that session.`,
      ),
  ];
}

/** Call it while the entries are in the trash, and call its result once they are erased, for lines to show the user. */
export function listRetainedData(library: Library, entries: TrashEntry[], sessions: SessionRow[]): () => string[] {
  if (sessions.length === 0) return () => [];
  const before = {
    rollouts: linkedRows<Linked & { suite: string; result: string | null }>(library, 'rollouts'),
    episodes: linkedRows<Linked & { study: string }>(library, 'study_episodes'),
    results: findResultsByLog(library, entries, sessions),
    quoting: findQuotingTasks(library, entries, sessions),
  };
  return () => {
    const kept = listRowsWithTrash<SessionRow>(library, 'sessions');
    const tasks = listRowsWithTrash<Linked>(library, 'tasks');
    const rollouts = filterExisting(library, 'rollouts', before.rollouts);
    const episodes = filterExisting(library, 'study_episodes', before.episodes);
    const results = filterExisting(library, 'results', before.results);
    const quoting = filterExisting(library, 'tasks', before.quoting);
    const inLedger = ledgerLines(library);
    const describeRetained = (session: SessionRow): Line[] => {
      const { id, root, log } = session;
      if (kept.some((other) => other.id === id)) return [`${id} was imported again, and that copy is not erased.`];
      const own = <Kept extends Linked>(rows: Kept[]): Kept[] => rows.filter((row) => row.session === id);
      const listIds = (rows: { id: string }[]): string => listSome(rows.map((row) => row.id));
      const graded = own(results).filter((row) => !own(rollouts).some(({ result }) => result === row.id));
      const quoters = [...new Set(own(quoting).map((row) => row.id))].filter(
        (task) => !own(tasks).some((row) => row.id === task),
      );
      const sharers = kept.filter((other) => other.root === root);
      const forks = sharers.filter((other) => startsAlike(other, session));
      const history = tryStat(storedHistoryFolder(library, session)) ? ' and its git history' : '';
      return [
        own(tasks).length > 0 &&
          `${count(own(tasks).length, 'task')} cut from ${id}, with its requests and files up to the cut and the agent's answer: ${listIds(own(tasks))}.`,
        quoters.length > 0 && `${count(quoters.length, 'task')} whose Background quotes ${id}: ${listSome(quoters)}.`,
        ...own(rollouts).map(
          (row) =>
            `The output and any result of the rollout ${row.id}, which ${id} was. They go with the suite ${row.suite}.`,
        ),
        ...own(episodes).map(
          (row) => `The output of the episode ${row.id}, which ${id} was. It goes with the study ${row.study}.`,
        ),
        graded.length > 0 && `${count(graded.length, 'result')} graded with the log of ${id}: ${listIds(graded)}.`,
        forks.length > 0 && `Sessions whose own logs repeat the start of ${id}, as a fork's does: ${listIds(forks)}.`,
        ...inLedger(session),
        sharers.length > 0 && `The files of ${root}${history}, as kept for other sessions: ${listIds(sharers)}.`,
        tryStat(log) !== undefined && `The agent's own log: ${log}.`,
      ];
    };
    return [...new Set(sessions.flatMap(describeRetained))].filter((line) => line !== false);
  };
}

/** Cached LLM answers cost money to make again, so only erasing a session clears them without asking. */
export function listRetainedAnswers(library: Library, erased: TrashEntry[]): string[] {
  if (!erased.some(({ kind }) => ['task', 'result', 'suite', 'audit'].includes(kind))) return [];
  const answers = countCachedAnswers(library, { unowned: !erased.some(({ kind }) => kind === 'audit') });
  if (answers === 0) return [];
  const remedy = 'Run `cutpoint model clear-cache`, and then `cutpoint library reclaim`.';
  return [`${count(answers, 'cached model answer')}, of which any may quote what was erased. ${remedy}`];
}
