import { expect, test } from 'vitest';
import { pretendPlatform } from '../support/platform.js';
import { grade } from './support.js';

test('on Windows, files are checked and a command says to use WSL', async () => {
  pretendPlatform('win32');
  expect(await grade({ kind: 'exists', path: 'a' }, { a: '' })).toMatchObject({ verdict: 'pass' });
  for (const kind of ['command', 'tests']) {
    const graded = await grade({ kind, run: 'true' }, { a: '' }, { reference: { b: '' } });
    expect(graded).toMatchObject({ verdict: 'ungraded', evidence: expect.stringContaining('WSL 2') });
  }
});

test("on macOS, developer tools that do not start are not the delivery's failure", async () => {
  pretendPlatform('darwin');
  const run = 'echo "xcode-select: note: No developer tools were found, requesting install." >&2; exit 1';
  expect(await grade({ kind: 'command', run }, {}, { sandbox: { off: true } })).toMatchObject({
    verdict: 'ungraded',
    evidence: expect.stringContaining('xcode-select --install'),
  });
});
