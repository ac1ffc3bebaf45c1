// Turns sorted tests into rubric items.
import { splitSentences } from '../../authoring/language/sentences';
import type { Item } from '../../grading/shared/rubric';
import type { DroppedTest } from '../../tasks/shared/mined';
import type { Task } from '../../tasks/task';
import { createCoverageMeasure, describeTest, POINTED_TO } from '../fairness/told';
import type { SortedTests } from './sort-tests';
import type { TestsCheck } from './test-bench';

const REGRESSION_RETRIES = 2;

export interface TestItems {
  /** They fail on a delivery that does no work. */
  decisive: Item[];
  regression: Item[];
  dropped: DroppedTest[];
}

/** The sentence of the request or its Background from which a careful reader could have foreseen a test. */
function findInferenceBasis({ text, provenance }: Task, id: string): Item['basis'] {
  const request = provenance.cut?.request ?? 1;
  const said = [
    ...splitSentences(text.request).map((sentence) => ({ request, quote: sentence.text })),
    ...text.background.flatMap(({ text: quote, requests: [first] }) => (first ? { request: first, quote } : [])),
  ];
  return said.find(({ quote }) => createCoverageMeasure(quote)(describeTest(id)) >= POINTED_TO);
}

/** The one command that runs just the files of these tests, if there is one. */
export type NarrowPlanner = (ids: string[]) => string | undefined;

/** Every control runs these tests, so they run without the others. Go would run the whole package. */
function narrowCheck(check: TestsCheck, expect: string[], plan: NarrowPlanner): TestsCheck {
  const run = plan(expect) ?? check.run;
  if (!/\bgo test [^;&|]*$/.test(run)) return { ...check, run, expect };
  const functions = new Set(expect.map((id) => id.replace(/^.* > |\/[^>]*$/g, '')));
  return { ...check, run: `${run} -run '^(${[...functions].join('|')})$'`, expect };
}

export function buildTestItems(task: Task, sorted: SortedTests[], plan: NarrowPlanner): TestItems {
  const built: TestItems = { decisive: [], regression: [], dropped: [] };
  for (const [at, { check, failToPass, passToPass, corrected, regressed }] of sorted.entries()) {
    const toItem = (name: string, text: string, expect: string[], fields: Partial<Item>): Item[] => {
      const id = at === 0 ? name : `${name}-${at + 1}`;
      const own = fields.source === 'norm' ? { ...check, expect } : narrowCheck(check, expect, plan);
      return expect.length > 0
        ? [{ id, text, source: 'contract', dimension: 'correctness', check: own, ...fields }]
        : [];
    };
    const inferable = corrected.filter((id) => findInferenceBasis(task, id));
    const basis = inferable[0] === undefined ? undefined : findInferenceBasis(task, inferable[0]);
    built.decisive.push(
      ...toItem('hidden-tests', 'The hidden tests of the requested behaviour pass.', failToPass, {}),
      ...toItem('corrected', 'It gets right what the user had to correct.', inferable, { source: 'latent', basis }),
    );
    built.regression.push(
      ...toItem('no-regression', 'The tests of existing behaviour keep passing.', [...passToPass, ...regressed], {
        source: 'norm',
        dimension: 'constraint',
      }),
    );
    const reason = 'It came with a correction, and nothing before the cut points to it.';
    built.dropped.push(...corrected.flatMap((test) => (inferable.includes(test) ? [] : { test, reason })));
  }
  return built;
}

/** Among hundreds of existing tests, one that seldom fails can get through validation. It must not fail a delivery. */
export const withRegressionRetries = (item: Item): Item =>
  item.source === 'norm' && item.check.kind === 'tests'
    ? { ...item, check: { ...item.check, retries: REGRESSION_RETRIES } }
    : item;

export const listExpected = (items: Item[]): string[] =>
  items.flatMap(({ check }) => (check.kind === 'tests' ? (check.expect ?? []) : []));
