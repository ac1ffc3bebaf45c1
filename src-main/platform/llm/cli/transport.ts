// Asks the user's own `claude` or `codex` CLI one question, in an empty folder, without tools, hooks or saved sessions.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { errorMessage } from '../../../lib/errors';
import { parseJsonLines } from '../../../lib/json-lines';
import { errorCode, removeScratch } from '../../../lib/node/disk';
import { maskSecrets } from '../../secrets/secrets';
import { LlmError } from '../model';
import { toLlmError } from '../provider-errors';
import { type ProgramExit, runProgram } from '../run-program';
import type { ModelSettings } from '../shared/settings';
import type { LlmTransport } from '../transport';
import { claudeCli } from './claude';
import { codexCli } from './codex';

const parseEvents = ({ stdout }: ProgramExit): unknown[] => parseJsonLines(stdout, z.unknown());

/** The CLI picks its own API key, perhaps from the environment, and may repeat it in an error message. */
function maskEnvKeys(message: string): Promise<string> {
  const names = Object.keys(process.env).filter((name) => /KEY|TOKEN|SECRET/i.test(name));
  const keys = names.flatMap((name) => process.env[name] ?? []);
  return maskSecrets(message, keys);
}

export function createCliTransport({ provider, model, program = provider }: ModelSettings): LlmTransport {
  const adapter = provider === 'claude' ? claudeCli : codexCli;
  return async (call) => {
    const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-model-'));
    const cwd = path.join(scratch, 'empty');
    const env = { ...process.env, ...adapter.env, PWD: cwd };
    const writeFile = (name: string, text: string): string => {
      fs.writeFileSync(path.join(scratch, name), text);
      return path.join(scratch, name);
    };
    const run = (args: string[], input?: string): Promise<ProgramExit> =>
      runProgram(program, args, { cwd, env, input, signal: call.signal }).catch((error: unknown) => {
        const cause = errorCode(error) === 'ENOENT' ? 'it was not found' : errorMessage(error);
        throw new LlmError('rejected', `needs ${program}, but ${cause}. Install it, or give its path.`);
      });
    try {
      fs.mkdirSync(cwd);
      const args = await adapter.args(call, { writeFile, query: (others) => run(others).then(parseEvents) });
      const ended = await run([...args, ...(model ? ['--model', model] : [])], call.input);
      const outcome = adapter.read(parseEvents(ended)) ?? {
        message: `${provider} ended with status ${ended.status} and no answer. ${(await maskEnvKeys(ended.stderr)).slice(-240)}`,
      };
      if ('ending' in outcome) return outcome;
      throw toLlmError({ ...outcome, message: await maskEnvKeys(outcome.message) }, `Run \`${provider}\` and log in.`);
    } finally {
      removeScratch(scratch);
    }
  };
}
