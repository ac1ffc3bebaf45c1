// Turns sorted tests into rubric items, and says what the instruction has to add about them.
import { splitSentences } from '../../authoring/language/sentences';
import { countSharedTerms, extractTopic } from '../../authoring/language/words';
import type { Item } from '../../grading/shared/rubric';
import type { DroppedTest } from '../../tasks/shared/mined';
import type { Task } from '../../tasks/task';
import type { SortedTests } from './sort-tests';
import type { TestsCheck } from './test-bench';

/** A text speaks of a test if it has this share of the terms in the test's name. */
const MIN_SHARED_TERMS = 0.75;
const MIN_INFERRED_TERMS = 0.5;

export interface TestItems {
  /** They fail on a delivery that does no work. */
  decisive: Item[];
  regression: Item[];
  dropped: DroppedTest[];
}

/** A test's id as words, without its file or package. */
export function describeTest(id: string): string {
  const [first = '', ...names] = id.replace(/\[.*\]$/, '').split(/ > |::/);
  const own = names.length > 0 ? names : first.split('.').slice(1);
  const toWords = (name: string): string =>
    name.includes(' ')
      ? name
      : name
          .replace(/^[Tt]est_?/, '')
          .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_+/g, ' ')
          .replaceAll('/', ': ');
  return own.map(toWords).join(': ').trim();
}

const splitNames = (text: string): string => text.replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ');

/** Returns a measure of how much of a test's name the text has, from 0 to 1. */
export function createCoverageMeasure(text: string): (id: string) => number {
  const known = extractTopic(splitNames(text)).terms;
  return (id) => {
    const { terms } = extractTopic(splitNames(describeTest(id)));
    return terms.size === 0 ? 1 : countSharedTerms(terms, known) / terms.size;
  };
}

/** What the tests check and the instruction does not speak of, by their names. */
export function listUntoldBehaviour(ids: string[], brief: string): string[] {
  const measure = createCoverageMeasure(brief);
  const leaves = ids.filter((id) => !ids.some((other) => other.startsWith(`${id}/`)));
  return [...new Set(leaves.filter((id) => measure(id) < MIN_SHARED_TERMS).map(describeTest))];
}

/** The sentence of the request or its Background from which a careful reader could have foreseen a test. */
function findInferenceBasis({ text, provenance }: Task, id: string): Item['basis'] {
  const request = provenance.cut?.request ?? 1;
  const said = [
    ...splitSentences(text.request).map((sentence) => ({ request, quote: sentence.text })),
    ...text.background.flatMap(({ text: quote, requests: [first] }) => (first ? { request: first, quote } : [])),
  ];
  return said.find(({ quote }) => createCoverageMeasure(quote)(id) >= MIN_INFERRED_TERMS);
}

/** Go would run the whole package. */
function narrowCheck(check: TestsCheck, expect: string[]): TestsCheck {
  if (!/\bgo test [^;&|]*$/.test(check.run)) return { ...check, expect };
  const functions = new Set(expect.map((id) => id.replace(/^.* > |\/[^>]*$/g, '')));
  return { ...check, run: `${check.run} -run '^(${[...functions].join('|')})$'`, expect };
}

export function buildTestItems(task: Task, sorted: SortedTests[]): TestItems {
  const built: TestItems = { decisive: [], regression: [], dropped: [] };
  for (const [at, { check, failToPass, passToPass, corrected, regressed }] of sorted.entries()) {
    const toItem = (name: string, text: string, expect: string[], fields: Partial<Item>): Item[] => {
      const id = at === 0 ? name : `${name}-${at + 1}`;
      const own = fields.source === 'norm' ? { ...check, expect } : narrowCheck(check, expect);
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

export const listExpected = (items: Item[]): string[] =>
  items.flatMap(({ check }) => (check.kind === 'tests' ? (check.expect ?? []) : []));
