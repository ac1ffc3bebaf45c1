// Cutpoint's own time for one rollout: all that happens around the agent, its checks included.
import path from 'node:path';
import { AGENT_COMMAND, writeCommandTask } from './command-task.js';
import { cutpoint, inScratch, median } from './measure.js';

const FILES = 100;
const CHECKS = 5;
const ROUNDS = 12;

/** The median in milliseconds. Rollouts run one at a time, so from one start to the next is one whole rollout. */
export async function measureRollout() {
  return inScratch((folder, env) => {
    const task = path.join(folder, 'task');
    writeCommandTask(task, { files: FILES, bytes: 3300, checks: CHECKS });
    const order = ['run', task, '--command', AGENT_COMMAND, '--rounds', ROUNDS, '--parallel', 1];
    const { rollouts } = cutpoint(order, env).value;
    if (!rollouts.every(({ score }) => score?.passed === CHECKS)) throw new Error('A rollout did not pass its checks.');
    return median(
      rollouts.slice(1).map(({ started }, at) => started - rollouts[at].started - rollouts[at].seconds * 1000),
    );
  });
}
