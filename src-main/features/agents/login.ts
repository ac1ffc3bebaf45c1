// Copies the user's login for an agent, without its refresh token: that works once, so using it would log the user out.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { badInput, CutpointError } from '../../lib/errors';
import { removeScratch, systemEnv, tryLstat, tryStat } from '../../lib/node/disk';
import { hasRealParents } from '../../platform/sandbox/environment';
import type { AgentPreset } from './presets/preset';
import type { Setup } from './shared/setup';

const REFRESH_TOKEN = /^refresh(_?token)?$/i;

/**
 * Emptied and not removed, since some agents cannot read a login without the field. One that is also the access token
 * renews nothing, and OpenCode reads its Copilot token from there.
 */
function emptyRefreshToken(this: { access?: unknown }, name: string, value: unknown): unknown {
  return REFRESH_TOKEN.test(name) && value !== this.access ? '' : value;
}

/** The copy's path in the fresh home, and its text. Undefined if the user has no stored login. */
export function readLoginCopy(
  preset: AgentPreset,
  setup: Pick<Setup, 'model'>,
): { to: string; text: string } | undefined {
  if (!preset.login) return undefined;
  const from = preset.login.findFile();
  const stored = tryStat(from)?.isFile() ? fs.readFileSync(from, 'utf8').trim() : '';
  if (stored === '') return undefined;
  const loginError = (problem: string, remedy: string): CutpointError => {
    const [key = 'a key'] = preset.keys(setup);
    return badInput(`${preset.title}'s login in ${from} ${problem}. ${remedy}, or set ${key}.`);
  };

  let login: unknown;
  try {
    login = JSON.parse(stored, emptyRefreshToken);
  } catch {
    throw loginError('is not JSON', 'Log in again');
  }
  const expiry = preset.login.readExpiry(login, setup);
  if (expiry > 0 && expiry <= Date.now()) {
    throw loginError('has run out, and a rollout may not renew it', `Use \`${preset.program}\` once yourself`);
  }
  return { to: preset.login.copy, text: JSON.stringify(login) };
}

/**
 * Sees to it that the `login` in an agent's `home` does not outlast the run. If Cutpoint is killed, a process of its
 * own sees its input end, and removes the home. The function that is returned removes the login, and ends that process.
 */
export function guardLoginCopy(home: string, login: string): () => void {
  const script = 'read -r _ || rm -rf "$1"';
  const guard = spawn('/bin/sh', ['-c', script, 'sh', home], {
    env: systemEnv(),
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  for (const source of [guard, guard.stdin]) source.on('error', () => undefined);
  return () => {
    try {
      // The agent may have put a link to the user's own login in place of the folder.
      if (tryLstat(home)?.isDirectory() && hasRealParents(home, login)) removeScratch(path.join(home, login));
    } finally {
      guard.stdin.end('\n');
    }
  };
}
