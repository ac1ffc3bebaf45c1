import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { REFUSALS } from '../../../src-main/features/ledger/shared/errors';
import { errorCode } from '../../../src-main/hosts/scripts/main';
import { ERROR_CODES } from '../../../src-main/lib/errors';
import { openDatabase } from '../../../src-main/platform/library/sqlite';
import { newApi, smallStudy } from '../../support/api.js';
import { ROOT } from '../../support/files.js';

async function withTask() {
  const opened = await newApi();
  const { id } = await opened.api.tasks.cut({ session: smallStudy().log, at: 2, title: 'First' });
  return {
    ...opened,
    id,
    retitle: (title, base) => opened.api.tasks.edit({ id, fields: { title }, base }).catch(errorCode),
  };
}

test('the manual lists every code, and no other', () => {
  const [, section] = fs.readFileSync(path.join(ROOT, 'docs/scripting.md'), 'utf8').split('## Error codes');
  const cells = [...section.matchAll(/^\| (`[^|]+)\|/gm)].flatMap(([, cell]) => cell.match(/[a-z-]+/g));
  expect(cells.sort()).toEqual([...new Set([...ERROR_CODES, ...Object.keys(REFUSALS)])].sort());
});

test('two edits of one field are a `conflict`, and a second project of one name is `name-taken`', async () => {
  const { api, retitle } = await withTask();
  await retitle('Theirs');
  expect(await retitle('Mine', { title: 'First' })).toBe('conflict');
  await api.ledger.addProject({ name: 'speed' });
  expect(await api.ledger.addProject({ name: 'speed' }).catch(errorCode)).toBe('name-taken');
});

test('a library that another program keeps locked is `locked`, and works again afterwards', async () => {
  const { api, engine, id, retitle } = await withTask();
  engine.library.db.pragma('busy_timeout = 1');
  const other = openDatabase(engine.library.db.name);
  other.exec('BEGIN IMMEDIATE');
  expect(await retitle('Second')).toBe('locked');
  other.close();
  await retitle('Second');
  expect((await api.tasks.get({ id })).text.title).toBe('Second');
});

test('a database with no room left is `disk-full`', async () => {
  const { engine, retitle } = await withTask();
  engine.library.db.pragma('max_page_count = 1');
  expect(await retitle('long '.repeat(100_000))).toBe('disk-full');
});
