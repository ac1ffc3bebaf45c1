// Reads and stores API keys: in an environment variable, or in the system keychain through its command-line tool.
import { badInput, CutpointError, errorMessage } from '../../lib/errors';
import { errorCode } from '../../lib/node/disk';
import { oneLine } from '../../lib/words';
import { LlmError } from './model';
import { type ProgramExit, runProgram } from './run-program';
import { type ModelSettings, PROVIDER_INFO } from './shared/settings';

const SERVICE = 'cutpoint';
/** Long enough for a person to unlock the keychain. */
const KEYCHAIN_TIMEOUT_MS = 120_000;
/** Anything else is invalid in an HTTP header, and `fetch` would quote the key in its error. */
const VALID_KEY = /^[\x21\x23-\x26\x28-\x5b\x5d-\x7e]{1,2000}$/;

interface Keychain {
  program: string;
  read(name: string): string[];
  /** The key goes to standard input, because other users can see a program's arguments. */
  write(name: string, key: string): { args: string[]; input: string };
  remove(name: string): string[];
}

const KEYCHAINS: Partial<Record<NodeJS.Platform, Keychain>> = {
  darwin: {
    program: 'security',
    read: (name) => ['find-generic-password', '-s', SERVICE, '-a', name, '-w'],
    write: (name, key) => ({ args: ['-i'], input: `add-generic-password -U -s ${SERVICE} -a ${name} -w "${key}"\n` }),
    remove: (name) => ['delete-generic-password', '-s', SERVICE, '-a', name],
  },
  linux: {
    program: 'secret-tool',
    read: (name) => ['lookup', 'service', SERVICE, 'account', name],
    write: (name, key) => ({
      args: ['store', `--label=Cutpoint: ${name}`, 'service', SERVICE, 'account', name],
      input: key,
    }),
    remove: (name) => ['clear', 'service', SERVICE, 'account', name],
  },
};

function keychainError(cause: string): CutpointError {
  const remedy = 'Put the key in an environment variable instead.';
  return badInput(`The system keychain cannot be used: ${cause}. ${remedy}`);
}

async function runKeychain(command: (keychain: Keychain) => { args: string[]; input?: string }): Promise<ProgramExit> {
  const keychain = KEYCHAINS[process.platform];
  if (!keychain) throw keychainError('Cutpoint knows only those of macOS and Linux');
  const { args, input } = command(keychain);
  try {
    return await runProgram(keychain.program, args, { input, signal: AbortSignal.timeout(KEYCHAIN_TIMEOUT_MS) });
  } catch (error) {
    throw keychainError(errorCode(error) === 'ENOENT' ? `${keychain.program} is not installed` : errorMessage(error));
  }
}

async function readStoredKey(name: string): Promise<string> {
  const { status, stdout } = await runKeychain((keychain) => ({ args: keychain.read(name) }));
  return status === 0 ? stdout.trim() : '';
}

export async function storeApiKey(name: string, given: string): Promise<void> {
  const key = given.trim();
  if (!VALID_KEY.test(key)) throw badInput('The key is empty, or holds a space, a quote or a character beyond ASCII.');
  const { stderr } = await runKeychain((keychain) => keychain.write(name, key));
  // `security -i` exits with 0 even if its command failed.
  if ((await readStoredKey(name)) !== key) {
    throw keychainError(oneLine(stderr.replaceAll(key, '[the key]'), 200) || 'it did not keep the key');
  }
}

export async function removeApiKey(name: string): Promise<void> {
  await runKeychain((keychain) => ({ args: keychain.remove(name) }));
}

export function apiKeyVariable({ keychain, keyVariable, provider }: ModelSettings): string | undefined {
  return keychain ? undefined : (keyVariable ?? PROVIDER_INFO[provider].keyVariable);
}

export function apiKeyRemedy(settings: ModelSettings): string {
  const variable = apiKeyVariable(settings);
  const store = `\`cutpoint model key ${settings.name}\``;
  if (settings.keychain) return `Store the key again with ${store}.`;
  return `${variable ? `Set ${variable}` : 'Name a variable that holds the key'}, or store the key with ${store}.`;
}

/** Undefined for a model that needs none. */
export async function readApiKey(settings: ModelSettings): Promise<string | undefined> {
  const variable = apiKeyVariable(settings);
  if (!variable && !settings.keychain) return undefined;
  const key = variable
    ? (process.env[variable]?.trim() ?? '')
    : await readStoredKey(settings.name).catch((error: unknown) => {
        throw new LlmError('key', `has no key. ${errorMessage(error)}`);
      });
  if (VALID_KEY.test(key)) return key;
  const problem = key === '' ? 'has no key' : 'has a key with a space, a quote or a character beyond ASCII in it';
  throw new LlmError('key', `${problem}. ${apiKeyRemedy(settings)}`);
}
