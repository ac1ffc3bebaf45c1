// The shape of what each command prints with --json: field paths and types, as far as the tours' data fills them.
// support.js says how to update the snapshots.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { newUser } from '../support/cli.js';
import { sampleLibrary } from '../support/sample.js';
import { expectSnapshot, Shape, snapshotFile } from './support.js';
import { TOURS } from './tours.js';

/** The commands that no tour runs, and why. */
const NOT_COVERED = {
  'ledger mcp': 'It speaks MCP on standard output. ledger.test.js has its tools.',
  serve: 'It runs until it is stopped. ledger.test.js reads the `url` that it prints.',
  'model key': 'It reads a key from standard input, and stores it outside the library.',
};

/** Without the groups, which only hold other commands. */
const COMMANDS = [...fs.readFileSync(snapshotFile('commands'), 'utf8').matchAll(/^cutpoint((?: [a-z][\w-]*)+)(.*)/gm)]
  .filter(([, , rest]) => rest !== ' [command]')
  .map(([, name]) => name.trim());

/** A key that is data, such as an id, a number or a path, and not the name of a field. */
const DATA_KEY = /^[a-z]+-[\da-f]*\d[\da-f]*$|^[A-Z]?\d+$|[/. ]/;

function addValue(shape, at, value) {
  if (Array.isArray(value)) {
    shape.add(at, 'array');
    for (const item of value) addValue(shape, `${at}[]`, item);
  } else if (value !== null && typeof value === 'object') {
    shape.add(at, 'object');
    for (const [key, field] of Object.entries(value)) addValue(shape, `${at}.${DATA_KEY.test(key) ? '*' : key}`, field);
  } else shape.add(at, value === null ? 'null' : typeof value);
}

const covered = new Set();

it.each(Object.keys(TOURS))('keeps the JSON of the commands for %s', { timeout: 600_000 }, async (area) => {
  const env = {};
  const user = newUser({ library: await sampleLibrary(), env });
  const shape = new Shape();
  /** `words` are split at spaces, and name the lines of the snapshot. `values` are passed on as they are. */
  async function run(words, ...values) {
    const json = await user.json(...words.split(' '), ...values);
    covered.add(COMMANDS.findLast((command) => `${words} `.startsWith(`${command} `)));
    addValue(shape, `${words} $`, json);
    return json;
  }
  await TOURS[area]({ run, user, env });
  await expectSnapshot(`json-${area}`, shape.lines());
});

it('has run every command that is not listed with a reason', () => {
  expect(COMMANDS.filter((command) => !covered.has(command))).toEqual(Object.keys(NOT_COVERED).sort());
});
