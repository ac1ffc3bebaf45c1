import fs from 'node:fs';
import path from 'node:path';
import Papa from 'papaparse';
import { expect, it, onTestFinished, vi } from 'vitest';
import { folderWith } from '../support/files.js';
import { newProject, OBJECTIVE } from './support.js';

const TITLE = '=1+1, "快" 🙂\r\nand a second line';

/** `one` proposes on the 1st. On the 2nd `two` gives the experiment back, and then fails at it. */
async function started() {
  vi.setSystemTime('2030-01-01T12:00:00Z');
  onTestFinished(() => void vi.useRealTimers());
  const made = await newProject({ hypothesisGate: 'off' });
  const one = await made.agent('one');
  const two = await made.agent('=two');
  await one.complete('proposer', 'propose', { title: TITLE });
  vi.setSystemTime('2030-01-02T12:00:00Z');
  await two.complete('experimenter', 'release', { reason: 'Busy.' });
  await two.complete('experimenter', 'submit', { summary: 'None.', failure: 'It crashed.' });
  return { ...made, one, two };
}

it('filters contributions and packages, and refuses a filter that can match nothing', async () => {
  const { admin, project, objective } = await started();
  const { id: second } = await admin.addObjective({ project, ...OBJECTIVE });
  await admin.propose({ objective: second, title: 'Mine' });
  const ids = async (list, filter) => (await admin[list]({ project, ...filter })).rows.map(({ id }) => id).join(' ');
  for (const [filter, contributions, packages] of [
    [{}, 'hyp-2 res-1 pkg-2 hyp-1', 'pkg-3 pkg-2 pkg-1'],
    [{ objective }, 'res-1 pkg-2 hyp-1', 'pkg-3 pkg-2 pkg-1'],
    [{ objective: second }, 'hyp-2', ''],
    [{ agent: 'one' }, 'hyp-1', 'pkg-1'],
    [{ role: 'experimenter' }, 'res-1 pkg-2', 'pkg-3 pkg-2'],
    [{ until: '2030-01-01' }, 'hyp-1', 'pkg-1'],
    [{ since: '2030-01-02T13:00:00+01:00', agent: '=two' }, 'res-1 pkg-2', 'pkg-3 pkg-2'],
  ])
    expect([await ids('contributions', filter), await ids('packages', filter)]).toEqual([contributions, packages]);
  expect(await ids('contributions', { outcome: 'failed' })).toBe('res-1');
  expect(await ids('packages', { state: 'released' })).toBe('pkg-2');
  const { next: before } = await admin.contributions({ project, limit: 2 });
  expect(await ids('contributions', { limit: 2, before })).toBe('pkg-2 hyp-1');

  await expect(ids('packages', { agent: 'three' })).rejects.toThrow('There is no agent three.');
  await expect(ids('packages', { since: '2030-01-02', until: '2030-01-01' })).rejects.toThrow('ends before it starts');
  await admin.addProject({ name: 'other' });
  await expect(ids('contributions', { project: 'other', objective })).rejects.toThrow('no objective obj-1 in prj-2');
});

it('links every change to its event by request, also where one request spans projects', async () => {
  const { admin } = await started();
  await admin.addProject({ name: 'other' });
  await admin.authorize({ agent: 'one', project: 'other', roles: ['proposer'] });
  await admin.revoke({ agent: 'one' });
  for (const project of ['speed', 'other']) {
    const { rows } = await admin.changes({ project, limit: 500 });
    for (const request of new Set(rows.map((change) => change.request))) {
      const { rows: own } = await admin.changes({ project, request });
      expect((await admin.events({ project, request })).rows).toMatchObject([
        { seq: own[0].event, changes: own.length },
      ]);
    }
    expect(rows).toContainEqual(expect.objectContaining({ kind: 'authorization', fields: { state: 'revoked' } }));
  }
});

it('exports a project’s whole history as JSONL and CSV', async () => {
  const { admin, engine, project, objective, one, two, total } = await started();
  await expect(two.call('renew', { package: 'pkg-3', leaseToken: 'wrong' })).rejects.toThrow();
  engine.library.db.pragma('synchronous = OFF');
  // More than one part of an export holds.
  for (let value = 0; value < 510; value++) await admin.setBaseline({ objective, value });
  const events = total('events');
  const changes = total('changes');
  await admin.addProject({ name: 'other', context: 'Not ours.' });

  const folder = folderWith();
  async function exported(name) {
    const { file, events: written } = await admin.export({ project, out: path.join(folder, name) });
    const text = fs.readFileSync(file, 'utf8');
    expect([written, [one.token, 'cpl_', 'Not ours.'].filter((secret) => text.includes(secret))]).toEqual([events, []]);
    return text;
  }
  const lines = (await exported('all.jsonl')).trimEnd().split('\n').map(JSON.parse);
  expect(lines.map(({ seq }) => seq)).toEqual(Array.from({ length: events }, (_, index) => index + 1));
  const made = lines.flatMap((line) => line.changes);
  const rebuilt = (id) => Object.assign({}, ...made.filter((change) => change.id === id).map(({ fields }) => fields));
  expect([made.length, rebuilt('hyp-1')]).toEqual([changes, (await admin.thread({ id: 'hyp-1' })).hypotheses[0]]);
  expect(rebuilt('hyp-1')).toMatchObject({ title: TITLE, state: 'tested' });

  const { data, errors } = Papa.parse(await exported('all.CSV'), { header: true, skipEmptyLines: true });
  expect([errors, data.filter(({ change }) => change).map(({ fields }) => JSON.parse(fields))]).toEqual([
    [],
    made.map(({ fields }) => fields),
  ]);
  expect(data.filter(({ change }) => !change)).toMatchObject([{ actorName: "'=two", code: 'wrong-lease-token' }]);

  await expect(exported('all.jsonl')).rejects.toThrow('exists already');
  await expect(exported('all.txt')).rejects.toThrow('.jsonl or .csv');
  await expect(admin.export({ project: 'none', out: path.join(folder, 'none.csv') })).rejects.toThrow('no project');
  expect(fs.readdirSync(folder).sort()).toEqual(['all.CSV', 'all.jsonl']);
});

it('finds a record that was altered behind the ledger’s back, and lets no history be altered', async () => {
  const { admin, engine } = await started();
  const { db } = engine.library;
  for (const sql of [
    `UPDATE ledger_events SET actor = 'x'`,
    'DELETE FROM ledger_changes',
    'DELETE FROM ledger_results',
  ])
    expect(() => db.exec(sql)).toThrow('append-only');
  db.exec(`UPDATE ledger_results SET data = json_set(data, '$.state', 'accepted')`);
  expect((await admin.verify()).problems).toEqual(['res-1 is not what its changes make it.']);
});
