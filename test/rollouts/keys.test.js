import os from 'node:os';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Setup } from '../../src-main/features/agents/shared/setup';
import { KeyMasker, findSecretsInEnv } from '../../src-main/platform/secrets/key-masker';
import { prepareLaunch } from '../../src-main/features/agents/launch';
import { newApi } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { readFiles, writeFiles } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { pass, quote, scriptedJudge } from '../support/scripted-judge.js';
import { runCommand, taskFolder, verdictsOf } from './support.js';

afterEach(() => vi.unstubAllEnvs());

test('checks see what the agent left, in a regrade too, and only what is kept is masked', async () => {
  const { api, engine } = await newApi();
  vi.stubEnv('SORT_KEY', 'created_at_utc');
  const log = new ClaudeLog().request('Go').bash('sort --by KEY').reply('Sorted by KEY.').text();
  const checks = {
    value: { kind: 'value', path: 'out.json', at: 'by', equals: 'created_at_utc' },
    command: { kind: 'command', run: 'grep -q "$SORT_KEY" out.json && test "$(wc -c < out.json)" -eq 24' },
    said: { kind: 'contains', in: 'message', pattern: 'by created' },
    ran: { kind: 'contains', in: 'commands', pattern: 'by created' },
    clean: { kind: 'lacks', path: 'out.json', pattern: 'at_utc' },
  };
  const command = `echo "{\\"by\\":\\"$SORT_KEY\\"}" > out.json
    mkdir -p ~/.claude/projects/p; sed "s/KEY/$SORT_KEY/g" log.jsonl > ~/.claude/projects/p/session-1.jsonl`;
  const task = taskFolder({ checks, files: { 'workspace/log.jsonl': log } });
  const [rollout] = await runCommand(api, task, command, { setup: { variables: ['SORT_KEY'] } });
  const verdicts = { value: 'pass', command: 'pass', said: 'pass', ran: 'pass', clean: 'fail' };
  expect(verdictsOf(rollout)).toEqual(verdicts);
  expect(JSON.stringify(rollout)).not.toContain('created_at');
  expect((await api.results.file({ id: rollout.result, path: 'out.json' })).after.text).toContain('[masked key]');
  expect(verdictsOf((await api.rollouts.regrade({ all: true })).rollouts[0])).toEqual(verdicts);
  expect(Object.values(readFiles(engine.folder, 'latin1')).join()).not.toContain('Sorted by created_at');
});

test("a command's printed message is checked as it came", async () => {
  const { api } = await newApi();
  vi.stubEnv('AUTH_SCHEME', 'negotiate');
  const task = taskFolder({ checks: { said: { kind: 'contains', in: 'message', text: 'Used nego' } } });
  expect(
    await runCommand(api, task, 'echo Used $AUTH_SCHEME', { setup: { variables: ['AUTH_SCHEME'] } }),
  ).toMatchObject([{ message: 'Used [masked key]', items: [{ verdict: 'pass' }] }]);
});

test('a judge is shown the mask, and never the key', async () => {
  const { api } = await newApi();
  vi.stubEnv('AGENT_KEY', 'plain-words-only');
  const shown = [];
  const server = await startModelServer(
    scriptedJudge(({ input }) => (shown.push(input), pass(quote('done.txt', 'It was [masked key]')))),
  );
  onTestFinished(() => server.close());
  await api.models.save(server.settings());
  const task = taskFolder({ checks: { told: { kind: 'judge' } } });
  const order = { setup: { variables: ['AGENT_KEY'] }, judges: ['scripted'] };
  const [rollout] = await runCommand(api, task, 'echo "It was $AGENT_KEY" | tee done.txt', order);
  expect(verdictsOf(rollout)).toEqual({ told: 'pass' });
  expect(shown.join()).not.toContain('plain-words');
});

test('a quote that ends inside a key shows none of it', () => {
  const keys = new KeyMasker(['q7w8e9r0t1y2u3i4o5p6']);
  expect(keys.maskQuote('a=q7w8e9r0t1y2u… and …t1y2u3i4o5p6.')).toBe('a=[masked key]… and …[masked key].');
});

test('an ordinary word in a name makes no secret', async () => {
  const names = ['HF_TOKENIZER', 'GIT_AUTHOR_NAME', 'KEYWORDS', 'PGPASSWORD', 'TOKENIZER_API_KEY', 'AUTHORIZATION'];
  for (const name of names) vi.stubEnv(name, `value of ${name}`);
  expect(await findSecretsInEnv(names)).toEqual(names.slice(3).map((name) => `value of ${name}`));
});

const jwt = (time) => `head.${Buffer.from(JSON.stringify({ exp: time / 1000 })).toString('base64url')}.ACCESS`;
const byProvider = (expires) => ({
  anthropic: { type: 'oauth', access: 'ACCESS', refresh: 'RENEWS', expires },
  openai: { type: 'oauth', access: 'other', refresh: 'RENEWS', expires: 1 },
});

test.each([
  [
    'claude-code',
    '.claude/.credentials.json',
    (expiresAt) => ({
      claudeAiOauth: { accessToken: 'ACCESS', refreshToken: 'RENEWS', expiresAt },
      mcpOAuth: { server: { refreshToken: 'RENEWS' } },
    }),
  ],
  ['codex', '.codex/auth.json', (time) => ({ tokens: { access_token: jwt(time), refresh_token: 'RENEWS' } })],
  [
    'gemini-cli',
    '.gemini/oauth_creds.json',
    (time) => ({ access_token: 'ACCESS', refresh_token: 'RENEWS', expiry_date: time }),
  ],
  ['opencode', '.local/share/opencode/auth.json', byProvider],
  ['pi', '.pi/agent/auth.json', byProvider],
])('the login that %s gets cannot be renewed, and one that has run out is refused', async (agent, file, loginUntil) => {
  const setup = Setup.parse({ name: agent, agent, command: 'true', model: 'anthropic/some' });
  const launchWith = (text) => (writeFiles(os.homedir(), { [file]: text }), prepareLaunch(setup));
  const { files } = await launchWith(`\ufeff${JSON.stringify(loginUntil(Date.now() + 3_600_000))}`);
  expect(files[file]).toContain('ACCESS');
  expect(files[file]).not.toContain('RENEWS');
  await expect(launchWith(JSON.stringify(loginUntil(Date.now() - 1000)))).rejects.toThrow('has run out');
  await expect(launchWith('{"refresh": "RENEWS"')).rejects.toThrow('is not JSON');
});
