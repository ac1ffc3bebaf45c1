// Analyses a study's measurements: effects, interactions and the best configuration, each measured or predicted.
import { allCells, backgroundsOf, bitsOf, describeRule, maskOf, type Method, usesRules } from '../model/effects';
import type { Analysis, Contrast, Measurement, OptionEffects } from '../model/study';
import { count, listSome } from '../model/words';
import { mean } from '../reports/statistics';
import { type Knowledge, knowledgeOf, type Subject } from './knowledge';
import { Learner } from './methods';
import { bestCell, interactionOf, pairsAmong } from './metrics';
import { marginOf, noiseOf } from './noise';
import { describeContradiction, onePerClass, representatives } from './rules';
import { at, spanOf, TINY, valueOf } from './values';

/** Whether an option helps in one background and hurts in another, beyond the noise. */
function findReversal(backgrounds: Contrast[], tiny: number): OptionEffects['reversal'] {
  const clear = backgrounds.filter(({ value, withinNoise }) => !withinNoise && Math.abs(value) > tiny);
  const reverses = (effects: Contrast[]): boolean => new Set(effects.map(({ value }) => value > 0)).size === 2;
  if (reverses(clear.filter(({ basis }) => basis === 'measured'))) return 'measured';
  return reverses(clear) ? 'predicted' : null;
}

function computeContrasts(
  { options }: Subject,
  table: number[],
  { repeats, scale }: Knowledge,
  noise: Analysis['noise'],
): Pick<Analysis, 'effects' | 'interactions'> {
  const d = options.length;
  const tiny = TINY * spanOf(scale);
  const contrast = (found: number, cells: number[], weight: number): Contrast => {
    const value = Math.abs(found) <= tiny ? 0 : found;
    // A predicted cell is at least as uncertain as a single run.
    const runs = cells.map((cell) => repeats.get(cell)?.length ?? 1);
    const margin = marginOf(noise, runs, weight);
    const basis = cells.every((cell) => repeats.has(cell)) ? 'measured' : 'predicted';
    return { value, basis, margin, withinNoise: margin !== null && margin > 0 && Math.abs(value) <= margin };
  };
  const bits = options.map(({ id }, index) => ({ id, bit: at(bitsOf(d), index) }));
  const effects = bits.map(({ id, bit }): OptionEffects => {
    const backgrounds = backgroundsOf(bit, d).map((off) => ({
      mask: maskOf(off, d),
      ...contrast(at(table, off | bit) - at(table, off), [off, off | bit], 1),
    }));
    const overall = contrast(mean(backgrounds.map(({ value }) => value)), allCells(d), 1 / backgrounds.length);
    return { option: id, mean: overall, reversal: findReversal(backgrounds, tiny), backgrounds };
  });
  const interactions = pairsAmong(bits).map(([a, b]) => ({
    options: [a.id, b.id] as [string, string],
    ...contrast(interactionOf(table, [a.bit, b.bit], d), allCells(d), 1 / 2 ** (d - 2)),
  }));
  return { effects, interactions };
}

function analysisWarnings({ range }: Subject, measurements: Measurement[], known: Knowledge, method: Method): string[] {
  const valued = measurements.filter(({ value }) => value !== undefined);
  const failed = [...new Set(measurements.flatMap(({ mask, error }) => (error === undefined ? [] : mask)))];
  const unsandboxed = valued.filter(({ sandboxed }) => sandboxed === false).length;
  const distinct = (field: 'hash' | 'conditions'): number => new Set(valued.flatMap((one) => one[field] ?? [])).size;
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

export function analyse(study: Subject, measurements: Measurement[], chosen?: Method): Analysis {
  const known = knowledgeOf(study, measurements);
  const { repeats, means, scale, utilities, setting } = known;
  const { d } = setting;
  const method = chosen ?? known.method;
  const learner = new Learner(method, setting);
  const fit = means.size >= 2 ? learner.fit(utilities) : undefined;
  const representative = representatives(setting.rules, d);
  // Leaving one out must not predict a cell from an equivalent one, or the estimator would look better than it is.
  const distinct = onePerClass(utilities, representative);
  const distinctFit = distinct.size >= 2 && distinct.size < means.size ? learner.fit(distinct) : undefined;
  const trial = distinct.size === means.size ? fit : distinctFit;
  const leftOut = new Map(
    trial && [...distinct.keys()].map((cell, row) => [cell, valueOf(scale, at(trial.leftOut, row))]),
  );
  const ranked = fit?.table ?? allCells(d).map((cell) => utilities.get(cell) ?? NaN);
  const table = ranked.map((utility, cell) => means.get(cell) ?? valueOf(scale, utility));
  const errors = new Map(measurements.flatMap(({ mask, error }) => (error === undefined ? [] : [[mask, error]])));
  const noise = noiseOf([...onePerClass(repeats, representative).values()]);

  const best: Analysis['best'] = {};
  if (means.size > 0) {
    const measured = bestCell(ranked, [...means.keys()]);
    const overall = fit ? bestCell(ranked) : measured;
    const ties = [...means.keys()].filter((cell) => {
      const runs = [cell, measured].map((one) => repeats.get(one)?.length ?? 1);
      const margin = marginOf(noise, runs, 1) ?? 0;
      return cell !== measured && Math.abs(at(table, cell) - at(table, measured)) <= margin;
    });
    best.measured = { mask: maskOf(measured, d), value: at(table, measured), ties: ties.length };
    if (at(ranked, overall) > at(ranked, measured) + TINY)
      best.predicted = { mask: maskOf(overall, d), value: at(table, overall) };
  }
  const next = learner.next(utilities, (cell) => !errors.has(maskOf(cell, d)));
  return {
    method,
    measured: means.size,
    cells: allCells(d).map((cell) => ({
      mask: maskOf(cell, d),
      measured: means.get(cell) ?? null,
      predicted: fit && !means.has(cell) ? at(table, cell) : null,
      leftOut: leftOut.get(cell) ?? null,
      repeats: repeats.get(cell)?.length ?? 0,
      error: errors.get(maskOf(cell, d)),
    })),
    ...(fit ? computeContrasts(study, table, known, noise) : { effects: [], interactions: [] }),
    noise,
    leftOutMae: trial ? mean([...leftOut].map(([cell, guess]) => Math.abs(guess - at(table, cell)))) : null,
    best,
    next: next ? maskOf(next.cell, d) : null,
    rules: known.rules,
    warnings: analysisWarnings(study, measurements, known, method),
  };
}
