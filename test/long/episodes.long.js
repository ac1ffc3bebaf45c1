// The real agents, from npm, play an episode in the sandbox. Their only ways out are its port and a scripted model's.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { newApi } from '../support/api.js';
import { csvOf, fileWith, PLANTED, studyOf } from '../studies/support.js';
import { installAgent, LIVE_AGENTS } from '../recorder/live/agents.js';
import { startModel } from '../recorder/live/scripted-model.js';
import { serve } from '../rollouts/support.js';
import { folderWith } from '../support/files.js';

const AGENTS = {
  'claude-code': { key: 'ANTHROPIC_API_KEY', route: '', measure: 'mcp__study__measure' },
  codex: { key: 'MODEL_KEY', route: '/v1', model: 'gpt-5.5', measure: 'measure' },
  'gemini-cli': { key: 'GEMINI_API_KEY', route: '', model: 'gemini-2.5-pro', measure: 'mcp_study_measure' },
};

/** Codex wants a tool's server in a field of its own, which the scripted model does not write. */
async function withNamespace(url) {
  const port = await serve(async (request) => {
    const answer = await fetch(url + request.url, { method: 'POST', body: Buffer.concat(await request.toArray()) });
    return (await answer.text()).replace('"name":"measure"', '$&,"namespace":"mcp__study"');
  });
  return `http://127.0.0.1:${port}`;
}

afterEach(() => vi.unstubAllEnvs());

/** The cache lies in the package, which a sandbox hides, so the agent plays from a copy. */
async function play(agent, source, setup) {
  const modules = path.join(folderWith(), 'node_modules');
  fs.cpSync(installAgent(source).slice(0, -source.entry.length), modules, { recursive: true, verbatimSymlinks: true });
  const program = path.join(modules, source.entry);
  fs.chmodSync(program, 0o755);
  vi.stubEnv('PATH', `${path.dirname(process.execPath)}:/usr/bin:/bin`);
  vi.stubEnv(setup.variables[0], 'a-key-for-the-scripted-model');
  const { api } = await newApi();
  await studyOf(api, fileWith('s.csv', csvOf(PLANTED)));
  const setups = [{ name: agent, agent, command: program, minutes: 5, ...setup }];
  const [{ id }] = await api.episodes.play({ study: 's', setups, budget: 2 });
  return api.episodes.get({ id });
}

it.each(Object.keys(AGENTS))('%s buys through MCP, and submits with the small command', async (agent) => {
  const { key, route, model, measure } = AGENTS[agent];
  const source = LIVE_AGENTS[agent];
  const scripted = await startModel();
  scripted.calls.push(
    { name: measure, input: { masks: ['1000', '0011'] } },
    ...source.shell('cutpoint-study submit ridge_pair'),
  );
  const url = agent === 'codex' ? await withNamespace(scripted.url) : scripted.url;
  const { output, ...episode } = await play(agent, source, { model, baseUrl: url + route, variables: [key] });
  expect(episode, output).toMatchObject({ state: 'valid', bought: ['1000', '0011'], session: expect.any(String) });
});

it.each([
  ['opencode', { package: 'opencode-ai@1.19.5', entry: `opencode-${process.platform}-${process.arch}/bin/opencode` }],
  ['copilot-cli', { package: '@github/copilot@1.0.102', entry: '@github/copilot/npm-loader.js' }],
])('%s offers its model the episode’s tools', async (agent, source) => {
  const offered = new Set();
  const port = await serve(async (request) => {
    const { tools = [] } = JSON.parse(Buffer.concat(await request.toArray()));
    for (const tool of tools) offered.add(tool.function.name.replace('-', '_'));
    return `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: 'No.' }, finish_reason: 'stop' }] })}\n\ndata: [DONE]\n\n`;
  });
  const { state, output } = await play(agent, source, {
    model: 'scripted',
    baseUrl: `http://127.0.0.1:${port}/v1`,
    variables: ['MODEL_KEY'],
  });
  expect([state, [...offered].filter((name) => name.startsWith('study')).sort()], output).toEqual([
    'invalid',
    ['study_measure', 'study_status', 'study_submit'],
  ]);
});

it('pi, which has no MCP, plays with the small command', async () => {
  const commands = ['cutpoint-study measure 1000 0011', 'cutpoint-study submit ridge_pair'];
  const port = await serve(() => {
    const command = commands.shift();
    const called = { name: 'bash', arguments: JSON.stringify({ command }) };
    const delta = command
      ? { tool_calls: [{ index: 0, id: `call_${commands.length}`, type: 'function', function: called }] }
      : { content: 'Done.' };
    const choices = [{ index: 0, delta, finish_reason: command ? 'tool_calls' : 'stop' }];
    return `data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`;
  });
  const source = {
    package: '@mariozechner/pi-coding-agent@0.73.1',
    entry: '@mariozechner/pi-coding-agent/dist/cli.js',
  };
  const setup = { model: 'scripted', baseUrl: `http://127.0.0.1:${port}/v1`, variables: ['MODEL_KEY'] };
  const { output, ...episode } = await play('pi', source, setup);
  expect(episode, output).toMatchObject({ state: 'valid', bought: ['1000', '0011'], session: expect.any(String) });
});
