// Measures configurations with a suite: each configuration is a setup of its own, and each round is one repeat.
import { groupBy } from '../../../lib/collections';
import { mean } from '../../../lib/statistics';
import { count } from '../../../lib/words';
import type { Library } from '../../../platform/library/library';
import { shellQuote } from '../../../platform/sandbox/process';
import { findPreset } from '../../agents/presets';
import type { Setup } from '../../agents/shared/setup';
import { isScored, runCsr, runIsr, tallyRun } from '../../reports/run-scores';
import type { GradedRollout } from '../../rollouts/shared/suite';
import { listRollouts } from '../../rollouts/store';
import { getSuite } from '../../rollouts/suite-store';
import { allCells, toMask } from '../shared/configurations';
import type { Measurement, Study, StudyOption, SuiteSource } from '../shared/study';
import { optionsOn, optionVariables, withFlags } from './options';

const setupName = (setup: Setup, mask: string): string => `${setup.name.slice(0, 190)} ${mask}`;

export const getSetupCommand = (setup: Setup): string => setup.command ?? findPreset(setup)?.program ?? '';

/** Puts the whole configuration in the command, so its rollouts can be resumed, retried and packed like any others. */
export function buildMaskSetup(base: Setup, options: StudyOption[], mask: string): Setup {
  const variables = Object.entries(optionVariables(options, mask)).map(([name, value]) => `${name}=${value}`);
  const prompts = optionsOn(options, mask).flatMap(({ prompt }) => (prompt ? shellQuote(prompt) : []));
  const prompting = [
    `printf '%s\\n\\n' "$(cat)" ${prompts.join(' ')} > "$TMPDIR/instruction.md" || exit 126`,
    'export CUTPOINT_INSTRUCTION="$TMPDIR/instruction.md"',
    'exec < "$CUTPOINT_INSTRUCTION"',
  ];
  const lines = [
    `export ${variables.join(' ')}`,
    ...(prompts.length > 0 ? prompting : []),
    withFlags(getSetupCommand(base), options, mask),
  ];
  return { ...base, name: setupName(base, mask), command: lines.join('\n') };
}

export const isBackgroundWithheld = (options: StudyOption[], mask: string): boolean =>
  options.some(({ background }, index) => background && mask[index] === '0');

/** Undefined while the round is unfinished. */
function scoreRound(
  rollouts: GradedRollout[],
  tasks: number,
  { metric, suite }: SuiteSource,
): Pick<Measurement, 'value' | 'error'> | undefined {
  const failed = rollouts.find(({ state }) => state === 'error');
  if (failed) return { error: `Rollout ${failed.id} ended in an error: ${failed.error}` };
  if (rollouts.filter(({ state }) => state === 'done').length < tasks) return undefined;
  const runs = rollouts.map(tallyRun).filter(isScored);
  // This holds even if another item has failed: keeping only the runs that are sure to fail would lower the mean.
  const open = runs.filter(({ scopes }) => scopes.full.ungraded > 0).length;
  if (open > 0)
    return {
      error: `Items of ${count(open, 'rollout')} are ungraded. Decide them, or run \`cutpoint regrade ${suite}\`.`,
    };
  if (runs.length === 0) return { error: 'No item applied to any of its rollouts.' };
  return { value: mean(runs.map(({ scopes }) => (metric === 'isr' ? runIsr : runCsr)(scopes.full).value)) };
}

export function listSuiteMeasurements(library: Library, { options }: Study, source: SuiteSource): Measurement[] {
  const allMasks = allCells(options.length).map((cell) => toMask(cell, options.length));
  const masks = new Map(allMasks.map((mask) => [setupName(source.setup, mask), mask]));
  const tasks = getSuite(library, source.suite).tasks.length;
  return [...groupBy(listRollouts(library, source.suite), ({ setup }) => masks.get(setup))].flatMap(([mask, all]) => {
    if (mask === undefined) return [];
    const own = all.filter(({ withheld, history }) => !history && withheld === isBackgroundWithheld(options, mask));
    return [...groupBy(own, ({ round }) => round)].flatMap(([repeat, rollouts]) => {
      const scored = scoreRound(rollouts, tasks, source);
      return scored
        ? { mask, repeat, ...scored, sandboxed: !rollouts.some(({ sandboxed }) => sandboxed === false) }
        : [];
    });
  });
}
