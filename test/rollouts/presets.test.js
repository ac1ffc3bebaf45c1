// The conditions that every preset is held to. test/long/agents.long.js tries them on the real programs.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { prepareLaunch } from '../../src-main/features/agents/launch';
import { Setup } from '../../src-main/features/agents/shared/setup';
import { newApi } from '../support/api.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { runCommand, taskFolder } from './support.js';

afterEach(() => vi.unstubAllEnvs());

const launch = (agent, more) => prepareLaunch(Setup.parse({ name: 'mine', agent, command: 'true', ...more }));
const BY_PROVIDER = [
  ['anthropic/some', 'api.anthropic.com', 'ANTHROPIC_API_KEY'],
  ['openai-codex/some', 'chatgpt.com'],
  ['github-copilot/some', '*.githubcopilot.com', 'COPILOT_GITHUB_TOKEN'],
  ['opencode/some', 'opencode.ai', 'OPENCODE_API_KEY'],
  ['xai/some', 'api.x.ai', 'XAI_API_KEY'],
];

test.each([
  ['claude-code', 'some', 'api.anthropic.com', 'ANTHROPIC_API_KEY'],
  ['codex', 'some', 'api.openai.com', 'OPENAI_API_KEY'],
  ['copilot-cli', 'some', '*.githubcopilot.com', 'COPILOT_GITHUB_TOKEN'],
  ['gemini-cli', 'some', 'generativelanguage.googleapis.com', 'GEMINI_API_KEY'],
  ...['opencode', 'pi'].flatMap((agent) => BY_PROVIDER.map((row) => [agent, ...row])),
])("%s with %s reaches %s, and the user's key goes nowhere else", async (agent, model, host, key) => {
  for (const name of ['GH_TOKEN', key ?? 'OTHER_KEY']) vi.stubEnv(name, 'a-made-up-key');
  const own = await launch(agent, { model, hosts: agent === 'copilot-cli' ? ['api.github.com'] : [] });
  expect(own.network.hosts).toContain(host);
  expect(own.variables).toEqual(key ? [key] : []);
  const elsewhere = await launch(agent, { model, baseUrl: 'https://models.example.com/v1' });
  expect([elsewhere.network.hosts, elsewhere.variables]).toEqual([['models.example.com:443'], []]);
});

test.each(['opencode', 'pi'])('%s with a provider that has no known host is refused', async (agent) => {
  await expect(launch(agent, { model: 'other/some' })).rejects.toThrow('knows no host for other/some');
  expect((await launch(agent, { model: 'other/some', ports: [8123] })).network.ports).toEqual([8123]);
});

test("Copilot CLI gets GitHub's API only when the user says so", async () => {
  await expect(launch('copilot-cli')).rejects.toThrow('--host api.github.com');
  expect((await launch('copilot-cli', { web: true })).network.hosts).toContain('api.github.com');
  await expect(launch('copilot-cli', { baseUrl: 'https://models.example.com' })).rejects.toThrow('--model');
});

test("Gemini's login comes with its cloud project", async () => {
  vi.stubEnv('HOME', folderWith({ '.gemini/oauth_creds.json': '{"access_token":"made-up"}' }));
  vi.stubEnv('GOOGLE_CLOUD_PROJECT', 'my-project');
  expect((await launch('gemini-cli')).variables).toEqual(['GOOGLE_CLOUD_PROJECT']);
  expect((await launch('gemini-cli', { baseUrl: 'https://models.example.com' })).variables).toEqual([]);
});

test("OpenCode's Copilot token, which it calls a refresh token, stays in the copy", async () => {
  const copilot = { type: 'oauth', refresh: 'same', access: 'same', expires: 0 };
  const file = '.local/share/opencode/auth.json';
  const login = { 'github-copilot': copilot, openai: { refresh: 'renews', access: 'other' } };
  vi.stubEnv('HOME', folderWith({ [file]: JSON.stringify(login) }));
  const { files } = await launch('opencode', { model: 'github-copilot/some' });
  expect(JSON.parse(files[file])).toEqual({ 'github-copilot': copilot, openai: { refresh: '', access: 'other' } });
});

test("removing a login's copy follows no link that the agent left", async () => {
  const { api } = await newApi();
  const login = { '.codex/auth.json': '{"tokens":{"access_token":"made-up"}}' };
  writeFiles(os.homedir(), login);
  const own = path.join(os.homedir(), '.codex');
  onTestFinished(() => fs.rmSync(own, { recursive: true }));
  const command = `rm -r ~/.codex && ln -s ${own} ~/.codex && echo linked; true`;
  const [{ output }] = await runCommand(api, taskFolder(), command, { setup: { agent: 'codex' } });
  expect([output, readFiles(own)]).toEqual(['linked\n', { 'auth.json': login['.codex/auth.json'] }]);
});
