// Suites in the database. A suite pins task versions, and the setups that have run on them.
import { recordFromKeys } from '../../lib/collections';
import { badInput, notFound } from '../../lib/errors';
import { inTransaction, type Library, newId } from '../../platform/library/library';
import { amendTrashedRows } from '../../platform/library/trash';
import { Name, Setup } from '../agents/shared/setup';
import { deleteSession } from '../sessions/store/store';
import { listTaskVersions, requireTask } from '../tasks/store';
import { ROLLOUT_STATES, type Suite, SuiteAccess, type SuiteSummary, type TaskPin } from './shared/suite';

type SuiteRow = Pick<Suite, 'id' | 'name' | 'created'>;

/** The fields that decide how a setup performs. The others only grant access, and may be corrected between runs. */
const IDENTITY = ['agent', 'command', 'model', 'minutes', 'web'] as const;

export function findSuite({ db }: Library, idOrName: string): Suite | undefined {
  const row = db
    .prepare<[{ given: string }], SuiteRow & { access: string }>(
      'SELECT id, name, created, access FROM suites WHERE id = @given OR name = @given ORDER BY id = @given DESC',
    )
    .get({ given: idOrName });
  if (!row) return undefined;
  const tasks = db
    .prepare<[string], Suite['tasks'][number]>(
      `SELECT task, version, v.text ->> 'title' AS title FROM suite_tasks t JOIN task_versions v USING (task, version)
       WHERE suite = ? ORDER BY t.rowid`,
    )
    .all(row.id);
  const setups = db
    .prepare<[string], string>('SELECT definition FROM suite_setups WHERE suite = ? ORDER BY rowid')
    .pluck()
    .all(row.id);
  return {
    ...row,
    access: SuiteAccess.parse(JSON.parse(row.access)),
    tasks,
    setups: setups.map((text) => Setup.parse(JSON.parse(text))),
  };
}

export function getSuite(library: Library, idOrName: string): Suite {
  const suite = findSuite(library, idOrName);
  if (suite) return suite;
  throw notFound(`The library has no suite ${idOrName}. \`cutpoint suite list\` lists them.`);
}

/** Newest first. */
export function listSuites({ db }: Library): SuiteSummary[] {
  type Row = SuiteRow & { tasks: number; setups: string; states: string };
  const none = recordFromKeys(ROLLOUT_STATES, () => 0);
  return db
    .prepare<[], Row>(
      `SELECT id, name, created,
         (SELECT count(*) FROM suite_tasks WHERE suite = s.id) AS tasks,
         (SELECT json_group_array(name ORDER BY rowid) FROM suite_setups WHERE suite = s.id) AS setups,
         (SELECT json_group_object(state, total)
          FROM (SELECT state, count(*) AS total FROM rollouts WHERE suite = s.id GROUP BY state)) AS states
       FROM suites s ORDER BY rowid DESC`,
    )
    .all()
    .map(({ setups, states, ...row }) => ({
      ...row,
      setups: JSON.parse(setups) as string[],
      rollouts: { ...none, ...(JSON.parse(states) as object) },
    }));
}

function requireUnusedName(library: Library, given: string, owner?: string): string {
  const { data: name, error } = Name.safeParse(given);
  if (name === undefined) throw badInput(`A suite's name ${error.issues[0]?.message}.`);
  const holder = findSuite(library, name);
  if (!holder || holder.id === owner) return name;
  throw badInput(`The library already has a suite named ${name}. Choose another name.`);
}

/** The name, with a number after it if a suite has it already. */
export function findFreeSuiteName(library: Library, name: string): string {
  for (let n = 1; ; n++) {
    const candidate = n === 1 ? name : `${name.slice(0, 190)} (${n})`;
    if (!findSuite(library, candidate)) return candidate;
  }
}

export function createSuite(library: Library, name: string, tasks: TaskPin[], id = newId('u')): Suite {
  return inTransaction(library, () => {
    library.db
      .prepare('INSERT INTO suites (id, name, created) VALUES (?, ?, ?)')
      .run(id, requireUnusedName(library, name), Date.now());
    for (const pin of tasks) pinTask(library, id, pin);
    return getSuite(library, id);
  });
}

export function renameSuite(library: Library, id: string, name: string): void {
  library.db.prepare('UPDATE suites SET name = ? WHERE id = ?').run(requireUnusedName(library, name, id), id);
}

export function hasRollouts({ db }: Library, suite: string, column: 'task' | 'setup', value: string): boolean {
  const started = `result IS NOT NULL OR state = 'running'`;
  const query = db.prepare(`SELECT 1 FROM rollouts WHERE suite = ? AND ${column} = ? AND (${started})`);
  return query.get(suite, value) !== undefined;
}

/** Deliveries in the trash do not hold a task or a setup back, so once it has changed they must return to no score. */
function outdateTrashedRollouts(library: Library, suite: string, column: 'task' | 'setup', value: string): void {
  const error = `Its ${column} changed in the suite while its result was in the trash, so the result counts in no score.`;
  amendTrashedRows(library, 'rollouts', { state: 'error', error, result: null }, ({ was, became }) => {
    const onlyLostItsLog = became && became.session !== was.session;
    return was.suite === suite && was[column] === value && was.result !== null && !onlyLostItsLog;
  });
}

