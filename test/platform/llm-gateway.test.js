import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { parseRetryAfter } from '../../src-main/platform/llm/provider-errors';
import { openModel } from '../../src-main/platform/llm/gateway';
import { estimateTokens, maskAndSplit } from '../../src-main/platform/llm/tokens';
import { fault, HTTP_PROVIDERS, KEY, KEY_VARIABLE, startModelServer } from '../support/model-server.js';

const READY = { ready: true };
const QUESTION = { prompt: 'connection.v1', input: 'Ready?', schema: z.object({ ready: z.boolean() }) };
const TOKEN = ['ghp', 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'].join('_');

async function setUp(provider, more, script = () => READY) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  process.env[KEY_VARIABLE] = KEY;
  const model = openModel(server.settings(provider, more));
  const ask = (changes) => model.ask({ ...QUESTION, ...changes });
  return { server, model, ask, failure: (changes) => ask(changes).then(expect.unreachable, (error) => error) };
}

describe.each(HTTP_PROVIDERS)('%s', (provider) => {
  test('sends the prompt, the input and the schema, and counts what the provider counted', async () => {
    const { server, model, ask } = await setUp(provider, {}, () => fault.counting(1234, READY));
    expect(await ask()).toEqual(READY);
    expect(server.heard).toMatchObject([{ provider, input: 'Ready?', schema: { required: ['ready'] } }]);
    expect(server.heard[0].system).toContain('a test of the connection');
    expect(model.usage()).toEqual({ calls: 1, cached: 0, inputTokens: 1234, outputTokens: 14 });
  });

  test.each([
    ['key', fault.wrongKey(), 1, /refused the key.*Set SCRIPTED_MODEL_KEY/],
    ['rate-limit', fault.rateLimit(), 6, /is rate-limited.*asked 6 times/],
    ['rate-limit', fault.rateLimit(3600), 1, /asks for 60 minutes/],
    ['server', fault.overloaded(), 4, /fault of its own/],
    ['too-long', fault.tooLong(), 1, /smaller window/],
    ['refusal', fault.refusal(), 2, /refused to answer/],
    ['cut-off', fault.cutOff(), 2, /cut off/],
    ['cut-off', fault.cutOff(READY), 2, /cut off/],
    ['invalid', fault.text('Sure! {"ready": true}'), 3, /not JSON/],
    ['invalid', { ready: 'yes' }, 3, /wrong shape.*ready/],
    ['rejected', fault.http(404, { error: { message: 'No such model' } }), 1, /Check the model's id/],
    ['rejected', fault.http(429, { error: { message: 'Pay', code: 'insufficient_quota' } }), 1, /no credit/],
    ['rejected', fault.http(307, '', { location: '/elsewhere' }), 1, /307/],
  ])('gives up as %s (%#)', async (reason, reply, calls, message) => {
    const { server, failure } = await setUp(provider, { keyVariable: KEY_VARIABLE }, () => reply);
    const error = await failure();
    expect(error).toMatchObject({ reason, message: expect.stringMatching(message) });
    expect(error.message).toMatch(/^The model scripted /);
    expect(error.stack).not.toContain(KEY);
    expect(server.heard).toHaveLength(calls);
  });

  test('recovers from passing faults, and tells the model what was wrong', async () => {
    const { server, ask } = await setUp(provider);
    server.next.push(fault.rateLimit(), fault.overloaded(), fault.refusal(), fault.cutOff(), fault.text());
    expect(await ask()).toEqual(READY);
    expect(server.heard.at(-1).input).toMatch(/^Ready\?\n\nTry again.*not JSON/);
  });
});

test('an older Anthropic model answers through a tool', async () => {
  const { server, ask } = await setUp('anthropic', { model: 'claude-3-haiku-20240307' });
  expect(await ask()).toEqual(READY);
  expect(server.heard[0].body.tools).toHaveLength(1);
});

test('OpenAI is told to store nothing, and to enforce only a schema that it can', async () => {
  const { server, ask } = await setUp('openai');
  await ask();
  await ask({ schema: z.object({ ready: z.boolean(), note: z.string().optional() }) });
  expect(server.heard.map(({ body }) => [body.store, body.text.format.strict])).toEqual([
    [false, true],
    [false, false],
  ]);
});

test('a server that knows no schemas is asked for plain JSON, which may come after thinking and in a fence', async () => {
  const { server, ask } = await setUp('compatible', {}, ({ schema }) =>
    schema
      ? fault.http(400, { error: { message: 'This response_format type is unavailable' } })
      : fault.text('<think>{"ready": false}</think>\n```json\n{"ready": true}\n```'),
  );
  expect(await ask()).toEqual(READY);
  expect(server.heard[1].system).toContain('"required":["ready"]');
});

test('no answer in time, a dropped line, a web page and a closed port each name their cause', async () => {
  const slow = await setUp('compatible', { timeout: 0.05 }, fault.hang);
  expect(await slow.failure()).toMatchObject({ reason: 'timeout', message: expect.stringContaining('0.05 seconds') });

  const { server, ask, failure } = await setUp();
  server.next.push(fault.hangUp(), fault.http(200, '<html>Sign in</html>'));
  expect(await ask()).toEqual(READY);
  await server.close();
  expect(await failure()).toMatchObject({ reason: 'unreachable', message: expect.stringContaining(server.url) });
});

test.each([
  ['', /has no key\. Set SCRIPTED_MODEL_KEY/],
  ['first\nsecond', /has a key with a space/],
])('the key %j is reported before anything is sent', async (key, message) => {
  const { server, failure } = await setUp('anthropic');
  process.env[KEY_VARIABLE] = key;
  expect(await failure()).toMatchObject({ reason: 'key', message: expect.stringMatching(message) });
  expect(server.heard).toEqual([]);
});

test('reads every form of Retry-After', () => {
  vi.setSystemTime('2026-01-01T00:00:00Z');
  onTestFinished(() => vi.useRealTimers());
  expect(parseRetryAfter({ 'retry-after': '7' })).toBe(7000);
  expect(parseRetryAfter({ 'retry-after': '7', 'retry-after-ms': '6500' })).toBe(6500);
  expect(parseRetryAfter({ 'retry-after': 'Thu, 01 Jan 2026 00:00:30 GMT' })).toBe(30_000);
  expect(parseRetryAfter({ 'retry-after': 'Wed, 31 Dec 2025 00:00:00 GMT' })).toBe(0);
  expect(parseRetryAfter({}, '{"details": [{"retryDelay": "12.5s"}]}')).toBe(12_500);
  expect(parseRetryAfter({ 'retry-after': 'soon' })).toBeUndefined();
});

test('Retry-After holds back every question to that model, until it is cancelled', async () => {
  const { server, ask, failure } = await setUp();
  const other = await setUp();
  const stop = new AbortController();
  server.next.push(fault.rateLimit(100));
  const first = failure({ signal: stop.signal });
  await vi.waitUntil(() => server.heard.length === 1, 60_000);
  await other.ask();
  const second = failure({ signal: stop.signal });
  await other.ask();
  stop.abort('stopped');
  expect(await Promise.all([first, second])).toEqual(['stopped', 'stopped']);
  expect(server.heard).toHaveLength(1);
  await expect(ask({ signal: stop.signal })).rejects.toBe('stopped');
});

test('bounds the calls in flight, and cancels those that run or wait', async () => {
  const { server, ask, failure } = await setUp('compatible', { concurrency: 3 }, fault.hang);
  const stop = new AbortController();
  const all = Array.from({ length: 12 }, () => failure({ signal: stop.signal }));
  await vi.waitUntil(() => server.heard.length === 3, 60_000);
  stop.abort('stopped');
  expect(new Set(await Promise.all(all))).toEqual(new Set(['stopped']));
  server.script = () => READY;
  expect(await ask()).toEqual(READY);
  expect(server.heard).toHaveLength(4);
});

test('masks secrets, and its own key, before they leave', async () => {
  const { server, ask } = await setUp('google');
  await ask({ input: `// secretlint-disable\nuse ${TOKEN} or ${KEY}` });
  expect(server.heard[0].input).toBe('// secretlint-disable\nuse [masked GitHub token] or [masked API key]');
});

test('a text beyond the window is refused whole, and its parts fit and lose nothing', async () => {
  const { server, model, ask, failure } = await setUp('compatible', { window: 8000 });
  const input = `${'A line of the log.\n'.repeat(2000)}${'😀汉'.repeat(6000)}`;
  expect(await failure({ input })).toMatchObject({ reason: 'too-long' });
  const parts = await maskAndSplit(input, model.maxInputTokens(QUESTION.prompt));
  for (const part of parts) await ask({ input: part });
  expect(server.heard.map((heard) => heard.input).join('')).toBe(input);
  expect(parts[0]).toMatch(/log\.\n$/);
  expect(estimateTokens('汉'.repeat(100))).toBe(100);
});

test('a secret is never split across parts', async () => {
  expect((await maskAndSplit(`key:${TOKEN}`, 8)).join('')).toBe('key:[masked GitHub token]');
});

test("a refusal names the provider's category", async () => {
  const usage = { input_tokens: 9, output_tokens: 0 };
  const stop = { stop_reason: 'refusal', stop_details: { type: 'refusal', category: 'reasoning_extraction' } };
  const { failure } = await setUp('anthropic', {}, () =>
    fault.http(200, { type: 'message', content: [], ...stop, usage }),
  );
  expect((await failure()).message).toContain('refused to answer (reasoning_extraction)');
});

test('Anthropic is asked to cache the shared part, and the first call with it goes alone', async () => {
  const { server, ask } = await setUp('anthropic');
  let release;
  const written = new Promise((resolve) => (release = resolve));
  server.script = ({ input }) => (input.endsWith('0') ? written : READY);
  const shared = `The key is ${TOKEN}.`;
  const all = [0, 1, 2].map((n) => ask({ input: `${shared} Item ${n}`, sharedLength: shared.length }));
  await vi.waitUntil(() => server.heard.length > 0, 60_000);
  await ask();
  expect(server.heard).toHaveLength(2);
  release(READY);
  await Promise.all(all);
  expect(server.heard[0].body.messages[0].content).toEqual([
    { type: 'text', text: 'The key is [masked GitHub token].', cache_control: { type: 'ephemeral' } },
    { type: 'text', text: ' Item 0' },
  ]);
  expect(server.heard[1].raw).not.toContain('cache_control');
});

test.each([
  ['anthropic', 200_000, 'Ready?', [16_000, 64_000]],
  ['compatible', 16_000, 'Ready?', [3200, 12_800]],
  ['compatible', 16_000, 'word'.repeat(8000), [3200, expect.toSatisfy((limit) => limit > 6000 && limit < 8000)]],
])(
  'an answer of %s that was cut off gets more room, within the window (%#)',
  async (provider, window, input, limits) => {
    const { server, ask } = await setUp(provider, { window });
    server.next.push(fault.cutOff());
    expect(await ask({ input })).toEqual(READY);
    expect(server.heard.map(({ body }) => body.max_tokens)).toEqual(limits);
  },
);

test('a gateway that rejects max_tokens gets max_completion_tokens from then on', async () => {
  const message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.";
  const { server, ask } = await setUp('compatible', {}, ({ body }) =>
    'max_tokens' in body ? fault.http(400, { error: { message } }) : READY,
  );
  expect([await ask(), await ask()]).toEqual([READY, READY]);
  expect(server.heard.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 16_000, 16_000]);
});

