// Analyses a study's measurements: effects, interactions and the best configuration, each measured or predicted.
import { mean } from '../../../lib/statistics';
import { count, listSome } from '../../../lib/words';
import {
  allCells,
  backgroundCells,
  countOnes,
  describeRule,
  optionBits,
  type StudyMethod,
  toMask,
  usesRules,
} from '../shared/configurations';
import type { Contrast, Measurement, OptionEffects, StudyAnalysis } from '../shared/study';
import { Learner } from './learner';
import { bestCell, pairInteraction, pairsAmong } from './metrics';
import { estimateNoise, marginOfError } from './noise';
import { predictionMargin, type PredictionRecord } from './prediction-error';
import { type PreparedData, prepareMeasurements, type StudyDesign } from './prepare';
import { describeContradiction, findRepresentatives, onePerClass } from './rules';
import { fromUtility, scaleSpan, UTILITY_EPSILON, valueAt } from './values';

/** Whether an option helps in one background and hurts in another, beyond the noise. */
function findReversal(backgrounds: Contrast[], tiny: number): OptionEffects['reversal'] {
  const clear = backgrounds.filter(({ value, withinNoise }) => !withinNoise && Math.abs(value) > tiny);
  const reverses = (effects: Contrast[]): boolean => new Set(effects.map(({ value }) => value > 0)).size === 2;
  if (reverses(clear.filter(({ basis }) => basis === 'measured'))) return 'measured';
  return reverses(clear) ? 'predicted' : null;
}

function computeContrasts(
  { options }: StudyDesign,
  table: number[],
  { repeats, scale }: PreparedData,
  noise: StudyAnalysis['noise'],
  record: PredictionRecord,
): Pick<StudyAnalysis, 'effects' | 'interactions'> {
  const d = options.length;
  const tiny = UTILITY_EPSILON * scaleSpan(scale);
  const contrast = (found: number, cells: number[], weight: number, bits: number): Contrast => {
    const value = Math.abs(found) <= tiny ? 0 : found;
    // A predicted cell is at least as uncertain as a single run.
    const runs = cells.map((cell) => repeats.get(cell)?.length ?? 1);
    const ofNoise = marginOfError(noise, runs, weight);
    // A cell's sign flips with each of the figure's own options, its `bits`, that is on.
    const ofPrediction = predictionMargin(
      record,
      cells.map((cell) => [cell, weight * (-1) ** countOnes(cell & bits)]),
    );
    const margin = ofPrediction === 0 ? ofNoise : ofPrediction && Math.hypot(ofNoise ?? 0, ofPrediction);
    const basis = cells.every((cell) => repeats.has(cell)) ? 'measured' : 'predicted';
    return { value, basis, margin, withinNoise: margin !== null && margin > 0 && Math.abs(value) <= margin };
  };
  const bits = options.map(({ id }, index) => ({ id, bit: valueAt(optionBits(d), index) }));
  const effects = bits.map(({ id, bit }): OptionEffects => {
    const backgrounds = backgroundCells(bit, d).map((off) => ({
      mask: toMask(off, d),
      ...contrast(valueAt(table, off | bit) - valueAt(table, off), [off, off | bit], 1, bit),
    }));
    const overall = contrast(mean(backgrounds.map(({ value }) => value)), allCells(d), 1 / backgrounds.length, bit);
    return { option: id, mean: overall, reversal: findReversal(backgrounds, tiny), backgrounds };
  });
  const interactions = pairsAmong(bits).map(([a, b]) => ({
    options: [a.id, b.id] as [string, string],
    ...contrast(pairInteraction(table, [a.bit, b.bit], d), allCells(d), 1 / 2 ** (d - 2), a.bit | b.bit),
  }));
  return { effects, interactions };
}

