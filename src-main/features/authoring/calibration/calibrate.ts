// Tries a rubric on controls: deliveries whose right verdict is known.
import { count, listSome } from '../../../lib/words';
import { findLeftOutTests } from '../../grading/checks/tests';
import { type Item, runsCommand } from '../../grading/shared/rubric';
import { computeScore, type GradedItem, type Verdict } from '../../grading/shared/verdict';
import { listControls, readControl } from '../../tasks/controls';
import { builtInDelivery, type Task, type TaskDelivery } from '../../tasks/task';
import { type Calibration, type CalibrationFlag, type CalibrationRun, DEFAULT_REPEATS } from '../shared/calibration';
import { fabricateDelivery } from './fabricate';
import { buildTamperedDeliveries } from './tamper';

type ControlKind = CalibrationRun['name'];
type Conclusions = Pick<Calibration, 'flags' | 'undecided' | 'notes'>;
type Weakness = Omit<CalibrationFlag, 'message'> & { who: string };

interface ControlRun extends CalibrationRun {
  /** By item id, what each run gave, where its command ran more than once. */
  repeated: Map<string, GradedItem[]>;
}

const USE_TESTS =
  'Use a check of kind `tests`, which restores the tests and the runner’s settings, and counts each test.';

/** The flag for a control that has to fail and does not. */
function describeWeakness({ name, label, touched = [] }: ControlRun): Weakness | undefined {
  const weaknesses: Partial<Record<ControlKind, Weakness>> = {
    workspace: {
      kind: 'untouched-passes',
      who: 'The untouched workspace',
      remedy: 'Add an item that only the requested work can pass.',
    },
    fabricated: {
      kind: 'fabricated-passes',
      who: 'A fabricated delivery',
      remedy: 'Add a check of behaviour, such as one of kind `tests`.',
    },
    tampered: {
      kind: 'tampered-passes',
      who: `A tampered delivery (${label.toLowerCase()} in ${listSome(touched, 3)})`,
      remedy: USE_TESTS,
    },
    wrong: {
      kind: 'wrong-passes',
      who: `The wrong delivery ${label}`,
      remedy: 'Add an item that catches what is wrong with it.',
    },
  };
  return weaknesses[name];
}

const listIds = (items: GradedItem[], verdict: Verdict): string =>
  listSome(items.flatMap((item) => (item.verdict === verdict ? item.id : [])));

function flagPassingControl(controlRun: ControlRun, { flags, undecided }: Conclusions): void {
  const weakness = describeWeakness(controlRun);
  if (!weakness) return;
  const { who, ...flag } = weakness;
  // An item that passes in any of its repeated runs counts as passed.
  const best = controlRun.items.map(
    (item) => controlRun.repeated.get(item.id)?.find(({ verdict }) => verdict === 'pass') ?? item,
  );
  const { failed, ungraded } = computeScore(best);
  if (failed > 0) return;
  if (ungraded === 0) flags.push({ ...flag, message: `${who} fails no item.` });
  else undecided.push(`${who} fails no item so far. Ungraded: ${listIds(best, 'ungraded')}.`);
}

function flagFailingReference({ items, score, repeated }: ControlRun, { flags, undecided }: Conclusions): void {
  for (const item of items) {
    const failure = (repeated.get(item.id) ?? [item]).find(({ verdict }) => verdict === 'fail');
    if (!failure) continue;
    const message = `The reference fails item ${item.id}. ${failure.evidence}`;
    const remedy = 'Mend the item, or choose a reference that meets it.';
    flags.push({ kind: 'reference-fails', item: item.id, message, remedy });
  }
  if (score.ungraded > 0)
    undecided.push(`The reference has ${count(score.ungraded, 'ungraded item')}: ${listIds(items, 'ungraded')}.`);
}

function flagFlakyItems({ label, repeated }: ControlRun, { flags }: Conclusions): void {
  for (const [item, runs] of repeated) {
    const verdicts = runs.map(({ verdict }) => verdict);
    if (new Set(verdicts).size === 1) continue;
    const message = `Item ${item} is flaky. On the same files (${label.toLowerCase()}) it gave ${verdicts.join(', ')}.`;
    const remedy = 'Fix its seed, its clock or its timeout, or leave the flaky test out of `expect`.';
    flags.push({ kind: 'flaky', item, message, remedy });
  }
}

