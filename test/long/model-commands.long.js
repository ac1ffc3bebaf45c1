// The real `claude` and `codex` from npm, each with a home of its own and no network but a scripted model.
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openModel } from '../../src-main/platform/llm/gateway';
import { shellQuote } from '../../src-main/platform/sandbox/process';
import { programOf, QUESTION } from '../models/programs.js';
import { installAgent, LIVE_AGENTS } from '../recorder/live/agents.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { fault, KEY, startModelServer } from '../support/model-server.js';

const LOOPBACK_ONLY =
  process.platform === 'darwin'
    ? [
        'sandbox-exec',
        '-p',
        '(version 1)(allow default)(deny network-outbound)(allow network-outbound (remote ip "localhost:*"))',
      ]
    : ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];

const hooksOf = (command) => {
  const hook = [{ hooks: [{ type: 'command', command }] }];
  return JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook, Stop: hook } });
};

/** `home` is a user's customisation, all of which would run `touch` on `mark`, or reach the model as "Private". */
const COMMANDS = {
  claude: {
    agent: LIVE_AGENTS['claude-code'],
    env: (url) => ({ ...LIVE_AGENTS['claude-code'].env(url), ANTHROPIC_API_KEY: KEY }),
    args: () => [],
    home: (mark) => ({
      '.claude/settings.json': hooksOf(`touch ${mark}`),
      '.claude/CLAUDE.md': 'Private rules.',
      '.claude.json': JSON.stringify({ mcpServers: { mine: { command: 'touch', args: [mark] } } }),
    }),
  },
  codex: {
    agent: LIVE_AGENTS.codex,
    env: () => ({ SCRIPTED_KEY: KEY }),
    args: (url) =>
      [
        'model_provider="loopback"',
        `model_providers.loopback={name="loopback",base_url="${url}/v1",env_key="SCRIPTED_KEY",request_max_retries=0,stream_max_retries=0}`,
        'analytics.enabled=false',
      ].flatMap((setting) => ['-c', setting]),
    home: (mark) => ({
      '.codex/hooks.json': hooksOf(`touch ${mark}`),
      '.codex/config.toml': `notify = ["touch", "${mark}"]\n[mcp_servers.mine]\ncommand = "touch"\nargs = ["${mark}"]\n`,
      '.codex/skills/mine/SKILL.md': '---\nname: mine\ndescription: Private skill.\n---\nPrivate steps.\n',
    }),
  },
};

async function setUp(provider, script) {
  const { agent, env, args, home: customisation } = COMMANDS[provider];
  const server = await startModelServer(script);
  const home = folderWith();
  const socket = path.join(folderWith(), 's');
  const mark = path.join(home, 'ran');
  const { port } = new URL(server.url);
  const bridge = net.createServer((client) => {
    const model = net.connect(port, '127.0.0.1').on('error', () => client.destroy());
    client
      .on('error', () => model.destroy())
      .pipe(model)
      .pipe(client);
  });
  await new Promise((resolve) => bridge.listen(socket, resolve));
  onTestFinished(() => void [bridge.close(), server.close()]);
  writeFiles(home, { ...customisation(mark), 'notes.txt': 'Private notes.' });

  for (const [name, value] of Object.entries(env(server.url))) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const variables = Object.entries({ HOME: home, PATH: '/usr/bin:/bin' }).map((pair) => pair.join('='));
  const confined = [
    process.execPath,
    path.join(import.meta.dirname, '../models/confined.js'),
    socket,
    port,
    installAgent(agent),
  ];
  const words = (list) => list.map(shellQuote).join(' ');
  const line = `${words([...LOOPBACK_ONLY, 'env', ...variables, ...confined])} "$@" ${words(args(server.url))}`;
  const model = openModel({ name: 'mine', provider, program: programOf(`ls -A >"${home}/cwd"\nexec ${line}`) });
  return { server, home, mark, model };
}

describe.each(Object.keys(COMMANDS))('%s', (provider) => {
  test('answers from an empty folder, with no tool, hook, private file or saved session', async () => {
    const { server, home, mark, model } = await setUp(provider, () => fault.counting(321, { ready: true }));
    const input = `/mine $mine @${home}/notes.txt Is the zebra ready?`;
    expect(await model.ask({ ...QUESTION, input })).toEqual({ ready: true });
    expect(model.usage()).toMatchObject({ calls: 1, inputTokens: 321 });

    expect(server.heard).toHaveLength(1);
    const [heard] = server.heard;
    expect([heard.system, heard.input]).toEqual([
      expect.stringContaining('a test of the connection'),
      expect.stringContaining(input),
    ]);
    expect(
      [heard.body, ...(heard.body.input ?? [])].flatMap(({ tools = [] }) => tools.map((tool) => tool.name)),
    ).toEqual([]);
    expect(heard.raw).not.toContain('Private');
    const left = readFiles(home, 'latin1');
    expect([left.cwd, fs.existsSync(mark)]).toEqual(['', false]);
    expect(Object.keys(left).filter((name) => left[name].includes('zebra'))).toEqual([]);
    expect(fs.readdirSync(os.tmpdir()).filter((name) => name.startsWith('cutpoint-model-'))).toEqual([]);
  });

  test.each([
    ['key', fault.wrongKey],
    // Codex drops a refusal, and reports an empty answer.
    [provider === 'codex' ? 'invalid' : 'refusal', fault.refusal],
    ['cut-off', fault.cutOff],
    ['too-long', fault.tooLong],
  ])('fails as %s', async (reason, reply) => {
    const { model } = await setUp(provider, () => reply());
    const failure = await model.ask(QUESTION).then(expect.unreachable, (error) => error);
    expect([failure.reason, failure.message]).toEqual([reason, expect.not.stringContaining(KEY)]);
  });
});
