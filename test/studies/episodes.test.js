// Scripted agents in the real sandbox, on surfaces and servers that the tests make.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { describe, expect, it, onTestFinished } from 'vitest';
import { EpisodeGame } from '../../src-main/features/studies/episodes/game';
import { serveEpisode } from '../../src-main/features/studies/episodes/server';
import { parseSubmission } from '../../src-main/features/studies/episodes/submission';
import { summariseEpisodes } from '../../src-main/features/studies/episodes/summary';
import { printable } from '../../src-main/cli/terminal';
import { newApi } from '../support/api.js';
import { taskFolder } from '../rollouts/support.js';
import { newUser } from '../support/cli.js';
import { folderWith, writeFiles } from '../support/files.js';
import { csvOf, fileWith, PLANTED, RULE, studyOf, surfaceOf } from './support.js';

const SMALL = {
  d: 2,
  values: [0.1, 0.2, 0.3, 0.4],
  rules: [],
  scale: { direction: 'maximize', range: [0, 1], bounded: true },
};

async function play(api, command, { setup, ...order } = {}) {
  const setups = [{ name: 'scripted', agent: 'command', command, ...setup }];
  const [{ id }] = await api.episodes.play({ study: 's', setups, budget: 3, ...order });
  return api.episodes.get({ id });
}

describe('a submitted table', () => {
  it.each([
    '{"11":0.4,"00":0,"01":1,"10":0.3}',
    '{"table":[["00",0],["01",1],["10",0.3],["11",0.4]]}',
    'mask;value\r\n00;0\r\n01;1\r\n10;0,3\r\n11;0,4',
    '00,0\n01,1\n10,0.3\n11,0.4\n',
    '10,0.3\n11,0.4\n00,0\n01,1\n',
    'Guess,why,Mask\r0,seen,00\r1,,01\r0.3,like 11,10\r0.4,seen,11',
    '"n"\t"mask"\t"value"\n1\t00\t0\n2\t01\t1\n3\t10\t0.3\n4\t11\t0.4',
    '```json\n{"11":0.4,"00":0,"01":1,"10":0.3}\n```\n',
  ])('is read from %j', (text) => expect(parseSubmission(text, SMALL)).toEqual([0, 1, 0.3, 0.4]));

  it.each([
    ['{"00":0,"01":0,"11":0}', /missing 10/],
    ['{"00":0,"01":0,"10":0,"11":0,"01":1}', /"01" is repeated/],
    ['[["00",0],["00",0]]', /00 is repeated/],
    ['{"00":0,"01":NaN}', /01 is NaN/],
    ['{"00":0,"01":1e999}', /01 is Infinity/],
    ['{"00":0,"01":null}', /01 is null/],
    ['{"00":0,"01":false}', /01 is false/],
    ['{"00":0,"01":"0.5"}', /01 is "0.5"/],
    ['{"00":0,"01":1.5}', /01, 1.5, is outside/],
    ['{"00":0,"012":0}', /"012" is not a mask/],
    ['00,0\n01,', /01 is ""/],
    ['00,0,5\n01,0,7', /Line 1 has too many cells/],
    ['mask,low,high\n00,0,1', /needs the columns mask and value/],
    ['{"00":0 "01":1}', /not valid JSON/],
    ['gp_effect', /or one of ridge_main/],
  ])('is refused, naming the cell: %j', (text, cause) => expect(() => parseSubmission(text, SMALL)).toThrow(cause));
});

it('lets a scripted agent play a whole episode with the small command', async () => {
  const user = newUser();
  const workflow = folderWith({ 'train.py': 'print("the code")\n', 'data/train.csv': 'x\n1\n' });
  await user.json(
    'effects',
    'create',
    fileWith('s.json', { surface: PLANTED, equivalences: [RULE] }),
    '--workflow',
    workflow,
  );
  const script = `cat; cat train.py; ls -R
cutpoint-study measure 1000 0100 0010 0001
cutpoint-study measure 1000 10x0
cutpoint-study measure 1000,0100 1000 0000
echo '{"0000": 0.25}' | cutpoint-study submit - || echo still open
env -u CUTPOINT_STUDY_TOKEN bash -lc 'cutpoint-study submit ridge_main'
cutpoint-study measure 0010
echo "token $CUTPOINT_STUDY_TOKEN"`;
  const { episodes } = await user.json(
    'effects',
    'play',
    's',
    '--command',
    script,
    '--name',
    'scripted',
    '--budget',
    3,
  );
  const episode = await user.json('effects', 'episode', episodes[0].id);
  expect(episode).toMatchObject({
    state: 'valid',
    sandboxed: true,
    view: 'code',
    bought: ['1000', '0100'],
    submitted: 'ridge_main',
    warnings: [expect.stringContaining('“C=0 disables D” is assumed')],
  });
  expect(episode.refusals).toEqual(
    [/4 new masks/, /"10x0"/, /missing 0001/, /closed/].map((cause) => expect.stringMatching(cause)),
  );
  for (const text of [
    '0000 = 0.25, and 1111 = 0.375',
    'data/train.csv (4 bytes)',
    'print("the code")\n.:\ntrain.py\n',
    '"value":0.3125}],"creditsLeft":1',
    'still open',
    'token [masked key]',
  ]) {
    expect(episode.output).toContain(text);
  }
  const replayed = (method) =>
    user.json('effects', 'baseline', 's', '--method', method, '--budget', 3, '--bought', '1000,0100');
  expect([episode.score.metrics, episode.score.refits.gp]).toEqual([
    (await replayed('ridge_main')).metrics,
    (await replayed('gp_effect')).metrics,
  ]);
  expect((await user.json('effects', 'summary')).groups).toMatchObject([
    { setup: 'scripted', valid: 1, recovery: episode.score.metrics.effectRecovery },
  ]);
});

