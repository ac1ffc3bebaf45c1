import { expect, test } from 'vitest';
import { runTestsOn } from '../../src-main/features/grading/checks/tests';
import { grade, inMemory } from './support';

const report = (cases) => {
  const toCase = ([name, passes]) => `<testcase name="${name}">${passes ? '' : '<failure/>'}</testcase>`;
  return { report: `<testsuite>${cases.map(toCase).join('')}</testsuite>` };
};
const CHECK = { kind: 'tests', run: 'cp report out.xml' };

test('one run gives the result of each test, or names the program that is missing', async () => {
  const context = { workspace: inMemory(), checks: inMemory(), sandbox: { hidden: [] } };
  const run = (check) =>
    runTestsOn(
      check,
      inMemory(
        report([
          ['a', true],
          ['b', false],
        ]),
      ),
      context,
      new AbortController().signal,
    );
  expect((await run(CHECK)).results).toMatchObject([
    { id: 'a', status: 'passed' },
    { id: 'b', status: 'failed' },
  ]);
  expect((await run({ ...CHECK, run: 'no-such-runner' })).externalError.evidence).toContain('needs no-such-runner');
});

test('whole ids select just their tests, and a delivery that passes them needs no control', async () => {
  const ids = Array.from({ length: 500 }, (_, n) => `adds ${n}`);
  const delivery = report([...ids.map((id) => [id, true]), ['adds 1 twice', false], ['adds 2', false]]);
  // Had the control run, its other test would be expected too.
  const reference = report([['adds 1 and more', true]]);
  const { verdict, evidence } = await grade({ ...CHECK, expect: ids }, delivery, { reference });
  expect([verdict, evidence.split('\n')[0]]).toEqual(['pass', 'Passed 500 of the 500 tests expected.']);
});

test('a test that is missing is not made up for by one with a longer id', async () => {
  const reference = report([
    ['adds', true],
    ['adds twice', true],
  ]);
  const { evidence } = await grade({ ...CHECK, expect: 'adds' }, report([['adds twice', true]]), { reference });
  expect(evidence).toContain('Passed 0 of the 1 test expected.\nmissing  adds');
});
