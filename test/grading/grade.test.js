import { expect, test } from 'vitest';
import { gradeAll, itemOf, verdictOf } from './support';

const HOLDS = { kind: 'exists', path: 'a' };
const FAILS = { kind: 'exists', path: 'b' };

test('every item comes back in order with its own fields, and progress is reported', async () => {
  const reports = [];
  const progress = { signal: new AbortController().signal, report: (...report) => reports.push(report) };
  const items = [itemOf(FAILS, { id: 'one', source: 'latent' }), itemOf(HOLDS, { id: 'two' })];
  const common = { text: 'It holds.', dimension: 'correctness' };
  expect(await gradeAll(items, { a: '' }, { progress })).toEqual([
    { ...common, id: 'one', source: 'latent', verdict: 'fail', evidence: 'Nothing matches b.' },
    { ...common, id: 'two', source: 'contract', verdict: 'pass', evidence: 'Found a.', file: 'a' },
  ]);
  expect(reports).toEqual([
    ['Checking one', 0],
    ['Checking two', 0.5],
  ]);
});

test.each([
  [HOLDS, HOLDS, 'pass'],
  [HOLDS, FAILS, 'fail'],
  [FAILS, FAILS, 'not-applicable'],
  [FAILS, { kind: 'person' }, 'not-applicable'],
  [{ kind: 'command', run: 'test -e b' }, HOLDS, 'not-applicable'],
  [{ kind: 'judge' }, FAILS, 'ungraded'],
  [{ kind: 'contains', in: 'message', text: 'x' }, HOLDS, 'ungraded'],
])('when %j, check %j gives %s', async (when, check, verdict) => {
  expect(await gradeAll([itemOf(check, { when })], { a: '' })).toMatchObject([{ verdict }]);
});

test.each(['judge', 'person'])('a %s item is ungraded', async (kind) => {
  expect(await verdictOf({ kind }, {})).toBe('ungraded');
});

test('cancelling rejects, and grades no further item', async () => {
  const controller = new AbortController();
  const started = [];
  const report = (detail) => {
    started.push(detail);
    controller.abort(new Error('stop'));
  };
  const grading = gradeAll([itemOf(HOLDS), itemOf(FAILS)], {}, { progress: { signal: controller.signal, report } });
  await expect(grading).rejects.toThrow('stop');
  expect(started).toHaveLength(1);
});