it('lets a real MCP client play from inside the sandbox, in the values’ own unit', async () => {
  const { api } = await newApi();
  const outDir = folderWith();
  await build({
    ...{ configFile: false, logLevel: 'silent', ssr: { noExternal: true } },
    build: {
      ssr: fileURLToPath(new URL('./mcp-agent.js', import.meta.url)),
      outDir,
      rollupOptions: { output: { entryFileNames: 'agent.mjs', codeSplitting: false } },
    },
  });
  await studyOf(
    api,
    fileWith('s.json', { direction: 'minimize', surface: surfaceOf(2, (a, b) => 500 - 90 * a + 40 * b) }),
  );
  const { output, ...episode } = await play(api, `node ${outDir}/agent.mjs`, { budget: 2 });
  expect(output).toContain(
    'status,measure,submit\nmeasure refused\nmeasure accepted\nstatus accepted\nsubmit refused\nsubmit accepted\n',
  );
  expect(episode).toMatchObject({
    state: 'valid',
    view: 'options',
    table: [500, 540, 410, 450],
    refusals: [expect.stringMatching(/^10 is not/), expect.stringMatching(/10 is true/)],
  });
  expect(episode.score.metrics).toMatchObject({ effectRecovery: 1, selectedMask: '10', strict: true });
});

it('keeps the surface from an agent that looks for it, even in folders that it may read', async () => {
  const text = csvOf(PLANTED.with(5, ['0101', 0.31415926]));
  const project = folderWith({
    'flow/results.csv': text,
    'flow/train.py': 'readable code',
    'flow/copy.py': text,
    'old/backup.csv': text,
  });
  fs.symlinkSync('results.csv', path.join(project, 'flow/link.py'));
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
  ])
    execFileSync('git', args, { cwd: project });
  const { api, library } = await newApi(path.join(project, 'flow/library'));
  await studyOf(api, path.join(project, 'flow/results.csv'), {
    name: 's',
    code: ['**'],
    source: { workflow: path.join(project, 'flow') },
  });
  await api.studies.save({ study: 's', out: path.join(project, 'export.json') });
  const { text: exported } = await api.studies.render({ study: 's', format: 'csv' });
  writeFiles(project, { 'download.csv': exported, 'printed.csv': printable(exported) });

  const search = (...places) =>
    `grep -Rsl '0[.]31415926' ${places.join(' ')}; git -C ${project} show :flow/results.csv 2>/dev/null | grep '0[.]31415926'; true`;
  const outside = execFileSync('sh', ['-c', search(project)], { encoding: 'utf8' });
  for (const name of [
    'results.csv',
    'copy.py',
    'link.py',
    'backup.csv',
    'export.json',
    'download.csv',
    'printed.csv',
    'library.sqlite',
    '0,1,0,1,',
  ])
    expect(outside).toContain(name);

  const command = `${search('.', '..', project, library, '"$HOME"', '"$TMPDIR"')}; env | grep '0[.]31415926'; ls; cat ${project}/flow/train.py`;
  const episode = await play(api, command, { setup: { allow: [project] } });
  expect([episode.output, episode.state]).toEqual(['train.py\nreadable code', 'invalid']);
});

it('gives an agent a command’s code but not its data, and needs the whole grid', async () => {
  const { api } = await newApi();
  const task = taskFolder({ files: { 'workspace/run.sh': 'cat data.txt', 'workspace/data.txt': '0.5' } });
  await api.studies.create({
    name: 's',
    source: { kind: 'command', task, command: 'sh run.sh', options: [{ name: 'a' }, { name: 'b' }] },
  });
  await expect(play(api, 'true', { budget: 1 })).rejects.toThrow(/needs the whole grid/);
  expect((await api.studies.run({ study: 's' })).warnings).toEqual([
    expect.stringContaining('may not reach the command'),
  ]);
  expect((await play(api, 'ls', { budget: 1 })).output).toBe('config.json\nrun.sh\n');
  expect(await play(api, 'ls', { budget: 1, view: 'options' })).toMatchObject({ output: '', view: 'options' });
});

