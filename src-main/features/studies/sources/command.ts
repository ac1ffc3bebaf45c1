// Measures a configuration by running a command in the sandbox, on a fresh copy of a task's workspace.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { badInput, CutpointError } from '../../../lib/errors';
import { errorCode, isWithin, realPath, removeScratch, tryStat } from '../../../lib/node/disk';
import { count, formatBytes } from '../../../lib/words';
import { readBlocks, sha256Hex } from '../../../platform/folders/folder';
import { scanFolder } from '../../../platform/folders/scan';
import type { Library } from '../../../platform/library/library';
import { environmentAccess, type TaskEnvironment } from '../../../platform/sandbox/environment';
import {
  type CommandOutcome,
  makeScratch,
  runSandboxed,
  type SandboxPolicy,
  WORKSPACE_FOLDER,
} from '../../../platform/sandbox/sandbox';
import { findProgram, listPathFolders, tryRealPath } from '../../../platform/sandbox/toolchains';
import { findSecretsInEnv } from '../../../platform/secrets/key-masker';
import { maskSecrets } from '../../../platform/secrets/secrets';
import { stageWorkspace } from '../../rollouts/staging';
import { hashTask } from '../../tasks/store';
import type { Task } from '../../tasks/task';
import type { CommandSource, Study } from '../shared/study';
import { type CachedCommandRun, getCachedRun, saveMeasurement, setCachedRun } from '../store';
import { optionVariables, withFlags } from './options';
import { isOnlyValue, parsePrintedValue } from './printed-value';

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const MAX_OUTPUT_IN_ERROR = 1000;
/** A script that the command starts may use these, though the command does not name them. */
const INTERPRETERS = ['python', 'python3', 'node', 'Rscript', 'julia'];

/** A hash of the folder's file names and times. Undefined if it has too many files to scan. */
function fingerprintFolder(folder: string): string | undefined {
  try {
    const { times } = scanFolder(folder, { everything: true });
    return sha256Hex([...times].map(([name, { mtime, ctime }]) => `${name}\0${mtime}\0${ctime}\0`).sort());
  } catch (error) {
    if (errorCode(error) === 'too-large') return undefined;
    throw error;
  }
}

/** Hashes all that a run can see besides its task and its command. `watched` is false if a folder was too large. */
function fingerprintConditions(
  command: string,
  policy: SandboxPolicy,
  environment?: TaskEnvironment,
): { conditions: string; watched: boolean } {
  const programs = [...new Set([...INTERPRETERS, ...(command.match(/[\w.+-]+/g) ?? [])])].flatMap((word) => {
    const file = tryRealPath(findProgram(word) ?? '\0');
    return file ? [[file, tryStat(file)?.mtimeMs]] : [];
  });
  const folders = (policy.allowed ?? []).map((folder) => [folder, fingerprintFolder(folder)]);
  const variables = (policy.variables ?? []).map((name) => [name, process.env[name]]);
  const seen = [process.platform, process.arch, programs, folders, variables, policy.devices, environment?.folder];
  return { conditions: sha256Hex([JSON.stringify(seen)]), watched: folders.every(([, stamp]) => stamp !== undefined) };
}

function requireSuccess(outcome: CommandOutcome, minutes: number): void {
  if (outcome.state === 'exited' && outcome.exitCode === 0) return;
  if (outcome.state === 'could-not-start') throw badInput(`It was not run. ${outcome.reason}`);
  if (outcome.state === 'exited') throw badInput(`It exited with ${outcome.exitCode}.`);
  const limit = outcome.flooded ? `printing ${formatBytes(MAX_OUTPUT_BYTES)}` : count(minutes, 'minute');
  throw badInput(`It was stopped after ${limit}.`);
}

/** The command could have left a symlink there, to a file outside the sandbox. */
function hashOutputFile(cwd: string, name: string): string {
  const file = realPath(path.join(cwd, name));
  if (isWithin(cwd, file) && tryStat(file)?.isFile()) return sha256Hex(readBlocks(file));
  throw badInput(`It did not write ${name}.`);
}

