// `CUTPOINT_TEST_HISTORIES=1000 npm test -- property` plays more of them, and `CUTPOINT_TEST_SEED` says where to start.
import { describe, expect, it } from 'vitest';
import { recordPrompt } from '../../src-main/features/recorder/capture/record-prompt';
import { toWorkspaceFile } from '../../src-main/features/replay/workspace';
import { playHistory, playWithLaterWork } from './histories.js';
import { checkOut, cloneOf, gitIn } from './repositories.js';
import { falselyVerified, textsOf } from './stage.js';

const COUNT = Number(process.env.CUTPOINT_TEST_HISTORIES ?? 40);
const FIRST = Number(process.env.CUTPOINT_TEST_SEED ?? 1);
const seeds = (count) => Array.from({ length: count }, (_, index) => FIRST + index);
const cutsOf = (stage) => stage.truth.flatMap((truth, n) => [[n, truth]]);

const proofs = new Set();

describe('a random history', () => {
  it.each(seeds(COUNT))('has no falsely verified file, from seed %i', async (seed) => {
    const stage = playHistory(seed);
    for (const replay of [await stage.replay(), await stage.replay({ project: null })]) {
      for (const [n, truth] of cutsOf(stage)) {
        const workspace = replay.at(n);
        expect(falselyVerified(workspace, truth), `at request ${n}`).toEqual([]);
        for (const file of workspace.files) {
          expect(file.evidence()).not.toMatch(/undefined|^$/);
          if (file.proof) proofs.add(file.proof);
        }
      }
    }
  });

  it.each(seeds(Math.ceil(COUNT / 4)))('gives each cut the same whichever came before, from seed %i', async (seed) => {
    const stage = playHistory(seed);
    const forward = await stage.replay();
    const backward = await stage.replay();
    const summary = (replay, cuts) =>
      Object.fromEntries(cuts.map(([n]) => [n, replay.at(n).files.map(toWorkspaceFile)]));
    expect(summary(forward, cutsOf(stage))).toEqual(summary(backward, cutsOf(stage).reverse()));
  });

  it.each(seeds(Math.ceil(COUNT / 8)))('is exact at every cut with the recorder on, from seed %i', async (seed) => {
    const afterRequest = ({ library, log, now, truth, folder }) => {
      const input = { session_id: log.id, cwd: folder, prompt: `Request ${truth.length - 1}` };
      recordPrompt({ library, agent: 'claude-code', env: {}, start: now + 2, now: () => now + 4, input });
    };
    const stage = playHistory(seed, { afterRequest, inPlace: true });
    const replay = await stage.replay({ project: null });
    for (const [n, truth] of cutsOf(stage)) {
      const workspace = replay.at(n);
      expect(textsOf(workspace), `at request ${n}`).toEqual(truth);
      expect(workspace.files.filter(({ certainty }) => certainty !== 'verified')).toEqual([]);
    }
  });
});

describe('a random history with later work', () => {
  const aftermaths = new Set();

  it.each(seeds(COUNT))('gives nothing from after the cut and drops no tracked file, from seed %i', async (seed) => {
    const { stage, madeAt, aftermath } = playWithLaterWork(seed);
    aftermaths.add(aftermath);
    for (const [place, project] of Object.entries({ folder: stage.folder, clone: cloneOf(stage) })) {
      const replay = await stage.replay({ project });
      for (const [n, truth] of cutsOf(stage)) {
        const where = `at request ${n}, from the ${place}, after ${aftermath}`;
        const workspace = replay.at(n);
        const git = checkOut(replay, n);
        const everything = `${Object.values(textsOf(workspace))} ${git('cat-file', '--batch-all-objects', '--batch')}`;
        const versions = everything.match(/version-\d+-of-seed-\d+/g);
        expect(
          versions.filter((version) => madeAt.get(version) >= n),
          where,
        ).toEqual([]);
        expect(falselyVerified(workspace, truth), where).toEqual([]);
        expect(git('ls-files', '--deleted'), where).toBe('');
        for (const { proof } of workspace.files) if (proof) proofs.add(proof);
        if (gitIn(project)('rev-list', '--all', '--reflog').includes(stage.heads[n]))
          expect(workspace.base.commit, where).toBe(stage.heads[n]);
      }
    }
  });

  it('meets every way of merging', () => expect(aftermaths.size).toBe(4));
});

it('puts each of the proofs to the test', () => {
  expect([...proofs].sort()).toEqual(['agreed', 'git-status', 'snapshot', 'untouched-since']);
});
