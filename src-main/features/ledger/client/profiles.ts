// A profile names an agent's token and its ledger's address. Tokens are kept in private files, never in a library.
import fs from 'node:fs';
import path from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { badInput, CutpointError, notFound } from '../../../lib/errors';
import { writeAtomic } from '../../../lib/node/atomic-write';
import { readTextFile, tryStat } from '../../../lib/node/disk';
import { listSome } from '../../../lib/words';

/** Without a `url` it opens `library` directly, and needs no server. */
const Profile = z.object({ token: z.string(), url: z.string().optional(), library: z.string().optional() });
export type Profile = z.infer<typeof Profile>;

export const profilesFolder = (): string => path.join(envPaths('cutpoint', { suffix: '' }).config, 'ledger-profiles');

function profilePath(name: string): string {
  if (/^\w[\w.-]{0,63}$/.test(name)) return path.join(profilesFolder(), `${name}.json`);
  throw badInput('A profile’s name has up to 64 letters, digits, dots and dashes.');
}

export function listProfileNames(): string[] {
  const files = tryStat(profilesFolder()) ? fs.readdirSync(profilesFolder()) : [];
  return files.flatMap((file) => /^(\w.*)\.json$/.exec(file)?.[1] ?? []).sort();
}

export function readProfile(name: string): Profile {
  const file = profilePath(name);
  if (!tryStat(file)) throw notFound(`There is no profile ${name}. \`cutpoint ledger profile add\` makes one.`);
  const text = readTextFile(file, 'The profile');
  try {
    return Profile.parse(JSON.parse(text));
  } catch {
    throw new CutpointError('damaged', `${file} is not a profile. Add it again with --overwrite.`);
  }
}

/** Keeps only the origin, since the address that `serve` prints carries the administrator's token. */
export function parseLedgerAddress(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url?.protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname)) return url.origin;
  throw badInput('The address must be like http://127.0.0.1:7700. From another machine, use an SSH tunnel.');
}

export function parseAgentToken(given: string): string {
  const token = /\bcpa_[\w-]{43}(?![\w-])/.exec(given)?.[0];
  if (token) return token;
  throw badInput('That is not an agent’s token, which starts with cpa_. `cutpoint ledger admin add-agent` prints one.');
}

/** The named profile, else the one that the environment gives, else the only one. */
export function chooseProfile(given: string | undefined): Profile {
  const { CUTPOINT_LEDGER_PROFILE: named, CUTPOINT_LEDGER_TOKEN: token, CUTPOINT_LEDGER_URL: url } = process.env;
  const name = given ?? (named || undefined);
  if (name !== undefined) return readProfile(name);
  if (token) return { token: parseAgentToken(token), url: url ? parseLedgerAddress(url) : undefined };
  const names = listProfileNames();
  if (names[0] !== undefined && names.length === 1) return readProfile(names[0]);
  throw badInput(
    names.length > 0
      ? `Say which agent this is, with --profile: ${listSome(names)}.`
      : 'This command is an agent’s, and needs a profile: see `cutpoint ledger profile add`. The administrator’s commands are under `cutpoint ledger admin`.',
  );
}

export function saveProfile(name: string, profile: Profile, overwrite = false): void {
  const file = profilePath(name);
  if (tryStat(file) && !overwrite)
    throw badInput(`There is a profile ${name}. Choose another name, or pass --overwrite.`);
  fs.mkdirSync(profilesFolder(), { recursive: true, mode: 0o700 });
  writeAtomic(file, (temporary) => fs.writeFileSync(temporary, `${JSON.stringify(profile)}\n`, { mode: 0o600 }));
}

type ListedProfile = Omit<Profile, 'token'> & { name: string };

/** `library` is what the profile opens if it is given no `url`. */
export function addProfile(
  { name, token, url, overwrite }: { name: string; token: string; url?: string; overwrite?: boolean },
  library: string,
): ListedProfile {
  const address = url === undefined ? { library } : { url: parseLedgerAddress(url) };
  saveProfile(name, { token: parseAgentToken(token), ...address }, overwrite);
  return { name, ...address };
}

export function listProfiles(): ListedProfile[] {
  return listProfileNames().map((name) => ({ name, ...Profile.omit({ token: true }).parse(readProfile(name)) }));
}

/** A missing profile is reported by `readProfile`. A damaged one can be removed. */
export function removeProfile(name: string): void {
  if (!tryStat(profilePath(name))) readProfile(name);
  fs.rmSync(profilePath(name));
}
