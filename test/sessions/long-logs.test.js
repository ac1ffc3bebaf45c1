import fs from 'node:fs';
import os from 'node:os';
import { expect, test } from 'vitest';
import { AGENTS, SHAPES, writeBigLog } from '../../bench/big-log.js';
import { SessionReplays } from '../../src-main/features/replay/session-replays';
import { readLog } from '../../src-main/features/sessions/read';
import { SpilledTextStore } from '../../src-main/features/sessions/reading/spilled-text-store';
import { ClaudeLog } from '../support/claude-log.js';
import { CodexLog } from '../support/codex-log.js';
import { folderWith } from '../support/files.js';
import { eventsOf } from '../support/session-views.js';

const FILLER = 'x'.repeat(9_000_000);
const isShelved = (object, name) => Object.getOwnPropertyDescriptor(object, name).get !== undefined;

function fullShelf() {
  const shelf = new SpilledTextStore();
  shelf.offload({ text: FILLER }, 'text');
  return shelf;
}

test('a shelved field gives back exactly what it was given, in any order', () => {
  const shelf = fullShelf();
  const values = [
    'é'.repeat(300),
    '中\udce9'.repeat(200_000),
    Buffer.alloc(3_000_000, 7),
    Buffer.alloc(300, 1),
    ['\ud800'.repeat(300), ''],
  ];
  const held = values.map((value) => shelf.offload({ value }, 'value'));
  expect(held.map((one) => isShelved(one, 'value'))).toEqual(values.map(() => true));
  for (const index of [4, 0, 3, 1, 2]) {
    const got = held[index].value;
    const value = values[index];
    expect(Buffer.isBuffer(value) ? value.equals(got) : JSON.stringify(got) === JSON.stringify(value)).toBe(true);
  }
});

test('a shelved field is copied, sent and set like a plain one', () => {
  const plain = { kind: 'write', text: 'a'.repeat(300) };
  const held = fullShelf().offload({ ...plain }, 'text');
  for (const copy of [{ ...held }, structuredClone(held), JSON.parse(JSON.stringify(held))])
    expect(copy).toEqual(plain);
  held.text = 'b';
  expect(held.text).toBe('b');
});

test('the spill file leaves no name behind', () => {
  const before = fs.readdirSync(os.tmpdir());
  fullShelf();
  expect(fs.readdirSync(os.tmpdir())).toEqual(before);
});

test('past the memory allowance, texts are shelved and read as they would from memory, with the log gone', async () => {
  const text = 'a line of text\n'.repeat(40);
  const withFiller = async (filler) => {
    const log = new ClaudeLog().request('One').tool('Write', { file_path: 'filler', content: filler });
    log
      .read('a', text)
      .read('a', text, { offset: 2 })
      .write('b', text)
      .edit('b', text, 'b', { before: text })
      .backup('a', text);
    const file = log
      .bash(text, { background: 'b1' })
      .bash('cat a', { output: text })
      .reply(text)
      .notification('b1', { result: text })
      .save();
    const { entries, events } = await readLog(file);
    fs.rmSync(file);
    return { entries: entries.slice(2), events: events.slice(1) };
  };
  const short = await withFiller('x');
  const long = await withFiller(FILLER);
  expect(long).toEqual(short);
  const shelved = (session) => [
    isShelved(session.events[0].seen, 'text'),
    isShelved(eventsOf(session, 'write')[0], 'text'),
    isShelved(eventsOf(session, 'edit')[0].edit, 'hunks'),
    isShelved(eventsOf(session, 'command')[1], 'output'),
    isShelved(session.events.at(-1).seen, 'bytes'),
    isShelved(session.entries[0].tool, 'output'),
    isShelved(
      session.entries.find(({ kind }) => kind === 'reply'),
      'text',
    ),
    isShelved(
      session.entries.find(({ report }) => report),
      'text',
    ),
  ];
  expect([shelved(short).includes(true), shelved(long).includes(false)]).toEqual([false, false]);
});

test("Codex's calls are settled from shelved texts", async () => {
  const command = `echo ${'a'.repeat(300)}`;
  const output = 'a'.repeat(300);
  const log = new CodexLog().request('One').call('update_plan', { plan: FILLER }).output('');
  log.call('shell_command', { command }).output(`Exit code: 0\nOutput:\n${output}`);
  log.call('exec_command', { cmd: command }).ran(command).output(`Process exited with code 0\nOutput:\n${output}`);
  expect((await readLog(log.save())).events).toMatchObject([
    { text: command, output },
    { text: command, output },
  ]);
});

test('the benchmark log is a sound session, which ends in its project', async () => {
  const { log, project } = writeBigLog(folderWith(), { bytes: 3_000_000, requests: 12, files: 30 });
  const session = await readLog(log);
  expect([session.requests.length, session.root, session.notices]).toEqual([12, project, []]);
  const files = new Map();
  for (const event of session.events.filter(({ path }) => path).sort((a, b) => a.end - b.end)) {
    const { path, kind, seen, edit } = event;
    const shown = seen?.text ?? seen?.bytes?.toString();
    if (shown !== undefined) expect(shown).toBe(files.get(path) ?? shown);
    if (kind === 'edit') files.set(path, files.get(path).replace(edit.replacements[0].old, edit.replacements[0].new));
    else if ((shown ?? event.text) !== undefined) files.set(path, shown ?? event.text);
  }
  expect(files.size).toBeGreaterThan(20);
  for (const [path, text] of files) expect(fs.readFileSync(path, 'utf8')).toBe(text);
});

test.each(Object.keys(AGENTS).flatMap((agent) => Object.keys(SHAPES).map((shape) => [agent, shape])))(
  'the benchmark log of %s in the shape %s replays to its project',
  async (agent, shape) => {
    const { log, project } = writeBigLog(folderWith(), { bytes: 1_000_000, requests: 12, files: 8, agent, shape });
    const session = await readLog(log);
    expect([session.requests.length, session.notices]).toEqual([12, []]);
    const replays = new SessionReplays(session, { others: [], except: [], libraryFolder: folderWith() });
    const { files, warnings } = replays.of(12).after(12);
    expect([files.length, warnings]).toEqual([8, []]);
    for (const { path, entry } of files)
      expect(entry.content.read().toString()).toBe(fs.readFileSync(`${project}/${path}`, 'utf8'));
  },
);