function analysisWarnings(
  { range }: StudyDesign,
  measurements: Measurement[],
  known: PreparedData,
  method: StudyMethod,
): string[] {
  const valued = measurements.filter(({ value }) => value !== undefined);
  const failed = [...new Set(measurements.flatMap(({ mask, error }) => (error === undefined ? [] : mask)))];
  const unsandboxed = valued.filter(({ sandboxed }) => sandboxed === false).length;
  const distinct = (field: 'hash' | 'conditions'): number =>
    new Set(valued.flatMap((measurement) => measurement[field] ?? [])).size;
  const assumed = usesRules(method) ? known.rules.filter(({ state }) => state === 'unverified') : [];
  return [
    ...known.rules.filter(({ state }) => state === 'contradicted').map(describeContradiction),
    ...assumed.map(
      (rule) =>
        `Predictions assume that ${describeRule(rule)}. Output hashes confirm ${rule.hashed} of its ${rule.pairs} pairs.`,
    ),
    known.rules.some(({ hashed }) => hashed > 0) &&
      valued.some(({ onlyValue }) => onlyValue) &&
      'The command prints only its value, and equal values do not prove a rule. Have it print what it computes, or hash that with --output.',
    failed.length > 0 && `Runs of ${listSome(failed)} gave no value. They are missing, not zero.`,
    range &&
      known.scale.range !== range &&
      `Some values lie outside the stated range, ${range.join(' to ')}, so it is not used.`,
    distinct('hash') === 1 &&
      known.means.size > 2 &&
      'Every configuration gave the same output. The options may not reach the command.',
    distinct('conditions') > 1 &&
      'The programs, folders or variables that the command sees changed between measurements. `cutpoint effects run --fresh` measures them all again.',
    unsandboxed > 0 && `${count(unsandboxed, 'measurement')} had no sandbox.`,
  ].filter((warning) => typeof warning === 'string');
}

export function analyseStudy(study: StudyDesign, measurements: Measurement[], chosen?: StudyMethod): StudyAnalysis {
  const known = prepareMeasurements(study, measurements);
  const { repeats, means, scale, utilities, setting } = known;
  const { d } = setting;
  const method = chosen ?? known.method;
  const learner = new Learner(method, setting);
  const fit = means.size >= 2 ? learner.fit(utilities) : undefined;
  const representative = findRepresentatives(setting.rules, d);
  // Leaving one out must not predict a cell from an equivalent one, or the estimator would look better than it is.
  const distinct = onePerClass(utilities, representative);
  const distinctFit = distinct.size >= 2 && distinct.size < means.size ? learner.fit(distinct) : undefined;
  const trial = distinct.size === means.size ? fit : distinctFit;
  const leftOut = new Map(
    trial && [...distinct.keys()].map((cell, row) => [cell, fromUtility(scale, valueAt(trial.leftOut, row))]),
  );
  const ranked = fit?.table ?? allCells(d).map((cell) => utilities.get(cell) ?? NaN);
  const table = ranked.map((utility, cell) => means.get(cell) ?? fromUtility(scale, utility));
  const errors = new Map(measurements.flatMap(({ mask, error }) => (error === undefined ? [] : [[mask, error]])));
  const noise = estimateNoise([...onePerClass(repeats, representative).values()]);

  const misses = [...leftOut].map(([cell, guess]) => Math.abs(guess - valueAt(table, cell)));
  const record = {
    misses,
    representative: usesRules(method) ? representative : allCells(d),
    measured: [...means.keys()],
  };

  const best: StudyAnalysis['best'] = {};
  if (means.size > 0) {
    const measured = bestCell(ranked, [...means.keys()]);
    const overall = fit ? bestCell(ranked) : measured;
    const ties = [...means.keys()].filter((cell) => {
      const runs = [cell, measured].map((side) => repeats.get(side)?.length ?? 1);
      const margin = marginOfError(noise, runs, 1) ?? 0;
      return cell !== measured && Math.abs(valueAt(table, cell) - valueAt(table, measured)) <= margin;
    });
    best.measured = { mask: toMask(measured, d), value: valueAt(table, measured), ties: ties.length };
    if (valueAt(ranked, overall) > valueAt(ranked, measured) + UTILITY_EPSILON)
      best.predicted = { mask: toMask(overall, d), value: valueAt(table, overall) };
  }
  const next = learner.next(utilities, (cell) => !errors.has(toMask(cell, d)));
  return {
    method,
    measured: means.size,
    cells: allCells(d).map((cell) => ({
      mask: toMask(cell, d),
      measured: means.get(cell) ?? null,
      predicted: fit && !means.has(cell) ? valueAt(table, cell) : null,
      leftOut: leftOut.get(cell) ?? null,
      repeats: repeats.get(cell)?.length ?? 0,
      error: errors.get(toMask(cell, d)),
    })),
    ...(fit ? computeContrasts(study, table, known, noise, record) : { effects: [], interactions: [] }),
    noise,
    leftOutMae: trial ? mean(misses) : null,
    best,
    next: next ? toMask(next.cell, d) : null,
    rules: known.rules,
    warnings: analysisWarnings(study, measurements, known, method),
  };
}