interface CommandInput {
  study: Study;
  source: CommandSource;
  task: Task;
  policy: SandboxPolicy;
  /** Ignore cached results. */
  fresh?: boolean;
}

async function runOnce(
  { source, task, policy }: CommandInput,
  command: string,
  env: Record<string, string>,
  mask: string,
  signal: AbortSignal,
): Promise<CachedCommandRun> {
  const scratch = makeScratch();
  try {
    const cwd = path.join(scratch, WORKSPACE_FOLDER);
    const environment = await policy.environment?.(signal);
    await stageWorkspace(task, cwd, environment, signal);
    // An output file that came with the workspace would give every configuration the same hash.
    const stale = source.output === undefined ? undefined : path.join(cwd, source.output);
    if (stale && isWithin(cwd, realPath(stale)) && tryStat(stale)?.isFile()) fs.rmSync(stale);
    const using = environmentAccess(environment, cwd);
    const chunks = [] as Buffer[];
    let started = Date.now();
    const outcome = await runSandboxed(
      {
        ...using,
        command,
        cwd,
        writable: [cwd],
        env: { ...using.env, ...env },
        onStart: () => (started = Date.now()),
        onOutput: (chunk, stream) => void (stream === 'stdout' && chunks.push(chunk)),
        outputLimit: MAX_OUTPUT_BYTES,
        timeoutMs: source.minutes * 60_000,
        signal,
      },
      { ...policy, workplace: cwd },
    );
    const ended = Date.now();
    const times = { seconds: (ended - started) / 1000, ended };
    try {
      requireSuccess(outcome, source.minutes);
      const printed = Buffer.concat(chunks).toString();
      const value = parsePrintedValue(printed, mask, source.value);
      if (source.output !== undefined) return { value, hash: hashOutputFile(cwd, source.output), ...times };
      return { value, hash: sha256Hex(chunks), ...(isOnlyValue(printed) && { onlyValue: true }), ...times };
    } catch (error) {
      if (!(error instanceof CutpointError)) throw error;
      const secrets = await findSecretsInEnv(policy.variables ?? []);
      const [message, printed] = await Promise.all(
        [error.message, 'output' in outcome ? outcome.output : ''].map((text) => maskSecrets(text, secrets)),
      );
      return { error: `${message}\n${printed?.trim().slice(-MAX_OUTPUT_IN_ERROR).toWellFormed()}`.trim(), ...times };
    }
  } finally {
    removeScratch(scratch);
  }
}

/** Returns a function that makes one measurement and saves it. Only successes are cached, so failures are retried. */
export async function createCommandMeasurer(
  library: Library,
  input: CommandInput,
  signal: AbortSignal,
): Promise<(mask: string, repeat: number) => Promise<void>> {
  const { study, source, policy, fresh } = input;
  const { task, version, value, output } = source;
  const environment = await policy.environment?.(signal);
  const longest = withFlags(source.command, study.options, '1'.repeat(study.options.length));
  const { conditions, watched } = fingerprintConditions(longest, policy, environment);
  // Without a sandbox a command can read anything, so no cache key could cover its inputs.
  const inputs = watched && !policy.off ? conditions : randomUUID();
  const shared = [hashTask(library, task, version), value, output, listPathFolders(), inputs];

  return async (mask, repeat) => {
    const command = withFlags(source.command, study.options, mask);
    const env = { ...optionVariables(study.options, mask), CUTPOINT_REPEAT: `${repeat}` };
    const key = sha256Hex([JSON.stringify([shared, command, env])]);
    const cached = fresh ? undefined : getCachedRun(library, key);
    const run = cached ?? (await runOnce(input, command, env, mask, signal));
    if (!cached) setCachedRun(library, key, source, run);
    saveMeasurement(library, study.id, {
      mask,
      repeat,
      ...run,
      conditions,
      sandboxed: !policy.off,
      ...(cached && { origin: 'cache' }),
    });
  };
}