/** Moves a suite's task to another version, whatever was delivered for the one that is pinned. */
export function movePin(library: Library, suite: string, { task, version }: TaskPin): void {
  library.db.prepare('UPDATE suite_tasks SET version = ? WHERE suite = ? AND task = ?').run(version, suite, task);
  outdateTrashedRollouts(library, suite, 'task', task);
}

/** Adds a task, or moves it to another version if nothing was delivered for the one that is pinned. */
export function pinTask(library: Library, suite: string, { task, version }: TaskPin): void {
  requireTask(library, task);
  if (!listTaskVersions(library, task).some((known) => known.version === version)) {
    throw notFound(`Task ${task} has no version ${version}.`);
  }
  const pinned = library.db
    .prepare<[string, string], number>('SELECT version FROM suite_tasks WHERE suite = ? AND task = ?')
    .pluck()
    .get(suite, task);
  if (pinned !== undefined && pinned !== version && hasRollouts(library, suite, 'task', task)) {
    throw badInput(
      `The suite has rollouts of version ${pinned} of ${task}. Regrade them with the newest version, or make a new suite.`,
    );
  }
  if (pinned === undefined) library.db.prepare('INSERT INTO suite_tasks VALUES (?, ?, ?)').run(suite, task, version);
  else if (pinned !== version) movePin(library, suite, { task, version });
}

/** Moves these tasks to the end of the suite, in this order. */
export function orderSuiteTasks(library: Library, suite: string, tasks: string[]): void {
  const move = library.db.prepare(
    'UPDATE suite_tasks SET rowid = (SELECT max(rowid) + 1 FROM suite_tasks) WHERE suite = ? AND task = ?',
  );
  inTransaction(library, () => {
    for (const task of tasks) move.run(suite, task);
  });
}

/** The first field in which two setups are different agents. */
export const findChangedField = (before: Setup, after: Setup): string | undefined =>
  IDENTITY.find((field) => (before[field] || undefined) !== (after[field] || undefined));

/** Refuses a changed setup if the suite has rollouts under its name, since their results would be pooled. */
export function pinSetup(library: Library, suite: string, setup: Setup, { local = false } = {}): void {
  const pinned = getSuite(library, suite).setups.find(({ name }) => name === setup.name);
  const changed = pinned && findChangedField(pinned, setup);
  if (changed && hasRollouts(library, suite, 'setup', setup.name)) {
    throw badInput(
      `The suite has rollouts of ${setup.name} with another \`${changed}\`. Give the changed setup a new name.`,
    );
  }
  if (changed) outdateTrashedRollouts(library, suite, 'setup', setup.name);
  library.db
    .prepare(
      `INSERT INTO suite_setups VALUES (@suite, @name, @definition, @local)
       ON CONFLICT DO UPDATE SET definition = @definition, local = @local WHERE @local OR NOT local OR @changed`,
    )
    .run({
      suite,
      name: setup.name,
      definition: JSON.stringify(Setup.parse(setup)),
      local: Number(local),
      changed: changed ? 1 : 0,
    });
}

/** Whether the user of this library chose that setup. One that came with a pack is someone else's command. */
export function isLocalSetup({ db }: Library, suite: string, name: string): boolean {
  return db.prepare('SELECT local FROM suite_setups WHERE suite = ? AND name = ?').pluck().get(suite, name) === 1;
}

/** If the suite is a study's, the library's setup as it was when the study derived the suite's setups from it. */
export function findStudySetup({ db }: Library, suite: string): Setup | undefined {
  const query = `SELECT definition -> '$.source.setup' FROM studies
    WHERE suite = ? AND definition ->> '$.source.ownSetup' IS NOT TRUE`;
  const text = db.prepare<[string], string>(query).pluck().get(suite);
  return text === undefined ? undefined : Setup.parse(JSON.parse(text));
}

export function setSuiteAccess({ db }: Library, suite: string, access: SuiteAccess): void {
  db.prepare('UPDATE suites SET access = ? WHERE id = ?').run(JSON.stringify(access), suite);
}

export function findSuiteParallel({ db }: Library, suite: string): number | undefined {
  return db.prepare<[string], number>('SELECT parallel FROM suite_runs WHERE suite = ?').pluck().get(suite);
}

export function setSuiteParallel({ db }: Library, suite: string, parallel: number | undefined): void {
  if (parallel === undefined) db.prepare('DELETE FROM suite_runs WHERE suite = ?').run(suite);
  else db.prepare('INSERT OR REPLACE INTO suite_runs VALUES (?, ?)').run(suite, parallel);
}

/** The results of its rollouts stay, as ordinary results of the task. */
export function unpinTask({ db }: Library, suite: string, task: string): void {
  if (db.prepare('DELETE FROM suite_tasks WHERE suite = ? AND task = ?').run(suite, task).changes === 0) {
    throw notFound(`The suite has no task ${task}.`);
  }
}

/** Also deletes its rollouts' results, and their sessions unless another suite has them too. Its tasks stay. */
export function deleteSuite(library: Library, id: string): void {
  const { db } = library;
  inTransaction(library, () => {
    const sessions = db
      .prepare<[string, string], string>(
        'SELECT session FROM rollouts WHERE suite = ? AND session NOT NULL EXCEPT SELECT session FROM rollouts WHERE suite != ?',
      )
      .pluck()
      .all(id, id);
    db.prepare('DELETE FROM results WHERE id IN (SELECT result FROM rollouts WHERE suite = ?)').run(id);
    db.prepare('DELETE FROM suites WHERE id = ?').run(id);
    for (const session of sessions) deleteSession(library, session);
  });
}
