import { expect, onTestFinished, test, vi } from 'vitest';
import { newApi } from '../api/support.js';
import { folderWith } from '../support/files.js';
import { sampleLibrary } from '../support/sample.js';

const keyOf = ({ setup, round, withheld }) => `${setup} ${round} ${withheld}`;

test(
  "the sample's recorded rollouts are what its setups deliver and its rubric finds",
  { timeout: 600_000 },
  async () => {
    const { api } = await newApi(await sampleLibrary());
    const { task, suite } = await api.sample.open();
    const recorded = (await api.suites.get({ suite })).rollouts;
    expect(recorded.map(({ state, score }) => [state, score.ungraded])).toEqual(Array(15).fill(['done', 0]));

    const outcomeOf = async ({ result }) => {
      const { message, changes, items } = await api.results.get({ id: result });
      const { after } = await api.results.file({ id: result, path: 'train.py' });
      return { message, changes, after, verdicts: items.map(({ id, verdict }) => [id, verdict]) };
    };
    const order = { tasks: [{ task }], setups: ['scripted-careful'], rounds: 1, background: 'both' };
    const { rollouts } = await api.rollouts.run(order);
    for (const rollout of rollouts) {
      expect(await outcomeOf(recorded.find((one) => keyOf(one) === keyOf(rollout)))).toEqual(await outcomeOf(rollout));
    }
    expect(rollouts.map(({ items }) => items.every(({ verdict }) => verdict === 'pass'))).toEqual([true, false]);
  },
);

test('the suite opens where there is no sandbox, says so, and is added only once', async () => {
  const { api } = await newApi(await sampleLibrary());
  await api.suites.remove({ suite: 'Sample' });
  vi.stubEnv('PATH', folderWith());
  onTestFinished(() => vi.unstubAllEnvs());
  const [{ note }] = await Promise.all([api.sample.open(), api.sample.open()]);
  expect(note).toMatch(process.platform === 'darwin' ? /recorded/ : /recorded.*cannot be run again here.*bubblewrap/);
  expect(await api.suites.list()).toMatchObject([{ name: 'Sample', rollouts: { done: 15 } }]);
  expect(await api.results.list()).toHaveLength(15);
});
