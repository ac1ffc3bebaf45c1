// A study's figures in words and tables, for the command line, the page and the HTML file alike.
import { count, oneLine } from '../../../lib/words';
import { type ReportTable, type TableColumn, tabulate } from '../../reports/shared/report-tables';
import { describeRule, METHOD_NAMES, type RecoveryMetrics } from './configurations';
import type {
  Contrast,
  Episode,
  EpisodeGroup,
  EpisodeScore,
  OptionEffects,
  RecoveryCurves,
  RuleCheck,
  Study,
  StudyCell,
  StudyFigure,
  StudyReport,
} from './study';

const NONE = '–';
export const PREDICTED_MARK = '≈';
export const PREDICTED_NOTE = `${PREDICTED_MARK} marks a figure that rests on a prediction.`;
export const REVERSAL_WORDS = { measured: 'sign reverses', predicted: 'sign may reverse' };

export function describeNumber(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-5 || size >= 1e9)) return value.toExponential(2);
  return `${Number(size >= 1000 ? value.toFixed(1) : value.toPrecision(4))}`;
}

export const describeValue = ({ value, basis }: StudyFigure): string =>
  `${basis === 'predicted' ? PREDICTED_MARK : ''}${describeNumber(value)}`;

export const describeChange = ({ value, basis }: StudyFigure): string =>
  `${basis === 'predicted' ? PREDICTED_MARK : ''}${value > 0 ? '+' : ''}${describeNumber(value)}`;

export const describeWithinMargin = ({ basis }: Contrast): string =>
  basis === 'measured' ? 'within noise' : 'within its error';

export const describeContrast = (contrast: Contrast): string =>
  `${describeChange(contrast)}${contrast.withinNoise ? ` (${describeWithinMargin(contrast)})` : ''}`;

export const describeRecovery = (recovery: number | null | undefined): string => recovery?.toFixed(3) ?? NONE;

export function cellFigure({ measured, predicted }: StudyCell): StudyFigure | undefined {
  if (measured !== null) return { value: measured, basis: 'measured' };
  return predicted === null ? undefined : { value: predicted, basis: 'predicted' };
}

/** Positive for an improvement, whichever direction is better. */
export const improvement = ({ direction }: Study, { value }: StudyFigure): number =>
  direction === 'maximize' ? value : -value;

export const describeOptionsOn = ({ options }: Study, mask: string): string =>
  options.flatMap(({ name }, index) => (mask[index] === '1' ? name : [])).join(', ') || 'all off';

export const describeGoal = ({ utility, direction }: Study): string =>
  `${utility}, ${direction === 'maximize' ? 'higher' : 'lower'} is better`;

export const describeProgress = ({ measured, cells }: StudyReport): string =>
  `${measured} of ${cells.length} configurations measured`;

export function describeEffect(study: Study, { mean, reversal }: OptionEffects): string {
  if (reversal) return REVERSAL_WORDS[reversal];
  if (mean.withinNoise) return describeWithinMargin(mean);
  const isMeasured = mean.basis === 'measured';
  if (mean.value === 0) return isMeasured ? 'no effect' : 'may do nothing';
  if (improvement(study, mean) > 0) return isMeasured ? 'helps' : 'may help';
  return isMeasured ? 'hurts' : 'may hurt';
}

export function describeNoise({ noise }: StudyReport): string {
  if (!noise) return 'No configuration has repeats, so the noise is not known.';
  if (noise.sd === 0) return 'All repeats agree.';
  return `Repeats differ with a standard deviation of ${describeNumber(noise.sd)} (${count(noise.degrees, 'degree')} of freedom).`;
}

function describeRuleCheck({ state, hashed, pairs, disagree }: RuleCheck): string {
  if (state === 'contradicted') return `rejected: ${disagree?.join(' and ')} disagree`;
  return state === 'verified'
    ? `verified on all ${count(pairs, 'pair')}`
    : `unverified: hashes confirm ${hashed} of ${count(pairs, 'pair')}`;
}

/** The background with a dot in the option's own place. */
export const describeBackgroundMask = (mask: string, option: number): string =>
  `${mask.slice(0, option)}·${mask.slice(option + 1)}`;

export function describeTies({ best, noise }: StudyReport): string | undefined {
  const ties = best.measured?.ties;
  return ties ? `${noise?.sd ? 'within noise of' : 'tied with'} ${count(ties, 'other')}` : undefined;
}

