import path from 'node:path';
import { expect } from 'vitest';
import { verdictsOf } from '../../rollouts/harbor/support.js';
import { folderWith } from '../../support/files.js';
import { runHarborJob } from './run-harbor.js';

/** Runs one trial of an exported task, and imports it. */
export async function runAndImport(api, folder, options) {
  const job = path.join(folderWith(), 'job');
  const [trial] = await runHarborJob(path.dirname(folder), job, options);
  const [{ rollout }] = (await api.harbor.import({ job, suite: 'there' })).trials;
  const result = rollout.result && (await api.results.get({ id: rollout.result }));
  return { trial, rollout, result };
}

/** The oracle gets 1 and `nop` gets 0, with the verdicts that the same deliveries get here. */
export async function expectControlsAsGraded(api, task, folder, options) {
  for (const [agent, delivery, reward] of [
    ['oracle', 'reference', 1],
    ['nop', 'workspace', 0],
  ]) {
    const { trial, rollout, result } = await runAndImport(api, folder, { agent, ...options });
    expect(rollout.error).toBeUndefined();
    expect(trial.verifier_result.rewards, JSON.stringify(result.items)).toEqual({ reward });
    const here = await api.results.grade({ task, delivery });
    expect(verdictsOf(result.items), JSON.stringify(here.items)).toEqual(verdictsOf(here.items));
  }
}
