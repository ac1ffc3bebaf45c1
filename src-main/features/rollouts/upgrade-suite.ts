// Moves a suite to newer versions of its tasks, keeping the verdicts that are still valid.
import { isDeepStrictEqual } from 'node:util';
import { badInput } from '../../lib/errors';
import { diffFolders } from '../../platform/folders/folder';
import { inTransaction, type Library } from '../../platform/library/library';
import { type Item, listTestsChecks, runsCommand } from '../grading/shared/rubric';
import { requireRubric } from '../grading/shared/rubric-text';
import type { GradedItem } from '../grading/shared/verdict';
import { copyResult } from '../results/store';
import { renderInstruction } from '../tasks/shared/instruction';
import type { TaskPart } from '../tasks/shared/task';
import { loadTask, sealTask } from '../tasks/store';
import { type Task, taskPart } from '../tasks/task';
import { requireSuiteIdle } from './queue-store';
import { decodeArm } from './shared/arms';
import type { Suite } from './shared/suite';
import { toUngradedItem } from './store';
import { movePin } from './suite-store';

const isSamePart = (a: Task, b: Task, part: TaskPart): boolean =>
  diffFolders(taskPart(a, part), taskPart(b, part)).length === 0;

/** The first difference between the versions that an agent would have seen, if any. */
function findVisibleChange(old: Task, next: Task, hadDialogue: boolean): string | undefined {
  if (hadDialogue && !isDeepStrictEqual(old.provenance.dialogue, next.provenance.dialogue)) return 'dialogue';
  if (renderInstruction(old.text) !== renderInstruction(next.text)) return 'instruction';
  if (old.text.setup?.command !== next.text.setup?.command) return 'set-up command';
  if (old.text.limits.minutes !== next.text.limits.minutes) return 'time limit';
  return (['workspace', 'attachments'] as const).find((part) => !isSamePart(old, next, part));
}

/** The ids of the items that ask the same thing in the same way in both versions. */
function findUnchangedItems(old: Task, next: Task): Set<string> {
  const earlier = new Map(requireRubric(old.text.rubric).items.map((item) => [item.id, item]));
  const sameScripts = isSamePart(old, next, 'checks');
  const asked = (item?: Item): unknown => [item?.text, item?.when, item?.check];
  const same = requireRubric(next.text.rubric).items.filter(
    (item) =>
      isDeepStrictEqual(asked(item), asked(earlier.get(item.id))) &&
      (sameScripts || ![item.check, item.when].some(runsCommand)) &&
      (listTestsChecks([item]).length === 0 || isSamePart(old, next, 'reference')),
  );
  return new Set(same.map(({ id }) => id));
}

function moveRollouts(library: Library, suite: string, old: Task, next: Task): void {
  const { db } = library;
  const unchanged = findUnchangedItems(old, next);
  const { items } = requireRubric(next.text.rubric);
  const rows = db
    .prepare<[string, string], { id: string; result: string; items: string }>(
      'SELECT o.id, o.result, r.items FROM rollouts o JOIN results r ON r.id = o.result WHERE o.suite = ? AND o.task = ?',
    )
    .all(suite, next.id);
  for (const row of rows) {
    const earlier = new Map((JSON.parse(row.items) as GradedItem[]).map((graded) => [graded.id, graded]));
    const carried = items.map((item) => {
      const known = unchanged.has(item.id) ? earlier.get(item.id) : undefined;
      return known ? { ...known, source: item.source, dimension: item.dimension } : toUngradedItem(item);
    });
    const result = copyResult(library, row.result, next.version, carried, unchanged);
    db.prepare(`UPDATE rollouts SET result = ?, state = 'grading' WHERE id = ?`).run(result, row.id);
  }
  // The reference control's delivery is the task's own, so a new reference has to be handed in again.
  if (!isSamePart(old, next, 'reference')) {
    db.prepare(
      `UPDATE rollouts SET result = NULL, state = 'queued' WHERE suite = @suite AND task = @task
       AND setup IN (SELECT name FROM suite_setups WHERE suite = @suite AND definition ->> 'agent' = 'reference')`,
    ).run({ suite, task: next.id });
  }
}

/**
 * Pins each task's newest version. Every delivery gets a new result, in which the items that changed await grading;
 * the old result stays, under the version that it graded. Refused if an agent would have seen the difference.
 */
export async function upgradeSuite(library: Library, suite: Suite): Promise<void> {
  const moves: [old: Task, next: Task, version: number][] = [];
  for (const { task, version } of suite.tasks) {
    const latest = sealTask(library, task);
    if (latest === version) continue;
    const old = await loadTask(library, task, version);
    const next = await loadTask(library, task, latest);
    const delivered = library.db
      .prepare<[string, string], number>(
        'SELECT withheld FROM rollouts WHERE suite = ? AND task = ? AND result NOT NULL',
      )
      .pluck()
      .all(suite.id, task);
    const hadDialogue = delivered.some((arm) => decodeArm(arm).history);
    const change = delivered.length === 0 ? undefined : findVisibleChange(old, next, hadDialogue);
    if (change) {
      throw badInput(
        `Version ${latest} of ${task} changes the ${change}, and the agents worked on version ${version}. Run it in a new suite.`,
      );
    }
    moves.push([old, next, latest]);
  }
  inTransaction(library, () => {
    requireSuiteIdle(library, suite);
    for (const [old, next, version] of moves) {
      moveRollouts(library, suite.id, old, next);
      movePin(library, suite.id, { task: next.id, version });
    }
  });
}