export function describeFindings(report: StudyReport): string[] {
  const { study, best, next, method, leftOutMae, measured, cells } = report;
  const recorded = report.measurements.filter(({ origin }) => origin === 'recording').length;
  const named = (mask: string): string => `${mask} (${describeOptionsOn(study, mask)})`;
  return [
    best.measured &&
      `Best measured: ${named(best.measured.mask)} at ${describeNumber(best.measured.value)}${best.measured.ties > 0 ? `, ${describeTies(report)}` : ''}.`,
    best.predicted &&
      `Predicted to be better: ${named(best.predicted.mask)} at ${describeValue({ ...best.predicted, basis: 'predicted' })}.`,
    next && `Next worth running: ${named(next)}.`,
    describeNoise(report),
    recorded > 0 && `${count(recorded, 'real run')} were recorded beforehand, and come with the sample.`,
    leftOutMae !== null &&
      measured < cells.length &&
      `Predictions are by ${METHOD_NAMES[method]}, which misses a measurement that it is not shown by ${describeNumber(leftOutMae)} on average.`,
  ].filter((finding) => typeof finding === 'string');
}

export function effectsTable({ study, effects }: StudyReport): ReportTable {
  return {
    title: 'Effects',
    note: `What turning each option on does to the value, over all backgrounds. ${PREDICTED_NOTE}`,
    header: ['Option', 'Mean', 'Least', 'Most', 'Measured', 'Finding'],
    rows: effects.map((effect, index) => {
      const sorted = effect.backgrounds.toSorted((a, b) => a.value - b.value);
      const ends = [sorted[0], sorted.at(-1)].map((end) => (end ? describeChange(end) : NONE));
      const measured = sorted.filter(({ basis }) => basis === 'measured').length;
      return [
        `${effect.option} ${study.options[index]?.name}`,
        describeContrast(effect.mean),
        ...ends,
        `${measured} of ${sorted.length}`,
        describeEffect(study, effect),
      ];
    }),
  };
}

export function backgroundsTable({ effects }: StudyReport): ReportTable {
  return {
    title: 'Effects in every background',
    note: `The dot stands for the option that is turned on. ${PREDICTED_NOTE}`,
    header: ['Option', 'Background', 'Effect', 'Basis'],
    rows: effects.flatMap(({ option, backgrounds }, index) =>
      backgrounds.map((contrast) => [
        option,
        describeBackgroundMask(contrast.mask, index),
        describeContrast(contrast),
        contrast.basis,
      ]),
    ),
    isList: true,
  };
}

export function interactionsTable({ interactions }: StudyReport): ReportTable {
  return {
    title: 'Pair interactions',
    note: `How much more two options do together than apart, largest first. ${PREDICTED_NOTE}`,
    header: ['Pair', 'Interaction'],
    rows: interactions
      .toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value))
      .map((contrast) => [contrast.options.join(' × '), describeContrast(contrast)]),
    isList: true,
  };
}

export function cellsTable({ study, cells }: StudyReport): ReportTable {
  return {
    title: 'Configurations',
    note: 'A configuration has a measurement or a prediction, never both.',
    header: ['Mask', 'Measured', 'Predicted', 'Repeats', 'On', 'Failure'],
    rows: cells.map(({ mask, measured, predicted, repeats, error }) => [
      mask,
      measured === null ? NONE : describeNumber(measured),
      predicted === null ? NONE : describeValue({ value: predicted, basis: 'predicted' }),
      `${repeats}`,
      describeOptionsOn(study, mask),
      oneLine(error ?? '', 200),
    ]),
    isList: true,
  };
}

export function rulesTable({ rules, study }: StudyReport): ReportTable {
  const optionName = (option: string): string | undefined => study.options.find(({ id }) => id === option)?.name;
  return {
    title: 'Rules',
    note: 'Configurations that the code makes the same.',
    header: ['Rule', 'Meaning', 'State'],
    rows: rules.map((rule) => [
      describeRule(rule),
      `While “${optionName(rule.guard)}” is ${rule.guardValue ? 'on' : 'off'}, “${optionName(rule.inactive)}” does nothing.`,
      describeRuleCheck(rule),
    ]),
  };
}

