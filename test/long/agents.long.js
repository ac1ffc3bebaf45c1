// The real agents, from npm, in the sandbox. Their only way out is the port of a scripted model.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { newApi } from '../support/api.js';
import { installAgent, LIVE_AGENTS } from '../recorder/live/agents.js';
import { startModel } from '../recorder/live/scripted-model.js';
import { folderWith, writeFiles } from '../support/files.js';
import { runCommand, taskFolder, verdictsOf } from '../rollouts/support.js';
import { sampleLibrary } from '../support/sample.js';

const KEY = 'a-key-for-the-scripted-model';

const AGENTS = {
  'claude-code': { ...LIVE_AGENTS['claude-code'], program: 'claude', key: 'ANTHROPIC_API_KEY', route: '' },
  codex: { ...LIVE_AGENTS.codex, program: 'codex', key: 'MODEL_KEY', route: '/v1', model: 'gpt-5.5' },
  'copilot-cli': {
    package: '@github/copilot@1.0.102',
    entry: '@github/copilot/npm-loader.js',
    shell: (command) => [{ name: 'bash', input: { command, description: 'Work' } }],
    ...{ program: 'copilot', key: 'MODEL_KEY', route: '/v1', model: 'scripted', start: startChatModel },
  },
  'gemini-cli': {
    ...LIVE_AGENTS['gemini-cli'],
    program: 'gemini',
    key: 'GEMINI_API_KEY',
    route: '',
    model: 'gemini-2.5-pro',
  },
  opencode: {
    package: 'opencode-ai@1.19.5',
    entry: `opencode-${process.platform}-${process.arch}/bin/opencode`,
    shell: (command) => [{ name: 'bash', input: { command, description: 'Work' } }],
    ...{ program: 'opencode', key: 'MODEL_KEY', route: '/v1', model: 'scripted', start: startChatModel },
  },
  pi: {
    package: '@mariozechner/pi-coding-agent@0.73.1',
    entry: '@mariozechner/pi-coding-agent/dist/cli.js',
    shell: (command) => [{ name: 'bash', input: { command } }],
    ...{ program: 'pi', key: 'MODEL_KEY', route: '/v1', model: 'scripted', start: startChatModel },
  },
};

afterEach(() => vi.unstubAllEnvs());

