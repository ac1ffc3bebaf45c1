// Logs as they are saved, damaged and packed, whatever their format.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src-main/lib/limits';
import { readLogLines } from '../../src-main/features/sessions/files/lines';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, unpackRecording } from '../support/files.js';
import { asked, asLines, changesOf, eventsOf, noticed, readSaved, saved, zstdFrame } from '../support/session-views.js';

/** A rollout with the one request "Packed", compressed by `zstd -19`. */
const PACKED = [
  'KLUv/QRojQoAlhE3GEDbAY+9G9sUpJsIwZF14nQhDnhPRZncHC8AMgAuAB30fQ8xLHY5e26nfUy/A+s0eHG3kWIHXVlrh8KxVkqs',
  'UFhBMazRTo/h/exh960GwLr2MSxLMZBuYh34mnsiORIfKZ7EqXXQlhGstYtgLVMIyJIxWVPYdnrrWnV6uyKY3jHYH4uk5xIUyQ7a',
  'uZuzh6F/h3nG4pidNA7GMwyT5XfQmz95P2Nfvs/lEHvsphdGwLq2sjy+n7ucb6Jkp6THzj1IApGeJwfHUNSwA7nW3vzTbtRBP+qP',
  'fTniznL6Ay8ggEZkSHgDYlQAXDPPZ96xV8xhg+AXC0r3zNwonYfQfSuFMrPITQIuEHwTYFbRIRZEASQ9FuQAHFGemWE9KTCscvhu',
  '67RQEETwifhvwZ6lZxKoB+Z3DggQ6xyLMzNaxHYghxG2yN4PZekQ7IHhiOtzAudTazY=',
].join('');

const BAD_LINE = 'A line is not valid JSON and was skipped';
const twoRequests = () => new ClaudeLog().request('One é 中').write('a.txt', 'a\n').request('Two').reply('Done');

const SAVED_AS = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a BOM': (text) => `\ufeff${text}`,
  'UTF-16 LE': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'UTF-16 with no BOM': (text) => Buffer.from(text, 'utf16le'),
  'blank lines': (text) => `\n \n${text.replaceAll('\n', '\n\t\n')}\n`,
  'no final line feed': (text) => text.trimEnd(),
  'a half-written last line': (text) => `${text}{"type":"user","message":{"content":"Thr`,
  'zero bytes at the end': (text) => text + '\0'.repeat(100),
  zstd: zstdFrame,
};

describe.each([
  ['claude-code-tools'],
  ['codex-tools'],
  ['gemini-cli-tools'],
  ['pi-tools'],
  ['opencode-tools', 'home/opencode-export.json'],
])('%s', (name, file) => {
  test.each(Object.keys(SAVED_AS))('reads the same with %s', async (way) => {
    const recording = unpackRecording(name);
    const log = file ? path.join(recording.folder, file) : recording.log;
    const clean = await readLog(log);
    fs.writeFileSync(log, SAVED_AS[way](fs.readFileSync(log, 'utf8')));
    expect(await readLog(log)).toEqual(clean);
  });

  test('reads the same with numbers as text', async () => {
    const recording = unpackRecording(name);
    const log = file ? path.join(recording.folder, file) : recording.log;
    const clean = await readLog(log);
    const text = fs.readFileSync(log, 'utf8').trim();
    const quoted = (json) => JSON.stringify(JSON.parse(json), (_, one) => (typeof one === 'number' ? `${one}` : one));
    fs.writeFileSync(log, (file ? [text] : text.split('\n')).map(quoted).join('\n'));
    const placeless = (session) => JSON.stringify(session, (key, one) => (key === 'where' ? undefined : one), 1);
    expect(placeless(await readLog(log))).toBe(placeless(clean));
  });
});

describe('lines', () => {
  test('only a line feed ends one', async () => {
    const text = 'a\u2028b\u2029c\u0085d';
    expect(asked(await readSaved(new ClaudeLog().request(text).text()))).toEqual([text]);
  });

  test('one of 15 MB is read whole', async () => {
    const content = '中x'.repeat(4_000_000);
    const session = await readSaved(
      new ClaudeLog().request('One').tool('Write', { file_path: 'a', content }).request('Two').text(),
    );
    expect(asked(session)).toEqual(['One', 'Two']);
    expect(changesOf(session)[0].text === content).toBe(true);
  });

  test('one past the limit is skipped alone', () => {
    const blocks = ['ab\ncccc', 'cccc', 'cc\nd', 'e'].map((text) => Buffer.from(text));
    expect([...readLogLines(blocks, 'log', 8)].map(({ text }) => text)).toEqual(['ab', undefined, 'de']);
  });

  test('two records on one are both read', async () => {
    const session = await readSaved(twoRequests().text().replaceAll('\n', '') + '\n');
    expect([asked(session), session.notices]).toEqual([['One é 中', 'Two'], []]);
  });

  test('records that were laid out for reading are read', async () => {
    const text = twoRequests()
      .rows.map((row) => JSON.stringify(row, null, 2))
      .join('\n');
    expect((await readSaved(text)).events).toEqual((await readSaved(twoRequests().text())).events);
  });

  test('bad ones are counted and placed, and anything may have happened in them', async () => {
    const log = new ClaudeLog().request('One', { at: 1000 }).raw('{"type":"assis').raw('[1]').raw('{');
    log.user('Notes', { isMeta: true }).reply('Done', { at: 9000 }).request('Two');
    const session = await readSaved(log.text());
    expect(asked(session)).toEqual(['One', 'Two']);
    expect(session.notices).toMatchObject([
      { kind: 'bad-line', message: BAD_LINE, count: 2, where: ['log.jsonl:2', 'log.jsonl:3'] },
      { kind: 'bad-line', count: 1, where: ['log.jsonl:4'] },
    ]);
    expect(eventsOf(session, 'barrier')).toMatchObject([{ gap: true, start: expect.closeTo(1000, 1), end: 9000 }]);
  });

  test('a record that was appended to a half-written one is saved', async () => {
    const [first, call, , second] = twoRequests().text().split('\n');
    const session = await readSaved(`${first}\n${call.slice(0, 120)}${second}\n`);
    expect([asked(session), noticed(session)[BAD_LINE]]).toEqual([['One é 中', 'Two'], 1]);
  });
});

