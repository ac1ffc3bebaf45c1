import { expect, test } from 'vitest';
import {
  describeOutcome,
  describeShare,
  computeScore,
  withDecisions,
} from '../../src-main/features/grading/shared/verdict';

const graded = (verdict, more) => ({
  verdict,
  evidence: 'Seen.',
  source: 'contract',
  dimension: 'correctness',
  ...more,
});

test.each([
  [['pass', 'not-applicable'], true, 1, 'All pass', '1 of 1 passed (100%)'],
  [['pass', 'pass', 'fail'], false, 2 / 3, 'Not all pass', '2 of 3 passed (66%)'],
  [['pass', 'ungraded'], null, 0.5, 'Undecided', '1 of 2 passed (50% to 100%, with 1 ungraded)'],
  [['fail', 'ungraded'], false, 0, 'Not all pass', '0 of 2 passed (0% to 50%, with 1 ungraded)'],
  [['not-applicable'], null, null, 'No item applies', 'nothing to score'],
  [[], null, null, 'No item applies', 'nothing to score'],
])('scores %j', (verdicts, ...expected) => {
  const score = computeScore(verdicts.map((verdict) => graded(verdict)));
  expect([score.allPass, score.share, describeOutcome(score), describeShare(score)]).toEqual(expected);
});

test('only failures are misses', () => {
  const items = [
    graded('fail', { source: 'inherited' }),
    graded('fail', { dimension: 'constraint' }),
    graded('ungraded'),
  ];
  expect(computeScore(items).misses).toEqual({
    source: { contract: 1, norm: 0, inherited: 1, anchored: 0, latent: 0 },
    dimension: { completeness: 0, correctness: 1, constraint: 1 },
  });
});

test("a person's latest decision counts, and the grader's finding is kept however often one is added", () => {
  const item = graded('ungraded');
  const decisions = [
    { verdict: 'fail', reason: 'No.', time: 1 },
    { verdict: 'pass', reason: 'Yes.', time: 2 },
  ];
  expect(withDecisions(item, [])).toEqual(item);
  expect(withDecisions(withDecisions(item, decisions.slice(0, 1)), decisions)).toMatchObject({
    verdict: 'pass',
    evidence: 'Decided by a person: Yes.',
    grader: { verdict: 'ungraded', evidence: 'Seen.' },
    decisions,
  });
});
