// `report --hide-items`: lets a report be shared while its rubrics stay hidden.
import type { RunSet } from './runs';

/** An item's id is made from its text and its evidence quotes what it looked for, so items get numbers instead. */
export function withoutItemText(set: RunSet): RunSet {
  const numbers = new Map<string, Map<string, number>>();
  const runs = set.runs.map((run) => {
    const known = numbers.get(run.task) ?? new Map<string, number>();
    numbers.set(run.task, known);
    const items = run.items.map(({ id, source, dimension, verdict }) => {
      if (!known.has(id)) known.set(id, known.size + 1);
      return { id: `item-${known.get(id)}`, source, dimension, verdict };
    });
    // An error may quote a check's command or a rubric's line.
    return { ...run, items, error: undefined };
  });
  return { ...set, runs };
}
