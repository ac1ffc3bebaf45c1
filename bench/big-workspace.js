// Grading, running and exporting a task with a large workspace, beside `cp -r` of it. The times are the processor's,
// since how long a disk takes to make and remove this many files varies severalfold.
import fs from 'node:fs';
import path from 'node:path';
import { AGENT_COMMAND, writeCommandTask } from './command-task.js';
import { CLI, cutpoint, inScratch, inTurns, runForCpuTime } from './measure.js';
import { ratio } from './rows.js';

const SHAPES = { '50,000 files': { files: 50_000, bytes: 2000 }, '1 GB': { files: 100, bytes: 10 * 1024 * 1024 } };
const CHECKS = 3;
const LIMIT = 3;

function measure(shape) {
  return inScratch(async (folder, env) => {
    const at = (name) => path.join(folder, name);
    writeCommandTask(at('task'), { ...shape, checks: CHECKS });
    const { id } = cutpoint(['task', 'import', at('task')], env).value;
    const workspace = at('task/workspace');
    fs.writeFileSync(path.join(workspace, 'done.txt'), '');
    const timeCommand = (args, listScores = () => []) => {
      const { stdout, time } = runForCpuTime(process.execPath, [CLI, ...args, '--json'], env);
      if (listScores(JSON.parse(stdout)).some((score) => score?.passed !== CHECKS)) throw new Error('A check failed.');
      return time;
    };
    const timeRun = (rounds) =>
      timeCommand(['run', id, '--command', AGENT_COMMAND, '--rounds', rounds, '--parallel', 1], ({ rollouts }) =>
        rollouts.map(({ score }) => score),
      );
    const { copy } = await inTurns(3, {
      copy: (round) => runForCpuTime('cp', ['-r', workspace, at(`copy-${round}`)], env).time,
    });
    const grade = timeCommand(['grade', id, workspace], ({ score }) => [score]);
    const exported = timeCommand(['export', id, '--out', at('dataset')]);
    // A run looks for leaks and secrets once, however many rollouts it has.
    const first = timeRun(1);
    return { copy, grade, exported, first, rollout: timeRun(2) - first };
  });
}

export async function rows() {
  const all = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const { copy, grade, exported, first, rollout } = await measure(shape);
    all.push(
      ratio(`\`grade\` on ${name}, against cp -r`, [grade, copy], LIMIT),
      ratio(`One more rollout on ${name}`, [rollout, copy], LIMIT),
      ratio(`A whole run of one rollout on ${name}`, [first, copy], Infinity),
      ratio(`\`export\` of ${name}`, [exported, copy], LIMIT),
    );
  }
  return all;
}