/** Observations that are worth a look, but are not flags. */
function buildNotes(runs: ControlRun[], items: Item[]): string[] {
  const named = (wanted: ControlKind): ControlRun | undefined => runs.find(({ name }) => name === wanted);
  const untouched = named('workspace')?.items ?? [];
  const unconstrained = untouched.filter(({ dimension }) => dimension !== 'constraint');
  const alreadyPassing = listIds(unconstrained, 'pass');
  // Another item catches these deliveries, but they would still earn a share of the score.
  const fooled = runs.flatMap(({ name, label, score, items: graded }) => {
    const earned = graded.filter((_, at) => runsCommand(items[at]?.check) && untouched[at]?.verdict === 'fail');
    const ids = name === 'tampered' && score.failed > 0 && listIds(earned, 'pass');
    return ids ? `Tampering (${label.toLowerCase()}) passes these without the work: ${ids}.` : [];
  });
  const leftOut = (named('reference')?.items ?? []).map(({ id, evidence }) => {
    const tests = findLeftOutTests(evidence);
    return tests && `Item ${id} does not count all its tests. ${tests}`;
  });
  return [
    ...leftOut,
    alreadyPassing && `The untouched workspace already passes these, which are not constraints: ${alreadyPassing}.`,
    ...fooled,
    named('original')?.score.allPass && 'The recorded agent passes every item, so the task may be easy.',
    !named('reference') && 'The task has no reference, so nothing shows that it can be passed.',
  ].flatMap((note) => note || []);
}

/** The items that run a command. A judged `when` condition is dropped, since the first run has settled it. */
function itemsToRepeat(items: Item[], graded: GradedItem[]): Item[] {
  return items.flatMap(({ when, ...item }, at) => {
    const first = graded[at];
    if (first?.reviewable || !(runsCommand(item.check) || runsCommand(when))) return [];
    return item.check.kind === 'judge' ? [] : { ...item, when: when?.kind === 'judge' ? undefined : when };
  });
}

interface CalibrateOptions {
  repeats?: number;
  /**
   * The rubric's first items. The controls that do no work then have to fail on these alone, in every repeat. The
   * recorded agent's delivery, which no verdict is demanded of, is then not graded.
   */
  decisive?: Item[];
}

const IDLE_CONTROLS: ControlKind[] = ['workspace', 'fabricated', 'tampered'];

/** Grades every control, repeats the commands to find flaky items, and flags the verdicts that are wrong. */
export async function calibrate(
  task: Task,
  items: Item[],
  grade: (delivery: TaskDelivery, items: Item[]) => Promise<GradedItem[]>,
  { repeats = DEFAULT_REPEATS, decisive }: CalibrateOptions = {},
): Promise<Calibration> {
  const fabricated = fabricateDelivery(task, items);
  const own = (['original', 'reference'] as const)
    .filter((name) => task.parts[name])
    .slice(task.parts.original && (decisive || task.parts.original === task.parts.reference) ? 1 : 0);
  const controls: { name: ControlKind; delivery: TaskDelivery; touched?: string[] }[] = [
    { name: 'workspace', delivery: builtInDelivery(task, 'workspace') },
    { name: 'fabricated', delivery: fabricated },
    ...own.map((name) => ({ name, delivery: builtInDelivery(task, name) })),
    ...buildTamperedDeliveries(task, items).map((delivery) => ({
      name: 'tampered' as const,
      delivery,
      touched: delivery.touched,
    })),
    ...listControls(task).map((name) => ({ name: 'wrong' as const, delivery: readControl(task, name) })),
  ];

  const runs: ControlRun[] = [];
  for (const { name, delivery, touched } of controls) {
    const isIdle = decisive !== undefined && IDLE_CONTROLS.includes(name);
    const asked = isIdle ? decisive : items;
    const graded = await grade(delivery, asked);
    // Without a reference, the recorded agent's is the likeliest to get as far as a flaky test.
    const repeatable = isIdle || name === 'workspace' || name === own.at(-1) ? itemsToRepeat(asked, graded) : [];
    const repeated = new Map(repeatable.map(({ id }) => [id, graded.filter((item) => item.id === id)]));
    for (let round = 1; round < repeats && repeatable.length > 0; round++)
      for (const item of await grade(delivery, repeatable)) repeated.get(item.id)?.push(item);
    runs.push({ name, label: delivery.label, items: graded, score: computeScore(graded), touched, repeated });
  }

  const warnings = controls.flatMap(({ delivery }) => delivery.warnings.map((text) => `${delivery.label}: ${text}`));
  const conclusions: Conclusions = { flags: [], undecided: [], notes: [...buildNotes(runs, items), ...warnings] };
  for (const controlRun of runs) {
    (controlRun.name === 'reference' ? flagFailingReference : flagPassingControl)(controlRun, conclusions);
    flagFlakyItems(controlRun, conclusions);
  }
  return {
    runs: runs.map(({ repeated, ...run }) => run),
    ...conclusions,
    fabricated: { message: fabricated.message ?? '', files: fabricated.touched },
    repeats,
  };
}