export function curvesTable({ methods, scored, effects }: RecoveryCurves): ReportTable {
  const partly = `The grid is not whole, so methods buy only what is measured, and are scored on the ${scored} of ${effects} effects that are.`;
  return {
    title: 'Recovery against budget',
    note: `How much of the effects each method would have recovered, from 0 to 1. ${scored < effects ? partly : ''}`.trim(),
    header: ['Method', ...(methods[0]?.points.map(({ budget }) => `${budget}`) ?? [])],
    rows: methods.map(({ method, points }) => [
      METHOD_NAMES[method],
      ...points.map(({ recovery }) => describeRecovery(recovery)),
    ]),
  };
}

export function groupsTable(groups: EpisodeGroup[]): ReportTable {
  const both = (all: number | null, valid: number | null): string =>
    all === valid ? describeRecovery(all) : `${describeRecovery(all)} (${describeRecovery(valid)})`;
  const columns: TableColumn<EpisodeGroup>[] = [
    ['Setup', ({ setup, sandboxed }) => `${setup}${sandboxed ? '' : ' (no sandbox)'}`],
    ['Saw', ({ view }) => view],
    ['Options', ({ options }) => String(options)],
    ['Budget', ({ budget }) => String(budget)],
    ['Agent', ({ recovery, validRecovery }) => both(recovery, validRecovery)],
    ['Shared GP', ({ sharedGp, validSharedGp }) => both(sharedGp, validSharedGp)],
    ['Projected', ({ projected }) => describeRecovery(projected)],
    ['Valid', ({ valid, attempts }) => `${valid} of ${attempts}`],
    ['Exact', ({ exact }) => String(exact)],
    ['Strict', ({ strict }) => String(strict)],
    ['Unscored', ({ unscored }) => String(unscored)],
  ];
  return {
    title: 'Agents',
    note: 'Mean recovery of the agent’s table, and of a shared GP on the agent’s own observations. An invalid attempt counts as 0. In brackets: the valid ones alone.',
    ...tabulate(columns, groups),
  };
}

export function episodesTable(episodes: Episode[]): ReportTable {
  return {
    title: 'Episodes',
    note: 'Effect recovery, from 0 to 1.',
    header: ['Episode', 'Setup', 'State', 'Bought', 'Agent', 'Shared GP'],
    rows: episodes.map(({ id, setup, state, bought, budget, score }) => [
      ...[id, setup.name, state, `${bought.length} of ${budget}`],
      describeRecovery(state === 'invalid' ? 0 : score?.metrics?.effectRecovery),
      describeRecovery(score?.refits.gp.effectRecovery),
    ]),
    isList: true,
  };
}

export function metricsTable(scored: [name: string, metrics: RecoveryMetrics | undefined][], note = ''): ReportTable {
  const columns: TableColumn<RecoveryMetrics & { name: string }>[] = [
    ['Table', ({ name }) => name],
    ['Recovery', ({ effectRecovery }) => describeRecovery(effectRecovery)],
    ['Effect error', ({ effectMae }) => describeNumber(effectMae)],
    ['Interaction error', ({ interactionMae }) => describeNumber(interactionMae)],
    ['Chose', ({ selectedMask }) => selectedMask],
    ['Regret', ({ regret }) => describeNumber(regret)],
    ['Exact', ({ exactChoice }) => (exactChoice ? 'yes' : 'no')],
    ['Strict', ({ strict }) => (strict ? 'yes' : 'no')],
  ];
  const rows = scored.flatMap(([name, metrics]) => (metrics ? { name, ...metrics } : []));
  return {
    title: 'Scores',
    note: `${note} Errors and regret are in the values’ own unit.`.trim(),
    ...tabulate(columns, rows),
  };
}

export function episodeScoreTable({ metrics, projected, refits, violatedPairs }: Partial<EpisodeScore>): ReportTable {
  const table = metricsTable(
    [
      ['The agent’s', metrics],
      ['Projected on the rules', projected],
      ['Shared GP', refits?.gp],
      ['Shared pair ridge', refits?.ridge_pair],
      ['Shared main ridge', refits?.ridge_main],
    ],
    'The shared estimators get exactly the agent’s observations: where they do better, it measured more than it inferred.',
  );
  return {
    ...table,
    findings: violatedPairs === undefined ? [] : [`Its table breaks the rules in ${count(violatedPairs, 'pair')}.`],
  };
}