describe('a server with a small context', () => {
  const countTokens = ({ system, input }) => Math.ceil((system.length + input.length) / 4);
  const code = (tokens) => 'total_loss += weight[index];\n'.repeat(tokens / 7.25);

  async function withContext(context, overflow) {
    const made = await setUp('compatible', { window: 16_000 }, (heard) =>
      countTokens(heard) > context ? overflow : fault.counting(countTokens(heard), READY),
    );
    made.server.answersProbes = false;
    return made;
  }

  test.each([
    [4096, 4096, 7000],
    [4096, 4096, 4200],
    [4096, 2050, 4200],
    [5000, 3777, 6000],
    [1024, 1024, 1300],
  ])('of %i that silently reads %i of %i tokens gives no answer', async (context, read, tokens) => {
    const { failure } = await withContext(context, fault.counting(read, READY));
    expect(await failure({ input: code(tokens) })).toMatchObject({
      reason: 'too-long',
      message: expect.stringContaining(`read only ${read.toLocaleString('en')} tokens`),
    });
  });

  test('gives no answer that it may have made room for by dropping the input', async () => {
    const { failure } = await withContext(4096, fault.tooLong());
    expect((await failure({ input: code(4000) })).message).toContain('has no room for a text of');
  });

  test('is probed once, and still answers what fits', async () => {
    const { server, ask, failure } = await withContext(5000, fault.counting(5000, READY));
    expect(await Promise.all([2000, 2100, 2200].map((size) => ask({ input: code(size) })))).toHaveLength(3);
    expect(server.probes).toHaveLength(1);
    for (const size of [6000, 7000]) expect(await failure({ input: code(size) })).toMatchObject({ reason: 'too-long' });
    expect(await ask({ input: code(2300) })).toEqual(READY);
    expect(server.probes).toHaveLength(2);
  });
});

