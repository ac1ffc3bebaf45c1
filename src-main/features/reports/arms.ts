// Sets each setup's arms side by side, and compares them task by task.
import { groupBy, recordFromKeys } from '../../lib/collections';
import { type Arm, ARMS, toArm } from '../rollouts/shared/arms';
import { compareSetups } from './compare';
import { groupByTask, isScored, meanShare, runCsr, runIsr } from './run-scores';
import type { VerdictCounts } from './runs';
import type { SetupRuns } from './setup-scores';
import type { ArmScores, Report, SetupComparison, Share } from './shared/report';

const findArm = (own: SetupRuns[], arm: Arm): SetupRuns | undefined => own.find((runs) => toArm(runs) === arm);

/** Only the tasks that all of the setup's arms have count, or a harder task would pass for a worse arm. */
function scoreArms(setup: string, own: SetupRuns[]): ArmScores {
  const scored = new Map(own.map((arm) => [toArm(arm), groupByTask(arm.runs.filter(isScored))]));
  const ran = [...scored.values()].filter(({ size }) => size > 0);
  const shared = [...(ran[0]?.keys() ?? [])].filter((task) => ran.every((tasks) => tasks.has(task)));
  const score = (measure: (totals: VerdictCounts) => Share): Record<Arm, Share | null> =>
    recordFromKeys(ARMS, (arm) => {
      const tasks = shared.map((task) => scored.get(arm)?.get(task)).filter((runs) => runs !== undefined);
      const shares = tasks.map((runs) => meanShare(runs.map(({ scopes }) => measure(scopes.full))));
      return shares.length > 0 ? meanShare(shares) : null;
    });
  return { setup, tasks: shared.length, isr: score(runIsr), csr: score(runCsr) };
}

export function compareArms(columns: SetupRuns[], seed: number): Pick<Report, 'arms' | 'background' | 'history'> {
  const setups = [...groupBy(columns, ({ setup }) => setup)];
  const compare = (first: Arm, others: Arm[]): SetupComparison[] =>
    setups.flatMap(([, own]) =>
      others.flatMap((other) => {
        const a = findArm(own, first);
        const b = findArm(own, other);
        return a && b ? compareSetups(a, b, seed) : [];
      }),
    );
  return {
    arms: setups.flatMap(([setup, own]) => (own.length > 1 && findArm(own, 'history') ? scoreArms(setup, own) : [])),
    background: compare('shown', ['withheld']),
    history: compare('history', ['shown', 'withheld']),
  };
}
