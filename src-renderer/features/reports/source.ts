import type { GridRun } from '../../../src-main/features/reports/shared/report';
import { links } from '../../state/route';

/** What a report is made from: a suite of the library, or the path of a verdict table. */
export type ReportSource = { suite: string } | { verdicts: string };

/** A run's verdicts, or else its output. A table from elsewhere has neither. */
export function linkToRun(suite: string | undefined, run: GridRun, item?: string): string | undefined {
  const { result, rollout, outcome } = run;
  const graded = ['pass', 'fail', 'undecided', 'empty'].includes(outcome);
  if (graded && result !== undefined) return links.result(result, { rollout, item });
  return suite !== undefined && rollout !== undefined ? links.suite(suite, { tab: 'rollouts', rollout }) : undefined;
}
