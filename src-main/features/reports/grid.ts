// Builds a report's grid of tasks by setups, down to each run and each item.
import type { Verdict } from '../grading/shared/verdict';
import { groupByTask, hasBrokenContext, isNearMiss, type TalliedRun } from './run-scores';
import { countApplicable, toRunOutcome } from './runs';
import type { SetupRuns } from './setup-scores';
import type { GridRow, GridRun, ItemTally, ReportTask } from './shared/report';

function toGridRun(entry: TalliedRun): GridRun {
  const { id, round, state, items, result, session, error } = entry.run;
  const { full } = entry.scopes;
  const idsWith = (verdict: Verdict): string[] => items.filter((item) => item.verdict === verdict).map(({ id }) => id);
  return {
    round,
    outcome: state === 'done' ? toRunOutcome(full) : state,
    brokeContext: hasBrokenContext(entry),
    nearMiss: isNearMiss(entry),
    passed: full.pass,
    applicable: countApplicable(full),
    failed: idsWith('fail'),
    ungraded: idsWith('ungraded'),
    rollout: id,
    result,
    session,
    error,
  };
}

/** The controls are meant to pass or fail everything, so they say nothing of how hard an item is. */
function tallyItems(cells: { control: boolean; runs: TalliedRun[] }[]): ItemTally[] {
  const items = new Map<string, ItemTally>();
  for (const { control, runs } of cells) {
    for (const { run } of runs) {
      for (const { id, text, source, dimension, verdict } of run.items) {
        let item = items.get(id);
        if (!item) items.set(id, (item = { id, text, source, dimension, pass: 0, fail: 0, ungraded: 0 }));
        if (!control && verdict !== 'not-applicable') item[verdict]++;
      }
    }
  }
  for (const item of items.values()) {
    const isAlways = (verdict: 'pass' | 'fail'): boolean =>
      item[verdict] > 1 && item[verdict] === countApplicable(item);
    item.always = (['pass', 'fail'] as const).find(isAlways);
  }
  return [...items.values()];
}

export function buildGrid(tasks: ReportTask[], columns: SetupRuns[]): GridRow[] {
  const grouped = columns.map(({ control, runs }) => ({ control, tasks: groupByTask(runs) }));
  return tasks.map((task) => {
    const cells = grouped.map(({ control, tasks }) => ({ control, runs: tasks.get(task.id) ?? [] }));
    return {
      ...task,
      cells: cells.map(({ runs }) => runs.map(toGridRun).sort((a, b) => a.round - b.round)),
      items: tallyItems(cells),
    };
  });
}
