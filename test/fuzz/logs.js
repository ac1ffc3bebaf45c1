import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openReplay } from '../support/replay.js';
import { readLog } from '../../src-main/features/sessions/read';
import { folderWith, unpackRecording } from '../support/files.js';
import { asked, asLines, changesOf, eventsOf } from '../support/session-views.js';
import { FILE, LAST_REQUEST, SMALL_LOGS } from './small-logs.js';
import { damaged, ending, oneOf, refusal, textWith } from './support.js';

const SAID = { request: 'Write it.', content: 'one\n', command: 'touch b.txt' };
const OF_EACH_TYPE = [undefined, null, 7, 'x', true, [], [null], {}];
const ODD_VALUES = [...OF_EACH_TYPE, -1, 0, 1e300, '', '__proto__', 'constructor', '..', '/', 'a\0b', { toString: 1 }];

const index = fc.noBias(fc.nat(1e6));
function typeOf(value) {
  if (Array.isArray(value)) return 'list';
  return value === null ? 'null' : typeof value;
}

/** Every field and element, as its holder, its key and its dotted name. */
function placesIn(holder, above = '') {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [
    [holder, key, above + key],
    ...placesIn(holder[key], `${above}${key}.`),
  ]);
}

/** A change of some field: to an odd value, to that of a namesake elsewhere, or to the value of any other field. */
const spoiling = fc.tuple(index, index, oneOf(['odd', 'namesake', 'other']));

function spoilt(rows, changes) {
  const copy = JSON.parse(JSON.stringify(rows));
  const places = placesIn(copy);
  for (const [at, pick, way] of changes) {
    const [holder, key] = places[at % places.length];
    const others = places.filter(([, name]) => way === 'other' || name === key).map(([owner, name]) => owner[name]);
    const values = way === 'odd' ? ODD_VALUES : others;
    holder[key] = structuredClone(values[pick % values.length]);
  }
  return copy;
}

/** What replay, the library and the page rely on. */
function expectSound(session, libraryFolder) {
  const { requests, entries, events } = session;
  expect(requests.filter(({ n, parent }, at) => n !== at + 1 || !(parent >= 0 && parent < n))).toEqual([]);
  expect(entries.filter(({ kind }) => kind === 'request').map(({ text }) => text)).toEqual(asked(session));
  expect(entries.filter(({ text, time }) => !text.isWellFormed() || !Number.isFinite(time))).toEqual([]);
  expect(new Set(entries.map(({ key }) => key)).size).toBe(entries.length);
  expect(events.filter(({ start, end }) => !(start <= end))).toEqual([]);
  ending(() => {
    const filesAt = ({ n }) => openReplay(session, { n, libraryFolder }).at(n).files;
    const names = requests.slice(-2).flatMap((request) => filesAt(request).map((file) => file.path));
    expect(names.filter((name) => /^\/|(^|\/)\.\.(\/|$)|\0/.test(name))).toEqual([]);
  });
}

const doneIn = (session) => changesOf(session).length + eventsOf(session, 'command').length;

