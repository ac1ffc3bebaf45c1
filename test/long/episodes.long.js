// The real agents, from npm, play an episode in the sandbox. Their only ways out are its port and a scripted model's.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { newApi } from '../api/support.js';
import { csvOf, fileWith, PLANTED, studyOf } from '../effects/support.js';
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

it.each(Object.keys(AGENTS))('%s buys through MCP, and submits with the small command', async (agent) => {
  const { key, route, model, measure } = AGENTS[agent];
  const { entry, shell } = LIVE_AGENTS[agent];
  // The cache lies in the package, which a sandbox hides.
  const modules = path.join(folderWith(), 'node_modules');
  fs.cpSync(installAgent(LIVE_AGENTS[agent]).slice(0, -entry.length), modules, {
    recursive: true,
    verbatimSymlinks: true,
  });
  vi.stubEnv('PATH', `${path.dirname(process.execPath)}:/usr/bin:/bin`);
  vi.stubEnv(key, 'a-key-for-the-scripted-model');

  const [{ api }, scripted] = [await newApi(), await startModel()];
  await studyOf(api, fileWith('s.csv', csvOf(PLANTED)));
  scripted.calls.push(
    { name: measure, input: { masks: ['1000', '0011'] } },
    ...shell('cutpoint-study submit ridge_pair'),
  );
  const setup = {
    name: agent,
    agent,
    model,
    command: `node ${modules}/${entry}`,
    baseUrl: (agent === 'codex' ? await withNamespace(scripted.url) : scripted.url) + route,
    variables: [key],
    minutes: 5,
  };
  const [{ id }] = await api.episodes.play({ study: 's', setups: [setup], budget: 2 });
  const { output, ...episode } = await api.episodes.get({ id });
  expect(episode, output).toMatchObject({ state: 'valid', bought: ['1000', '0011'], session: expect.any(String) });
});
