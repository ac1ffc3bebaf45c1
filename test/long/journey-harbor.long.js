// The sample, exported for Harbor, graded by its verifier and imported again.
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { Setup } from '../../src-main/features/agents/shared/setup';
import { recordRollout } from '../../src-main/features/rollouts/store';
import { createSuite } from '../../src-main/features/rollouts/suite-store';
import { loadTask } from '../../src-main/features/tasks/store';
import { builtInDelivery } from '../../src-main/features/tasks/task';
import { newApi } from '../support/api.js';
import { copy, NO_BUBBLEWRAP, oracle, runTrial } from '../rollouts/harbor/containers.js';
import { exported, verdictsOf } from '../rollouts/harbor/support.js';
import { folderWith } from '../support/files.js';
import { sampleLibrary } from '../support/sample.js';

describe.skipIf(NO_BUBBLEWRAP)("the verifier, at Harbor's paths (Linux only)", () => {
  test('grades both sample deliveries as `grade` does, and their job imports to the same report', async () => {
    const { api, engine } = await newApi(await sampleLibrary());
    const { task: id } = await api.sample.open();
    const saved = path.join(folderWith(), 'task');
    await api.tasks.saveFolder({ id, out: saved });
    const { folder } = await exported(api, id);
    const job = folderWith();
    const recordedAgent = async (agent) => {
      await agent.run('find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} +');
      copy(path.join(saved, 'private/original'), agent.at('/app'));
    };

    const task = await loadTask(engine.library, id, 1);
    createSuite(engine.library, 'here', [{ task: id, version: 1 }]);
    for (const [name, work, reward] of [
      ['original', recordedAgent, 0],
      ['reference', oracle, 1],
    ]) {
      const [{ items }, trial] = await Promise.all([
        api.results.grade({ task: id, delivery: name }),
        runTrial(folder, work, { job, agent: name }),
      ]);
      expect(trial.rewards, trial.output).toEqual({ reward });
      expect(verdictsOf(trial.items)).toEqual(verdictsOf(items));
      const outcome = { delivery: builtInDelivery(task, name), items, sandboxed: true };
      const setup = Setup.parse({ name, agent: 'external' });
      await recordRollout(engine.library, { suite: 'here', task: id, setup, round: 1, outcome, seconds: 30 });
    }

    await api.harbor.import({ job, suite: 'there' });
    const here = await api.reports.get({ suite: 'here' });
    const there = await api.reports.get({ suite: 'there' });
    const withoutIds = (report) =>
      JSON.parse(
        JSON.stringify(report, (key, value) =>
          ['title', 'suite', 'rollout', 'result', 'session'].includes(key) ? undefined : value,
        ),
      );
    expect(withoutIds(there)).toEqual(withoutIds(here));
    expect(there.setups.map(({ scopes }) => scopes)).toEqual([
      { request: 1, context: 0, full: 0 },
      { request: 1, context: 1, full: 1 },
    ]);
  });
});
