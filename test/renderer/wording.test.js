import path from 'node:path';
import { expect, it } from 'vitest';
import { toWindowWording, WINDOW_PHRASES } from '../../src-renderer/lib/window-wording';
import { readFiles, ROOT } from '../support/files.js';

const ENGINE = Object.entries(readFiles(path.join(ROOT, 'src-main'))).map(([file, text]) => ({
  file,
  text: text.replaceAll('\\`', '`'),
}));

/** The sentences of these never reach the window. */
const COMMAND_LINE_ONLY =
  /^(cli|hosts)\/|\/commands[./]|ledger\/(client|routes|agent-api)|report-file|score-baseline|sample\/suite/;
/** A flag that stands in a sentence, or in one of Cutpoint's own commands. */
const BARE_FLAG = /\b(with|an?|pass|give|and|or) --[a-z]|`cutpoint [a-z][^`]* --[a-z]/i;

it('leaves no bare flag in a sentence of the engine', () => {
  const lines = ENGINE.filter(({ file }) => !COMMAND_LINE_ONLY.test(file))
    .flatMap(({ text }) => toWindowWording(text).split('\n'))
    .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line));
  expect(lines.filter((line) => BARE_FLAG.test(line))).toEqual([]);
});

it('rewords only phrases that the engine still uses', () => {
  const source = ENGINE.map(({ text }) => text).join('\n');
  expect(WINDOW_PHRASES.filter(([phrase]) => !source.includes(phrase))).toEqual([]);
});

it('names a control in place of a flag, and leaves a command’s output alone', () => {
  expect(toWindowWording('There is no log of commands to look in. Give it with --log.')).not.toContain('--');
  expect(toWindowWording('The library has no task t-0. `cutpoint tasks` lists them.')).toBe(
    'The library has no task t-0.',
  );
  const output = 'error: run it again with --log or --project';
  expect(toWindowWording(output)).toBe(output);
});