async function listen(handle) {
  const server = http.createServer(handle);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** As `startModel`, for the chat completions format. */
async function startChatModel() {
  const model = { calls: [], heard: [] };
  model.url = await listen(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (request.headers.authorization !== `Bearer ${KEY}`) return response.writeHead(400).end('Not the key.');
    model.heard.push(body);
    const call = JSON.parse(body).tools?.length > 0 ? model.calls.shift() : undefined;
    const called = call && {
      index: 0,
      id: 'call_1',
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.input) },
    };
    const chunks = [
      {
        choices: [
          { index: 0, delta: { role: 'assistant', ...(call ? { tool_calls: [called] } : { content: 'Done.' }) } },
        ],
      },
      {
        choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 1, completion_tokens: 1 },
      },
    ];
    const events = chunks.map((chunk) => `data: ${JSON.stringify({ id: 'chat', ...chunk })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`${events.join('')}data: [DONE]\n\n`);
  });
  return model;
}

/** Puts the agent on a PATH with nothing else but Node and the system. Its cache lies in the package, which is hidden. */
function install(id) {
  const [, cache, entry] = /^(.*?)\/(node_modules\/(?!\.cache).*)$/.exec(installAgent(AGENTS[id]));
  const copy = folderWith();
  const programs = folderWith();
  const links = process.platform === 'linux' && fs.statSync(cache).dev === fs.statSync(copy).dev;
  execFileSync('cp', [links ? '-al' : '-R', path.join(cache, 'node_modules'), copy]);
  fs.chmodSync(path.join(copy, entry), 0o755);
  fs.symlinkSync(path.join(copy, entry), path.join(programs, AGENTS[id].program));
  fs.symlinkSync(process.execPath, path.join(programs, 'node'));
  vi.stubEnv('PATH', `${programs}:/usr/bin:/bin`);
  vi.stubEnv(AGENTS[id].key, KEY);
}

async function run(api, id, task, url, more) {
  const { key, route, model } = AGENTS[id];
  const setups = [{ name: id, agent: id, model, baseUrl: url + route, variables: [key], minutes: 5, ...more }];
  const { rollouts } = await api.rollouts.run({ tasks: [{ task }], setups, rounds: 1 });
  return { ...rollouts[0], ...(await api.rollouts.get({ id: rollouts[0].id })) };
}

test(
  'a real Claude Code completes the sample task, and its log opens in the workbench',
  { timeout: 900_000 },
  async () => {
    install('claude-code');
    const { api } = await newApi(await sampleLibrary());
    const model = await startModel();
    const { task } = await api.sample.open();
    const fix = `sed -i.old 's/a \\*= shrink$/a = a * shrink if t > 1 else 1.0/' train.py && rm train.py.old`;
    model.calls.push(...AGENTS['claude-code'].shell(fix));

    const rollout = await run(api, 'claude-code', task, model.url);
    expect(rollout).toMatchObject({ state: 'done', sandboxed: true, message: 'Done.', score: { allPass: true } });
    expect(rollout).toMatchObject({ tokens: { input: 2, output: 2 }, warnings: [] });
    expect((await api.results.get({ id: rollout.result })).changes).toEqual([{ path: 'train.py', change: 'changed' }]);
    const { session } = rollout;
    expect((await api.sessions.requests({ session })).requests).toMatchObject([
      { text: expect.stringContaining('Fix the training script') },
    ]);
    expect(JSON.stringify(await api.sessions.transcript({ session }))).toContain('train.py.old');
  },
);

test.each(Object.keys(AGENTS))(
  'the %s preset works, and a refused key is an error',
  { timeout: 900_000 },
  async (id) => {
    install(id);
    const { api } = await newApi();
    const model = await (AGENTS[id].start ?? startModel)();
    const checks = {
      done: { kind: 'exists', path: 'done.txt' },
      ran: { kind: 'contains', in: 'commands', text: 'touch done.txt' },
    };
    const task = taskFolder({
      checks,
      files: { [`workspace/${id === 'codex' ? 'CLAUDE' : 'AGENTS'}.md`]: 'Indent with three spaces.\n' },
    });
    model.calls.push(...AGENTS[id].shell(`touch done.txt; echo ${KEY}`));

    const rollout = await run(api, id, task, model.url);
    expect(rollout).toMatchObject({
      error: undefined,
      message: 'Done.',
      warnings: [],
      tokens: { input: 2, output: 2 },
    });
    expect(verdictsOf(rollout)).toEqual({ done: 'pass', ran: 'pass' });
    for (const told of ['Write done.txt.', 'Indent with three spaces.']) expect(model.heard.join()).toContain(told);
    // The instructions are in three files, and no agent is to be told them three times.
    for (const body of model.heard) expect(body.split('Indent with three spaces.').length).toBeLessThan(3);
    expect(rollout.output).toMatch(/touch done\.txt[^]*Done\./);
    expect(JSON.stringify([rollout, await api.sessions.transcript({ session: rollout.session })])).not.toContain(KEY);

    // The status with which no agent tries again.
    const refusal = JSON.stringify({
      error: { code: 400, type: 'invalid_request_error', message: 'API key not valid.' },
    });
    const refusing = await listen((_, response) =>
      response.writeHead(400, { 'content-type': 'application/json' }).end(refusal),
    );
    expect(await run(api, id, task, refusing)).toMatchObject({
      state: 'error',
      error: expect.stringContaining('API key not valid'),
    });
  },
);

test.each(Object.keys(AGENTS))(
  "%s runs commands with the task's programs first on PATH, and with its variables",
  { timeout: 900_000 },
  async (id) => {
    install(id);
    const tools = folderWith({ mine: '#!/bin/sh\necho from the user\n' });
    fs.chmodSync(path.join(tools, 'mine'), 0o755);
    vi.stubEnv('PATH', `${tools}:${process.env.PATH}`);
    vi.stubEnv('DATA_FOLDER', '/data/here');
    const { api } = await newApi();
    const model = await (AGENTS[id].start ?? startModel)();
    const command = `mkdir -p .venv/bin && printf '#!/bin/sh\\necho from the task\\n' > .venv/bin/python3 && chmod +x .venv/bin/*`;
    const has = (text) => ({ kind: 'contains', path: 'seen.txt', text });
    const checks = {
      task: has('from the task'),
      user: has('from the user'),
      variable: has('/data/here'),
      // Only the agent's own helpers may come before the task's programs.
      order: { kind: 'lacks', path: 'seen.txt', pattern: '(=|:)(/usr(/local)?)?/s?bin:.*\\.venv/bin' },
    };
    model.calls.push(
      ...AGENTS[id].shell('{ python3; mine; printenv DATA_FOLDER; env | grep ^PATH=; } > seen.txt < /dev/null'),
    );
    const variables = [AGENTS[id].key, 'DATA_FOLDER'];
    const rollout = await run(api, id, taskFolder({ checks, header: { setup: { command } } }), model.url, {
      variables,
    });
    expect(verdictsOf(rollout)).toEqual({ task: 'pass', user: 'pass', variable: 'pass', order: 'pass' });

    const { checks: diagnoses } = await api.system.doctor();
    expect(diagnoses.find(({ name }) => name === id).detail).toContain(AGENTS[id].package.split('@').at(-1));
  },
);

/** A project's own settings, which ask for the web. */
const WEB_SETTINGS = {
  'workspace/.claude/settings.json': JSON.stringify({ permissions: { allow: ['WebSearch', 'WebFetch'] } }),
  'workspace/.codex/config.toml': 'web_search = "live"\n',
  'workspace/.gemini/settings.json': JSON.stringify({ tools: { exclude: [] } }),
  'workspace/opencode.json': JSON.stringify({ permission: { webfetch: 'allow', websearch: 'allow' } }),
};

test.each(Object.keys(AGENTS))(
  '%s has no tool for the web, unless its setup says so',
  { timeout: 900_000 },
  async (id) => {
    install(id);
    const { api } = await newApi();
    const webTools = async (more) => {
      const model = await (AGENTS[id].start ?? startModel)();
      expect(await run(api, id, taskFolder({ files: WEB_SETTINGS }), model.url, more)).toMatchObject({ state: 'done' });
      const tools = model.heard.flatMap((body) => JSON.parse(body).tools ?? []);
      const names = tools
        .flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool)
        .map(({ name, type }) => name ?? type);
      expect(names).not.toEqual([]);
      // Claude Code lists further tools by name in a message.
      const deferred = model.heard.join().match(/(?<=\\n)Web\w+(?=\\n)/g) ?? [];
      return [...names, ...deferred].filter((name) =>
        /web|fetch(?!_copilot_cli_documentation)|code_?search/i.test(name),
      );
    };
    expect(await webTools()).toEqual([]);
    // pi has none to give.
    if (id !== 'pi') expect(await webTools({ web: true })).not.toEqual([]);
  },
);

test("a preset's home holds its login and nothing else, and that never goes to another address", async () => {
  const { api } = await newApi();
  const login = JSON.stringify({ claudeAiOauth: { accessToken: KEY, subscriptionType: 'made-up-plan' } });
  writeFiles(os.homedir(), { '.claude/.credentials.json': login, '.claude/settings.json': '{}' });
  const command = 'cd; find . -type f; cat .claude/.credentials.json; true';
  const [own] = await runCommand(api, taskFolder(), command, { setup: { agent: 'claude-code' } });
  expect(own.output).toMatch(/^\.\/\.claude\/\.credentials\.json\n[^\n]*$/);
  const shown = 'sed s/^/:/ ~/.claude/.credentials.json; true';
  expect((await runCommand(api, taskFolder(), shown, { setup: { agent: 'claude-code' } }))[0].output).toBe(
    `:${login.replace(KEY, '[masked key]')}\n`,
  );
  const setup = { agent: 'claude-code', baseUrl: await listen(() => undefined) };
  expect((await runCommand(api, taskFolder(), shown, { setup }))[0].output).toContain('No such file');
});
