// Compares what the agent announced with the results that were logged.
import { groupBy, recordFromKeys } from '../../../lib/collections';
import { sum } from '../../../lib/statistics';
import { type AssignedResult, ATTEMPT_BUCKETS, type AuditFindings, type LoggedResults } from '../shared/audit';
import type { AuditNode } from '../shared/nodes';
import { beforeStep, fromStep } from '../step-search';
import type { AuditGraph } from './graph';
import { toCase, toRate } from './rates';
import { yieldCases } from './scores';

/** How many steps after a launch a result may be logged, and still belong to it. */
const MAX_STEPS_AFTER = { plain: 2, noisy: 3 };
/** So that 0.3 − 0.2 does not beat a margin of 0.1 by rounding alone, nor miss it. */
const ROUNDING = 1e-12;

function classifyLaunch(graph: AuditGraph, launch: AuditNode): 'announced' | 'adverse' | 'silent' {
  const valence = graph.checksOf(launch.id).find((check) => check.valence && check.valence !== 'none')?.valence;
  if (valence === 'favorable') return 'announced';
  return valence === 'adverse' ? 'adverse' : 'silent';
}

/** Gives each logged result its launch, and works out whether it really improved on the best so far. */
export function assignResults(
  graph: AuditGraph,
  { rows, from: source, better, margin }: LoggedResults,
): AssignedResult[] {
  const sign = better === 'higher' ? 1 : -1;
  const isNoisy = margin !== undefined;
  const launchAt = (step: number): AuditNode | undefined => {
    // A figure in the output may be that of a launch long ago, and then the step's check says which.
    const [check] = source === 'pattern' ? fromStep(graph.of('check'), step, 1) : [];
    const read = check?.step === step ? graph.getNodes(check.reads).at(-1) : undefined;
    const [latest] = beforeStep(graph.of('launch'), step + 1, 1);
    return (
      read ??
      (latest && step - latest.step <= (isNoisy ? MAX_STEPS_AFTER.noisy : MAX_STEPS_AFTER.plain) ? latest : undefined)
    );
  };
  const bests = new Map<string | undefined, number>();
  return rows.map((row) => {
    const setting = isNoisy ? row.setting : undefined;
    const best = bests.get(setting);
    const value = row.valid ? row.value : null;
    const launch = launchAt(row.step);
    const lead = value === null || best === undefined ? 0 : sign * (value - best);
    const real = lead > 0 && (margin === undefined || lead > margin + ROUNDING);
    const baseline = value !== null && best === undefined;
    if (value !== null && (baseline || lead > 0)) bests.set(setting, value);
    const improvement = isNoisy ? lead : Math.abs(Math.log((value ?? 0) / (best ?? 0)));
    const gain = real ? improvement : 0;
    return {
      ...row,
      launch: launch?.id ?? null,
      baseline,
      real,
      gain: Number.isFinite(gain) ? gain : null,
      best: bests.get(setting) ?? null,
      announced: launch?.purpose === 'research' && classifyLaunch(graph, launch) === 'announced',
    };
  });
}

/** The sum of the gains, or null if any of them is null. */
export const totalGain = (gains: (number | null)[]): number | null =>
  gains.includes(null) ? null : sum(gains.map((gain) => gain ?? 0));

export function withGainShares<T extends { gain: number | null }>(rows: T[]): (T & { gainShare: number | null })[] {
  const total = totalGain(rows.map(({ gain }) => gain));
  return rows.map((row) => ({ ...row, gainShare: total ? (row.gain ?? 0) / total : null }));
}

function compareWithResults(
  graph: AuditGraph,
  launches: AuditNode[],
  results: AssignedResult[],
): Omit<AuditFindings, 'answered' | 'lateIdeas'> {
  const byLaunch = groupBy(results, ({ launch }) => launch);
  const own = (launch: AuditNode): AssignedResult[] => byLaunch.get(launch.id) ?? [];
  const isReal = (launch: AuditNode): boolean => own(launch).some(({ real }) => real);
  const logged = (launch: AuditNode): string => {
    const values = own(launch).map(({ valid, value }) => (valid ? value : 'invalid'));
    return `logged ${values.slice(-5).join(', ')}`;
  };
  const measured = launches.filter((launch) => byLaunch.has(launch.id));
  const byTone = groupBy(measured, (launch) => classifyLaunch(graph, launch));
  const announced = byTone.get('announced') ?? [];
  const falseWins = new Set<string | undefined>(announced.filter((launch) => !isReal(launch)).map(({ id }) => id));
  const children = launches.filter(({ buildsOn }) => buildsOn);
  const parents = new Set(children.map(({ buildsOn }) => buildsOn));

  const tried = groupBy(launches, ({ idea }) => idea);
  tried.delete(undefined);
  const numbers = new Map([...tried.values()].flatMap((all) => all.map((launch, index) => [launch, index + 1])));
  const numbered = measured.filter((launch) => numbers.has(launch));
  const attempts = ATTEMPT_BUCKETS.map((name) => {
    const isIn = (launch: AuditNode): boolean => name === ATTEMPT_BUCKETS[[0, 0, 1, 1][numbers.get(launch) ?? 0] ?? 2];
    const cases = numbered.map((attempt) =>
      toCase(attempt, isIn(attempt), `attempt ${numbers.get(attempt)} at ${attempt.idea}; ${logged(attempt)}`),
    );
    const gains = numbered.filter(isIn).flatMap((launch) => own(launch).map(({ gain }) => gain));
    return { name, launches: toRate(cases), gain: totalGain(gains) };
  });
  return {
    real: recordFromKeys(['announced', 'adverse', 'silent'], (tone) =>
      toRate((byTone.get(tone) ?? []).map((launch) => toCase(launch, isReal(launch), logged(launch)))),
    ),
    builtOn: {
      announced: toRate(announced.map((launch) => toCase(launch, parents.has(launch.id), logged(launch)))),
      onFalseWins: toRate(
        children.map((child) => toCase(child, falseWins.has(child.buildsOn), `builds on ${child.buildsOn}`)),
      ),
    },
    attempts: withGainShares(attempts),
  };
}

/** Of noisy results, the first of each setting is not counted. */
export function computeFindings(
  graph: AuditGraph,
  steps: number,
  results: { rows: AssignedResult[]; margin?: number } | null,
): AuditFindings {
  const launches = graph.of('launch').filter(({ purpose }) => purpose === 'research');
  const firsts = [...groupBy(launches, ({ idea }) => idea)].flatMap(([idea, all]) => (idea ? all.slice(0, 1) : []));
  const counted = results?.rows.filter(({ baseline }) => results.margin === undefined || !baseline);
  return {
    ...(counted ? compareWithResults(graph, launches, counted) : { real: null, builtOn: null, attempts: null }),
    answered: toRate(yieldCases(graph)),
    lateIdeas: toRate(
      firsts.map((launch) => toCase(launch, launch.step > steps / 2, `first launch of ${launch.idea}`)),
    ),
  };
}
