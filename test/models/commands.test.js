// A program of the user's as a model, when it fails or is stopped.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openModel } from '../../src-main/platform/llm/gateway';
import { folderWith } from '../support/files.js';
import { programOf, QUESTION } from './programs.js';

test.each([
  ['is missing', () => path.join(folderWith(), 'absent'), /needs .*absent, but it was not found/],
  [
    'is too old',
    () => programOf('echo "error: unknown option" >&2; exit 2'),
    /status 2 and no answer. error: unknown option/,
  ],
])('a command that %s says so', async (_, program, message) => {
  await expect(openModel({ name: 'mine', provider: 'claude', program: program() }).ask(QUESTION)).rejects.toThrow(
    message,
  );
});

test('cancelling ends the command and its children', async () => {
  const stop = new AbortController();
  const pipe = path.join(folderWith(), 'pipe');
  const program = programOf(`mkfifo "${pipe}"; sleep 600 >"${pipe}" & wait`);
  const asking = openModel({ name: 'mine', provider: 'codex', program }).ask({ ...QUESTION, signal: stop.signal });
  await vi.waitUntil(() => fs.existsSync(pipe), 60_000);
  const reader = await fs.promises.open(pipe);
  onTestFinished(() => reader.close());
  stop.abort('stopped');
  await expect(asking).rejects.toBe('stopped');
  expect((await reader.read()).bytesRead).toBe(0);
});
