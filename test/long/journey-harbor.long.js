// The sample, exported for Harbor, graded by its verifier and imported again.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { Setup } from '../../src-main/features/agents/shared/setup';
import { recordRollout } from '../../src-main/features/rollouts/store';
import { createSuite } from '../../src-main/features/rollouts/suite-store';
import { loadTask } from '../../src-main/features/tasks/store';
import { builtInDelivery } from '../../src-main/features/tasks/task';
import { newApi } from '../support/api.js';
import { copy, NO_SECOND_USER, oracle, runTrial } from '../rollouts/harbor/containers.js';
import { exported, taskFolder, verdictsOf } from '../rollouts/harbor/support.js';
import { folderWith } from '../support/files.js';
import { sampleLibrary } from '../support/sample.js';
import { expectControlsAsGraded, runAndImport } from './harbor/compare.js';
import { runInHarbor, SCRIPTED_AGENT } from './harbor/run-harbor.js';

describe.skipIf(NO_SECOND_USER)("the verifier, at Harbor's paths (as root on Linux only)", () => {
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

describe.skipIf(NO_SECOND_USER)('the real Harbor (as root on Linux only)', () => {
  test('gives the sample 1 for the oracle and 0 for nop, and accepts its trajectory', async () => {
    const { api } = await newApi(await sampleLibrary());
    const { task } = await api.sample.open();
    const { folder } = await exported(api, task);
    await expectControlsAsGraded(api, task, folder);
    const validate = ['-m', 'harbor.utils.trajectory_validator', path.join(folder, 'solution/trajectory.json')];
    expect(await runInHarbor('python', validate)).toContain('is valid');
  });

  async function runScript(checks, script) {
    const { api } = await newApi();
    const { id } = await api.tasks.importFolder({ folder: taskFolder(checks) });
    return runAndImport(api, (await exported(api, id)).folder, { agent: SCRIPTED_AGENT, script });
  }

  test("allows an agent only its model's host, and hands over its work without the dependencies", async () => {
    const checks = {
      prints: { kind: 'command', run: 'test "$(python3 main.py)" = 2' },
      says: { kind: 'contains', in: 'message', text: 'Done' },
      clean: { kind: 'absent', path: 'web/node_modules' },
    };
    const script = [
      'test ! -e /tests',
      'echo "print(2)" > train.py',
      'mkdir -p web/node_modules/big',
      'ln -s /app/train.py main.py',
      'ln -s /usr/bin/env outside',
    ].join(' && ');
    const { trial, rollout, result } = await runScript(checks, script);
    expect(rollout).toMatchObject({ state: 'done', tokens: { input: 100, output: 10 }, session: expect.any(String) });
    expect(verdictsOf(result.items)).toEqual({ prints: 'pass', says: 'pass', clean: 'fail' });
    expect(fs.readdirSync(path.join(trial.folder, 'artifacts/app/web/node_modules'))).toEqual([]);
    expect(fs.readFileSync(path.join(trial.folder, 'trial.log'), 'utf8')).toContain('allowlist ["api.anthropic.com"]');
  });

  test.each([
    ['Too Many Requests', 'ApiRateLimitError'],
    ['The upstream model went away', 'NonZeroAgentExitCodeError'],
  ])('a trial that ends with "%s" imports as an error', async (words, exception) => {
    const { trial, rollout } = await runScript({ open: { kind: 'person' } }, `touch half; echo ${words}; exit 1`);
    expect(trial.verifier_result.rewards).toEqual({ undecided: 0 });
    expect(rollout).toMatchObject({ state: 'error', error: expect.stringContaining(exception) });
  });
});
