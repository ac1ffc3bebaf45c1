// Copies the user's login for an agent, without its refresh token: that works once, so using it would log the user out.
import fs from 'node:fs';
import { badInput, CutpointError } from '../../lib/errors';
import { tryStat } from '../../lib/node/disk';
import type { AgentPreset } from './presets/preset';
import type { Setup } from './shared/setup';

const REFRESH_TOKEN = /^refresh(_?token)?$/i;

/** The copy's path in the fresh home, and its text. Undefined if the user has no stored login. */
export function readLoginCopy(preset: AgentPreset, setup: Setup): { to: string; text: string } | undefined {
  const { from, to } = preset.login();
  const stored = tryStat(from)?.isFile() ? fs.readFileSync(from, 'utf8').trim() : '';
  if (stored === '') return undefined;
  const loginError = (problem: string, remedy: string): CutpointError => {
    const [key = 'a key'] = preset.keys(setup);
    return badInput(`${preset.title}'s login in ${from} ${problem}. ${remedy}, or set ${key}.`);
  };

  let login: unknown;
  try {
    // Emptied and not removed, since some agents cannot read a login without the field.
    login = JSON.parse(stored, (name, value: unknown) => (REFRESH_TOKEN.test(name) ? '' : value));
  } catch {
    throw loginError('is not JSON', 'Log in again');
  }
  const expiry = preset.loginExpiry(login, setup);
  if (expiry > 0 && expiry <= Date.now()) {
    throw loginError('has run out, and a rollout may not renew it', `Use \`${preset.program}\` once yourself`);
  }
  return { to, text: JSON.stringify(login) };
}