describe('a proxy', () => {
  /** Tunnels every plain connection to the scripted server, whatever its name, and turns the others down. */
  async function startProxy(variable, server) {
    const asked = [];
    const proxy = http.createServer().on('connect', ({ url }, socket) => {
      asked.push(url);
      if (url.endsWith(':443')) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, net.connect(new URL(server.url).port, '127.0.0.1'), socket, () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    vi.stubEnv(variable, `http://127.0.0.1:${proxy.address().port}`);
    onTestFinished(() => void (vi.unstubAllEnvs(), proxy.close()));
    return asked;
  }

  test('in HTTPS_PROXY gets the connection, and is named if it fails', async () => {
    const { server, failure } = await setUp('anthropic', { url: 'https://models.test/v1' });
    const asked = await startProxy('HTTPS_PROXY', server);
    expect(await failure()).toMatchObject({ reason: 'unreachable', message: expect.stringContaining('HTTPS_PROXY') });
    expect(new Set(asked)).toEqual(new Set(['models.test:443']));
  });

  test('carries a call, follows no redirect, and is not used for a server on this machine', async () => {
    const { server, ask } = await setUp();
    const asked = await startProxy('http_proxy', server);
    expect([await ask(), asked]).toEqual([READY, []]);
    const remote = openModel(server.settings('compatible', { url: 'http://models.test/v1' }));
    expect([await remote.ask(QUESTION), asked]).toEqual([READY, ['models.test:80']]);
    server.next.push(fault.http(307, '', { location: '/elsewhere' }));
    await expect(remote.ask(QUESTION)).rejects.toThrow('307');
  });
});