test('a lone surrogate shows as a replacement character, and its file is in doubt', async () => {
  const session = await readSaved(new ClaudeLog().request('caf\udce9').write('a.txt', 'caf\udce9').text());
  expect(asked(session)).toEqual(['caf\ufffd']);
  expect(session.entries.every(({ text, tool }) => `${text}${tool?.input}`.isWellFormed())).toBe(true);
  expect(eventsOf(session, 'barrier')).toMatchObject([{ paths: ['/work/project/a.txt'], gap: false }]);
});

test('a call nested too deeply to show does not stop the reading', async () => {
  const nested = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
  const text = new ClaudeLog().request('One').tool('Grep', { pattern: 'NESTED' }).text().replace('"NESTED"', nested);
  expect((await readSaved(text)).entries[1].tool.input).toBe('[nested too deeply to show]');
});

test('a compressed rollout is read, and a damaged one is named', async () => {
  const packed = Buffer.from(PACKED, 'base64');
  expect(asked(await readSaved(packed, 'rollout.jsonl.zst'))).toEqual(['Packed']);
  await expect(readSaved(packed.subarray(0, 90), 'rollout.jsonl.zst')).rejects.toThrow('is a damaged zstd file');
});

test.each([
  ['a window of 144 MB', '28b52ffd 00 89 090000 0a'],
  ['a single segment of 1 GB', '28b52ffd a0 00000040 090000 0a'],
])('a zstd frame with %s is refused, after any frames and wherever a read ends', (_, hex) => {
  const bytes = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
  const skippable = bytes('502a4d18 04000000 28b52ffd');
  const repeated = bytes('28b52ffd 00 38 230000 78');
  const sound = Buffer.concat([Buffer.from(PACKED, 'base64'), skippable, repeated, zstdFrame(' and the last line')]);
  expect([...readLogLines([sound], 'log')].at(-1).text).toBe('xxxx and the last line');
  const whole = Buffer.concat([sound, bytes(hex)]);
  for (let at = 4; at < whole.length; at++) {
    expect(() => [...readLogLines([whole.subarray(0, at), whole.subarray(at)], 'log')], `${at}`).toThrow(
      'limit of 128 MB',
    );
  }
});

describe('what is no session', () => {
  test.each([0, 2])('records saved as one array, indented by %i, are named as that', async (indent) => {
    const rows = twoRequests()
      .text()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    await expect(readSaved(JSON.stringify(rows, null, indent))).rejects.toThrow('it is a JSON array');
  });

  test.each([
    ['an empty file', '', 'it is empty'],
    ['prose', 'Dear reader,\nhello.\n', 'no records of a known format'],
    ['a data set', asLines([{ id: 1, type: 'user', messages: [{ role: 'user', content: 'Hi' }] }]), 'known format'],
    ['settings', JSON.stringify({ name: 'x', version: '1' }, null, 2), 'known format'],
    ['binary data', Buffer.from([0x89, 0x50, 0, 1, 10, 0xff, 0xfe]), 'known format'],
    ['a document that was cut off', '{\n  "info": {\n    "id": "ses_1",\n', 'it is cut off or is not valid JSON'],
    ["a sub-agent's log", new ClaudeLog({ agent: 'a1' }).user('Look').reply('Seen').text(), "a sub-agent's log"],
  ])('%s is refused with the reason', async (_, data, reason) => {
    await expect(readSaved(data)).rejects.toMatchObject({
      code: 'not-a-session',
      message: expect.stringContaining(reason),
    });
  });

  test('so is a folder, a missing file and a log past the limit', async () => {
    await expect(readLog(folderWith())).rejects.toThrow('is not a file');
    await expect(readLog(path.join(folderWith(), 'gone.jsonl'))).rejects.toThrow('does not exist');
    const huge = saved('');
    fs.truncateSync(huge, LIMITS.logBytes + 1);
    await expect(readLog(huge)).rejects.toMatchObject({ code: 'too-large' });
  });
});

test.each([
  ['claude-code-tools', '"type":"assistant"'],
  ['codex-shell', '"type":"function_call"'],
  ['gemini-cli-tools', '"type":"gemini"'],
  ['pi-tools', '"role":"assistant"'],
  ['opencode-tools', '"role": "assistant"', 'home/opencode-export.json'],
])('in %s, a message of an unknown kind is reported and may have done anything', async (name, kind, file) => {
  const recording = unpackRecording(name);
  const log = file ? path.join(recording.folder, file) : recording.log;
  fs.writeFileSync(log, fs.readFileSync(log, 'utf8').replaceAll(kind, kind.replace(/\w+"$/, 'robot"')));
  const session = await readLog(log);
  expect(Object.keys(noticed(session))).toContainEqual(expect.stringContaining('“robot”'));
  expect(session.events).toContainEqual(
    expect.objectContaining({ what: 'a record that was not understood', gap: true }),
  );
});

test('a log of one session refuses the id of another', async () => {
  const log = twoRequests().save();
  expect((await readLog(log, undefined, { session: 'session-1' })).requests).toHaveLength(2);
  await expect(readLog(log, undefined, { session: 'other' })).rejects.toThrow('has no session other');
});