export function fuzzLogs(holds, effort) {
  const folder = folderWith();
  const read = (data, log = path.join(folder, 'log.jsonl')) => (fs.writeFileSync(log, data), readLog(log));
  const expectSoundOrRefused = async (reading) => {
    const session = await reading.catch(refusal);
    if (session) expectSound(session, folder);
  };

  describe.each(Object.entries(SMALL_LOGS))('a log of %s', (format, rowsOf) => {
    // Cursor logs no times, which is always noticed.
    const noticesIn = ({ notices }) =>
      notices.filter(({ message }) => format !== 'cursor' || !message.startsWith('Times in the log are missing'));
    const rows = rowsOf(SAID);
    const text = asLines(rows);

    holds('gives back what was asked, written and run', 8, [textWith(), textWith(), textWith()], async (a, b, c) => {
      const said = { request: `Do ${a}.`, content: b, command: `echo ${c}.` };
      const session = await read(asLines(rowsOf(said)));
      expect(noticesIn(session)).toEqual([]);
      expect(asked(session)).toEqual([said.request, LAST_REQUEST]);
      expect(changesOf(session)).toMatchObject([{ kind: 'write', path: FILE, text: said.content }]);
      expect(eventsOf(session, 'command')).toMatchObject([{ text: said.command }]);
    });

    test('loses no request, change or command to a field of the wrong type without saying so', async () => {
      const lost = [];
      for (const [at, [holder, key, name]] of placesIn(JSON.parse(JSON.stringify(rows))).entries()) {
        const wrong = OF_EACH_TYPE.filter((one) => typeOf(one) !== typeOf(holder[key]));
        for (const value of wrong.slice(-effort)) {
          const changed = spoilt(rows, [[at, ODD_VALUES.indexOf(value), 'odd']]);
          const session = await read(asLines(changed)).catch(refusal);
          if (!session || noticesIn(session).length > 0) continue;
          const isAccounted = doneIn(session) >= 2 || eventsOf(session, 'barrier').length > 0;
          // An answer with no calls is a sound one.
          const isLeftOut = key === 'toolCalls' && (value ?? null) === null;
          if (!(isAccounted || isLeftOut) || asked(session).filter(Boolean).length < 2)
            lost.push(`${name}: ${JSON.stringify(value)}`);
        }
      }
      expect(lost, lost.join(' | ')).toEqual([]);
    });

    holds('is sound or refused with any fields changed', 10, [fc.array(spoiling, { maxLength: 6 })], (changes) =>
      expectSoundOrRefused(read(asLines(spoilt(rows, changes)))),
    );

    holds(
      'is sound or refused with any bytes changed',
      10,
      [damaged(fc.constant(text), ['\0', '{\n', '\n}'])],
      (data) => expectSoundOrRefused(read(data)),
    );

    if (rows.length === 1) return;
    holds('names a line that was cut short, and doubts what it hid', 5, [index, index], async (which, length) => {
      const lines = text.split('\n');
      const at = which % rows.length;
      lines[at] = lines[at].slice(0, 1 + (length % (lines[at].length - 1)));
      const session = await read(lines.join('\n')).catch(refusal);
      if (!session) return expect(at).toBe(0);
      expect(session.notices).toContainEqual(
        expect.objectContaining({ kind: 'bad-line', where: [`log.jsonl:${at + 1}`] }),
      );
      expect(session.events).toContainEqual(expect.objectContaining({ kind: 'barrier', gap: true }));
    });
  });

  describe.each([
    ['claude-code-mixed'],
    ['codex-mixed'],
    ['gemini-cli-mixed'],
    ['pi-mixed'],
    ['opencode-tools', 'home/opencode-export.json'],
  ])('the recording %s', (name, file) => {
    const recording = unpackRecording(name);
    const log = file ? path.join(recording.folder, file) : recording.log;
    const text = fs.readFileSync(log, 'utf8');
    const rows = (file ? [text] : text.trim().split('\n')).map((line) => JSON.parse(line));

    const changes = fc.array(spoiling, { minLength: 20, maxLength: 200, size: 'max' });
    holds('is sound or refused with any fields changed', 2, [changes], (chosen) =>
      expectSoundOrRefused(read(asLines(spoilt(rows, chosen)), log)),
    );

    if (file) return;
    holds('is sound or refused with lines lost, repeated and moved', 1, [fc.array(fc.tuple(index, index))], (moves) => {
      const moved = [...rows];
      for (const [from, to] of moves) moved[to % rows.length] = rows[from % rows.length];
      return expectSoundOrRefused(read(asLines(moved), log));
    });

    holds('keeps the numbers of its requests as it grows', 1, [index], async (length) => {
      const early = await read(text.slice(0, length % text.length), log).catch(refusal);
      const whole = await read(text, log);
      if (early) expect(asked(whole).slice(0, early.requests.length)).toEqual(asked(early));
    });
  });
}