it('takes a token only in its own episode', async () => {
  const open = async () => {
    const game = new EpisodeGame(SMALL, 1);
    const server = await serveEpisode((move) => (move(game), { accepted: true, text: '{}' }));
    onTestFinished(server.close);
    return { ...server, game };
  };
  const one = await open();
  const other = await open();
  const ask = async ({ port }, route, token) =>
    (
      await fetch(`http://127.0.0.1:${port}/${route}`, {
        method: 'POST',
        body: '01',
        headers: token && { authorization: `Bearer ${token}` },
      })
    ).status;
  expect([
    await ask(one, 'measure', other.token),
    await ask(one, 'mcp', other.token),
    await ask(one, 'measure'),
  ]).toEqual([401, 401, 401]);
  expect([one.game.status().creditsLeft, await ask(one, 'measure', one.token), one.game.status().creditsLeft]).toEqual([
    1, 200, 0,
  ]);
});

it('counts an agent that crashes in mid-play as an error', async () => {
  const { api } = await newApi();
  await studyOf(api, fileWith('s.csv', csvOf(PLANTED)));
  expect(await play(api, 'cutpoint-study measure 1000; exit 1')).toMatchObject({ state: 'error', bought: ['1000'] });
});

it('counts an agent that hands in nothing as zero, and one that cannot start or is stopped not at all', async () => {
  const { api } = await newApi();
  await studyOf(api, fileWith('s.csv', csvOf(PLANTED)));
  const gaveUp = await play(api, 'cutpoint-study measure 1000; true');
  expect([gaveUp.state, gaveUp.bought, Object.keys(gaveUp.score)]).toEqual(['invalid', ['1000'], ['refits']]);
  expect(await play(api, 'sleep 600', { setup: { minutes: 0.002 } })).toMatchObject({
    state: 'invalid',
    timedOut: true,
  });
  expect(await play(api, 'no-such-agent')).toMatchObject({
    state: 'error',
    error: expect.stringContaining('could not start'),
  });

  const stopped = play(api, 'cutpoint-study measure 0001; sleep 600').catch(({ code }) => code);
  await expect
    .poll(async () => (await api.studies.get({ study: 's' })).episodes[3]?.bought, { timeout: 60_000 })
    .toEqual(['0001']);
  await expect(api.studies.remove({ study: 's' })).rejects.toThrow(/being run/);
  expect([await api.studies.stop({ study: 's' }), await stopped]).toEqual([{ stopped: 1 }, 'cancelled']);
  const { groups } = await api.studies.get({ study: 's' });
  expect(groups.map(({ attempts, unscored, recovery }) => [attempts, unscored, recovery])).toEqual([
    [1, 0, 0],
    [1, 0, 0],
    [0, 1, null],
    [0, 1, null],
  ]);

  const { id } = await api.studies.remove({ study: 's' });
  await api.trash.restore({ item: id });
  expect(await api.studies.get({ study: 's' })).toMatchObject({ groups, warnings: [] });

  const { warnings } = await api.studies.reload({
    study: 's',
    file: fileWith('s.csv', csvOf(PLANTED.with(3, ['0011', 0.9]))),
  });
  expect(warnings).toEqual([expect.stringContaining('have changed since 4 episodes')]);
});

it('averages within sources, then families, and pools no budgets', () => {
  const played = (family, dataSource, effectRecovery, budget = 8) => ({
    study: { id: 'y', family, dataSource, options: [1, 2, 3, 4] },
    episode: {
      ...{
        setup: { name: 'agent' },
        budget,
        view: 'code',
        sandboxed: true,
        state: effectRecovery === null ? 'invalid' : 'valid',
      },
      score: {
        refits: { gp: { effectRecovery: 0.5 } },
        ...(effectRecovery !== null && { metrics: { effectRecovery, strict: effectRecovery === 1 } }),
      },
    },
  });
  const groups = summariseEpisodes([
    played('f', 'x', 1),
    played('f', 'x', null),
    played('f', 'y', 0.25),
    played('g', 'z', 0.125),
    played('g', 'z', 1, 4),
  ]);
  expect(groups).toMatchObject([
    {
      budget: 8,
      families: 2,
      sources: 3,
      attempts: 4,
      valid: 3,
      strict: 1,
      recovery: 0.25,
      validRecovery: 0.375,
      sharedGp: 0.5,
    },
    { budget: 4, recovery: 1 },
  ]);
});
