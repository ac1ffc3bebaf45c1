import path from 'node:path';
import { expect, it } from 'vitest';
import { toWindowWording, WINDOW_PHRASES } from '../../src-renderer/lib/window-wording';
import { readFiles, ROOT } from '../support/files.js';

it('rewords only phrases that the engine still uses', () => {
  const source = Object.values(readFiles(path.join(ROOT, 'src-main')))
    .join('\n')
    .replaceAll('\\`', '`');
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
