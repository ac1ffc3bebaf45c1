// The types of a report, and how its figures are worded. Every share is a fraction from 0 to 1.
import type { Item } from '../../grading/shared/rubric';
import type { Arm, ArmFlags } from '../../rollouts/shared/arms';
import type { RolloutState } from '../../rollouts/shared/suite';
import type { STAGES } from '../../tasks/shared/task';

/** Each scope adds item sources to the one before: see `SCOPE_SOURCES`. */
export const SCOPES = ['request', 'context', 'full'] as const;
export type Scope = (typeof SCOPES)[number];

export const SCOPE_SOURCES: Record<Scope, readonly Item['source'][]> = {
  request: ['contract', 'norm'],
  context: ['contract', 'norm', 'inherited', 'anchored'],
  full: ['contract', 'norm', 'inherited', 'anchored', 'latent'],
};

/** `csv` is a row for each setup. `verdicts` is the table that `report --verdicts` reads. */
export const REPORT_FORMATS = ['html', 'json', 'csv', 'verdicts'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export type Stage = (typeof STAGES)[number];
export type Interval = [low: number, high: number];

/** `value` counts only what is known to pass. `upTo` is what it becomes if every ungraded item passes. */
export interface Share {
  value: number;
  upTo: number;
}

export interface ScoreEstimate extends Share {
  /** The sample SD of `value` over rounds. Null with one round. */
  sd: number | null;
  /** The 95% interval over tasks, from the low end of `value` to the high end of `upTo`. Null with few tasks. */
  interval: Interval | null;
  /** Each round by itself. */
  rounds: { round: number; value: number }[];
}

/** `undecided`: nothing failed, but an item is ungraded. `empty`: no item applies. */
export type RunOutcome = 'pass' | 'fail' | 'undecided' | 'empty';

/** The scores of a subset of a setup's tasks or items: one stage, dimension or source. */
export interface ScoreSlice<Name> {
  name: Name;
  tasks: number;
  runs: number;
  isr: Share;
  csr: Share;
}

/** A mean over the `runs` that reported the figure. */
export interface Spending {
  runs: number;
  mean: number;
  total: number;
}

/** One row of a report. ISR is the share of runs that pass every item, and CSR the share of items that pass. */
export interface SetupScores extends Required<ArmFlags> {
  /** The setup's name, marked with the arm of these runs. The rest of the report refers to it by this. */
  name: string;
  setup: string;
  /** A control does nothing, or submits the reference. */
  control: boolean;
  /** Runs and tasks that are scored. The figures are null if there are none. */
  runs: number;
  tasks: number;
  isr: number | null;
  csr: number | null;
  scopes: Record<Scope, number | null>;
  estimates: Record<Scope | 'csr', ScoreEstimate> | null;
  /** Runs in which every item of the scope passes. */
  passing: Record<Scope, number>;
  /** Scored runs with an ungraded item, and how many of them have an outcome that still depends on it. */
  ungraded: { runs: number; undecided: number; items: number };
  /** Runs that are in no score. */
  unscored: { empty: number; errors: number; unfinished: number };
  /** Scored runs of a task with a leak. */
  leaked: number;
  /** Of the runs that `failed`, those that missed one or two items, and those that broke the context. */
  failures: { failed: number; nearMisses: number; brokeContext: number };
  stages: ScoreSlice<Stage>[];
  dimensions: ScoreSlice<Item['dimension']>[];
  sources: ScoreSlice<Item['source']>[];
  /** The chance that `any` (pass@k) or `all` (all-k) of k runs pass, over the `tasks` that have k runs. */
  repeats: { k: number; tasks: number; any: Share; all: Share }[];
  spending: Record<'dollars' | 'seconds' | 'inputTokens' | 'outputTokens', Spending | null>;
}

/** `a` minus `b`, over the tasks that both have. */
export interface ScoreDifference {
  value: number;
  /** The lowest and highest difference, depending on how the ungraded items turn out. */
  range: Interval;
  interval: Interval | null;
  /** Counts of tasks on which `a` certainly does better, certainly does worse, and the rest. */
  ahead: number;
  behind: number;
  level: number;
  /** The p-value of a two-sided sign test on those tasks. */
  p: number;
  /** `too-small`: with this many tasks, no result could tell the two apart. */
  finding: 'ahead' | 'behind' | 'unclear' | 'too-small';
}

export interface SetupComparison {
  a: string;
  b: string;
  tasks: number;
  /** Null if they share no scored task. */
  scopes: Record<Scope, ScoreDifference> | null;
  /** The conclusion, in plain words. */
  summary: string;
}

/** A setup's arms side by side, over the `tasks` that all of them have. Null for an arm with no such score. */
export interface ArmScores {
  setup: string;
  tasks: number;
  isr: Record<Arm, Share | null>;
  csr: Record<Arm, Share | null>;
}

export interface GridRun {
  round: number;
  /** For a run without verdicts, its state. */
  outcome: RunOutcome | Exclude<RolloutState, 'done'>;
  /** It passes every item of the request, and fails an inherited or anchored one. */
  brokeContext: boolean;
  nearMiss: boolean;
  passed: number;
  applicable: number;
  /** Item ids. */
  failed: string[];
  ungraded: string[];
  /** Library ids, which a table from elsewhere does not have. The result holds evidence and diff. */
  rollout?: string;
  result?: string;
  session?: string;
  error?: string;
}

/** An item's verdicts over all runs, except those of the controls. */
export interface ItemTally extends Pick<Item, 'id' | 'source' | 'dimension'> {
  text?: string;
  pass: number;
  fail: number;
  ungraded: number;
  /** Set if it applied at least twice, always with this verdict. */
  always?: 'pass' | 'fail';
}

export interface ReportTask {
  id: string;
  title: string;
  version?: number;
  stages: Stage[];
}

export interface GridRow extends ReportTask {
  /** One for each of the report's setups, in their order. */
  cells: GridRun[][];
  items: ItemTally[];
}

export interface Report {
  title: string;
  /** Its id, unless the verdicts came from a table. */
  suite?: string;
  verdicts: number;
  setups: SetupScores[];
  comparisons: SetupComparison[];
  /** Each setup with the Background (`a`) against itself without (`b`). */
  background: SetupComparison[];
  /** Each setup with the dialogue (`a`) against itself with the Background, and then with neither (`b`). */
  history: SetupComparison[];
  /** For each setup that ran with the dialogue and in another arm. */
  arms: ArmScores[];
  grid: GridRow[];
  warnings: string[];
}

export interface LocatedRun extends GridRun {
  setup: string;
  task: GridRow;
}

/** The runs of the grid that meet a test, such as `(run) => run.brokeContext`. */
export function filterGridRuns({ grid, setups }: Report, test: (run: GridRun) => boolean): LocatedRun[] {
  return setups.flatMap(({ name }, column) =>
    grid.flatMap((task) => (task.cells[column] ?? []).filter(test).map((run) => ({ ...run, setup: name, task }))),
  );
}

export function unanimousItems({ grid }: Report, verdict: 'pass' | 'fail'): (ItemTally & { task: GridRow })[] {
  return grid.flatMap((task) => task.items.flatMap((item) => (item.always === verdict ? { ...item, task } : [])));
}

/** Formats a fraction as a percentage. It shows 0.0% or 100.0% only if that is exact. */
export function describeFraction(fraction: number): string {
  const clamped = fraction > 1e-9 && fraction < 1 - 1e-9 ? Math.min(0.999, Math.max(0.001, fraction)) : fraction;
  return `${(100 * clamped).toFixed(1)}%`;
}

/** A share that ungraded items leave open is shown as a range, never as its low end alone. */
export function describeShareRange({ value, upTo }: Share): string {
  return upTo > value ? `${describeFraction(value)} to ${describeFraction(upTo)}` : describeFraction(value);
}

/** A difference of shares, in percentage points and with its sign. */
export function describePoints(difference: number): string {
  const size = Math.abs(100 * difference).toFixed(1);
  return size === '0.0' ? size : `${difference < 0 ? '−' : '+'}${size}`;
}
