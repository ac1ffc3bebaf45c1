// A run takes hours, so the window's must outlive its caller: a reload, or a tunnel that drops, would cancel it.
import type { Engine } from '../../rpc/engine';
import { mine } from './mine';
import type { MiningInput } from './select-units';
import { MINING_JOB, type MiningReport } from './shared/mining';

/** Answers once the run has its suite, or has ended without one. A failure after that is announced as an event. */
export function startMining(engine: Engine, input: MiningInput): Promise<MiningReport> {
  return new Promise((resolve, reject) => {
    let hasStarted = false;
    const onStart = (report: MiningReport): void => {
      hasStarted = true;
      resolve(report);
    };
    engine.detach(async (signal) => {
      const running = engine.job(MINING_JOB, { signal }, (progress) => mine(engine, input, progress, onStart));
      await running.then(resolve, (error: Error) => {
        if (hasStarted) throw error;
        reject(error);
      });
    }, MINING_JOB);
  });
}
