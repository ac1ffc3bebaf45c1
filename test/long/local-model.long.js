// The judge on a real llama.cpp server, with a model so small that it judges badly.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { gradeItems } from '../../src-main/features/grading/grade';
import { openModel } from '../../src-main/platform/llm/gateway';
import { inMemory, itemOf } from '../grading/support.js';
import { fault, startModelServer } from '../support/model-server.js';

const { CUTPOINT_TEST_LLAMA_SERVER: SERVER, CUTPOINT_TEST_LLAMA_MODEL: MODEL } = process.env;
const WINDOW = 8192;
/** Left alone, the model rambles up to the output limit. These are its tokens for `",`, `"}` and `],`. */
const CLOSING_TOKENS = [1002, 23597, 1750];
const MAX_ANSWER_TOKENS = 150;
const WORKSPACE = { 'train.py': 'seed = 42\nprint("debugging")\nrate = 0.1\n' };
const DELIVERY = { 'train.py': 'seed = 42\nrate = 0.015\n' };
const LONG_DELIVERY = {
  ...DELIVERY,
  'rates.py': Array.from({ length: 110 }, (_, n) => `rate_${n} = 0.${n}\n`).join(''),
};
const MESSAGE = 'I lowered the rate.';
const ITEMS = ['The rate is lower.', 'The seed is 7.', 'No debugging output is left.', 'There is a test.'];

/** Resolves to its address. */
async function startLlama(context) {
  expect(SERVER, '`npm run test:long -- local-model` installs it').toBeDefined();
  const args = ['--model', MODEL, '--ctx-size', context, '--threads', 1, '--parallel', 1, '--seed', 1];
  args.push('--repeat-penalty', 1.3, ...CLOSING_TOKENS.flatMap((token) => ['--logit-bias', `${token}+4`]));
  const free = await startModelServer();
  await free.close();
  const child = spawn(SERVER, [...args, '--host', '127.0.0.1', '--port', new URL(free.url).port].map(String), {
    stdio: 'ignore',
  });
  const ended = once(child, 'exit');
  onTestFinished(() => (child.kill('SIGKILL'), ended));
  await vi.waitFor(async () => expect((await fetch(`${free.url}/health`)).ok).toBe(true), 300_000);
  return free.url;
}

/** The same server with a low output limit, since an answer that rambles all the same would take minutes. */
async function limitAnswers(url) {
  const proxy = http.createServer(async (request, reply) => {
    const body = JSON.stringify({ ...(await json(request)), max_tokens: MAX_ANSWER_TOKENS });
    const answer = await fetch(url + request.url, { method: 'POST', body });
    reply.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(await answer.text());
  });
  onTestFinished(() => proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${proxy.address().port}`;
}

async function judgeWith(url, texts, files) {
  const settings = { name: 'small', provider: 'compatible', model: 'small', url: `${url}/v1`, window: WINDOW };
  const model = openModel({ ...settings, concurrency: 1 });
  const graded = await gradeItems(
    texts.map((text, n) => itemOf({ kind: 'judge' }, { id: `item-${n}`, text })),
    { files: inMemory(files), message: MESSAGE, commands: [] },
    {
      instruction: 'Lower the rate, and remove the debugging output.',
      workspace: inMemory(WORKSPACE),
      checks: inMemory(),
      sandbox: { hidden: [] },
      panel: { models: [model], votes: 1 },
    },
  );
  console.log(model.usage(), ...graded.map(({ verdict, evidence }) => `\n${verdict}: ${evidence}`));
  return { graded, usage: model.usage() };
}

test('every answer ends as ungraded with its cause, or as a verdict with real evidence', async () => {
  const { graded, usage } = await judgeWith(await limitAnswers(await startLlama(WINDOW)), ITEMS, DELIVERY);
  expect(usage.calls).toBeGreaterThanOrEqual(ITEMS.length);
  const real = [WORKSPACE['train.py'], DELIVERY['train.py'], MESSAGE].join(' ').replace(/\s+/g, ' ');
  for (const { verdict, evidence, votes } of graded) {
    if (verdict === 'ungraded') {
      expect([undefined, 'invalid', 'unfounded', 'cut-off', 'timeout']).toContain(votes[0].failure);
      expect(evidence).toMatch(/^The (model small|judge could not decide)/);
      continue;
    }
    const quotes = [...evidence.matchAll(/\n[^\n]*?: “(.*)”/g)].map(([, text]) => text);
    expect(quotes).not.toEqual([]);
    for (const text of quotes) expect(real).toContain(text);
  }
});

test('a context that is too small for the prompt decides nothing', async () => {
  const { graded } = await judgeWith(await startLlama(2048), ITEMS.slice(0, 1), LONG_DELIVERY);
  expect(graded).toMatchObject([{ verdict: 'ungraded', votes: [{ failure: 'too-long' }] }]);
});

test('nor does one that is cut to size in silence, as Ollama does it', async () => {
  const url = await startLlama(2048);
  const post = async (route, body) => (await fetch(url + route, { method: 'POST', body: JSON.stringify(body) })).json();
  // It cuts by the model's own tokens, and then gives a verdict that would otherwise stand.
  const cutting = await startModelServer(async ({ system, input }) => {
    const { tokens } = await post('/tokenize', { content: system + input });
    const quotes = [{ in: 'delivery', path: 'train.py', text: 'rate = 0.015' }];
    const answer = { explanation: 'It is lower.', looks: [], quotes, missing: null, verdict: 'pass' };
    return fault.counting(Math.min(tokens.length, 2048), answer);
  });
  onTestFinished(cutting.close);
  cutting.answersProbes = false;
  expect((await judgeWith(cutting.url, ITEMS.slice(0, 1), DELIVERY)).graded).toMatchObject([{ verdict: 'pass' }]);
  const { graded } = await judgeWith(cutting.url, ITEMS.slice(0, 1), LONG_DELIVERY);
  expect(graded).toMatchObject([{ verdict: 'ungraded', evidence: expect.stringContaining('read only 2,048 tokens') }]);
});
