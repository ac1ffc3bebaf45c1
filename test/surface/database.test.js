// The schema of a new library. support.js says how to update the snapshot.
import { it } from 'vitest';
import { newUser } from '../support/cli.js';
import { readDatabase } from '../support/database.js';
import { expectSnapshot } from './support.js';

it('keeps the database schema', async () => {
  const user = newUser();
  await user.json('suite', 'create', 'any');
  const lines = readDatabase(user.library, (db) => [
    `user_version: ${db.pragma('user_version', { simple: true })}`,
    ...db
      .prepare('SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY tbl_name, name')
      .pluck()
      .all()
      .map((sql) => sql.replace(/\n\s*/g, '\n  ')),
  ]);
  await expectSnapshot('database', lines);
});
