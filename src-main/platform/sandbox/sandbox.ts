// Runs an untrusted shell command where it sees only what it was given.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { errorMessage } from '../../lib/errors';
import { removeScratch } from '../../lib/node/disk';
import { shareCertificates } from './certificates';
import type { TaskEnvironment } from './environment';
import { createLimitWatcher, type ResourceLimits } from './limits';
import { listMacTempVariables } from './macos';
import { type NetworkGateway, type NetworkPolicy, openNetworkGateway } from './network';
import type { Overlay } from './overlay';
import { type CommandOptions, type CommandOutcome, type ProcessInput, runProcess } from './process';
import { checkCommandSupport, checkSandboxSupport, runConfined, SANDBOX_REMEDY } from './runtime';
import { buildSandboxView } from './view';

export type { CommandOutcome };

export interface SandboxPolicy {
  /** Absolute folders or files that stay unreadable, even inside an allowed or system folder. */
  hidden: string[];
  /** Read-only folders that the user lets in. */
  allowed?: string[];
  /** Environment variables that the user lets in, by name. */
  variables?: string[];
  /** Without it, the command has no network. */
  network?: NetworkPolicy;
  /** Device files, as `withGpus` lists them. */
  devices?: string[];
  /** Gives what the task's set-up command made. It is built when a command first needs it. */
  environment?: (signal: AbortSignal) => Promise<TaskEnvironment>;
  /**
   * Where a rollout's agent works, in the rollout's scratch folder. What it installs names that path, so checks run
   * there too. Commands keep their own scratch folders beside it, so that after a crash there is one to remove.
   */
  workplace?: string;
  /**
   * A scratch folder in which checks run one after another, each with the build caches that the last one left. Only for
   * deliveries that Cutpoint made itself, such as a task's controls, since any other could spoil those caches.
   */
  warmFolder?: string;
  /** Without them, memory and disk are not watched. */
  limits?: ResourceLimits;
  /** The user passed `--no-sandbox`. */
  off?: boolean;
  /** With `off`, confines commands in another way. It is told the folders that each one is given. */
  confine?: (job: ProcessInput, given: { readable: string[]; writable: string[] }) => Promise<CommandOutcome>;
}

export interface SandboxedCommand extends CommandOptions {
  /** Read-only, unless it lies in a writable folder. */
  cwd: string;
  writable?: string[];
  readable?: string[];
  /** Only where `canMount` says so. */
  overlays?: Overlay[];
  /** Added to the cleared environment. A HOME or TMPDIR given here replaces the fresh one. */
  env?: Record<string, string>;
}

export type SandboxStatus = { available: true } | { available: false; reason: string; remedy: string };

const PROBE_TIMEOUT_MS = 30_000;

/** A workspace's name in a scratch folder. It is always the same, so that all such paths have one length. */
export const WORKSPACE_FOLDER = 'workspace';

/** A new folder under its real name, which is the only one that it has inside the sandbox. */
export function makeScratch(within = os.tmpdir()): string {
  return fs.realpathSync(fs.mkdtempSync(path.join(within, 'cutpoint-')));
}

/** A scratch folder for a command, beside the policy's `workplace` if it has one. */
export const makeSandboxScratch = ({ workplace }: SandboxPolicy): string =>
  makeScratch(workplace && path.dirname(workplace));

/** Rejects only with the signal's reason, once the command's processes have been ended. */
export async function runSandboxed(request: SandboxedCommand, policy: SandboxPolicy): Promise<CommandOutcome> {
  const outcome = await tryToRun(request, policy);
  if (outcome.state !== 'could-not-start') return outcome;
  // Ctrl-C also kills the programs that set a sandbox up. This process sees the signal only after a full loop tick.
  await pause();
  await pause();
  request.signal?.throwIfAborted();
  return outcome;
}

async function tryToRun(request: SandboxedCommand, policy: SandboxPolicy): Promise<CommandOutcome> {
  const { writable = [], readable = [], signal } = request;
  signal?.throwIfAborted();
  const unsupported = checkCommandSupport();
  if (unsupported) return { state: 'could-not-start', reason: unsupported };
  const missing = policy.off ? undefined : checkSandboxSupport();
  if (missing) return { state: 'could-not-start', reason: `${missing} ${SANDBOX_REMEDY}` };

  let scratch: string | undefined;
  let gateway: NetworkGateway | undefined;
  try {
    scratch = makeSandboxScratch(policy);
    const fresh = { HOME: path.join(scratch, 'home'), TMPDIR: path.join(scratch, 'tmp') };
    for (const folder of Object.values(fresh)) fs.mkdirSync(folder);
    const cwd = fs.realpathSync(request.cwd);
    const given = { writable: [...Object.values(fresh), ...writable], readable: [cwd, ...readable] };
    const makeReadable = (folder: string): string => {
      fs.mkdirSync(folder);
      given.readable.push(folder);
      return folder;
    };
    const { network } = policy;
    if (network && !policy.off)
      gateway = await openNetworkGateway(network, makeReadable(path.join(scratch, 'gateway')));
    const certificates = network && shareCertificates(makeReadable(path.join(scratch, 'certificates')));
    const view = policy.off ? undefined : buildSandboxView(given, policy);
    const env = {
      LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
      ...fresh,
      ...(process.platform === 'darwin' && listMacTempVariables(fresh.TMPDIR)),
      ...pickEnv(policy.variables ?? []),
      ...(view?.env ?? pickEnv(['PATH'])),
      ...certificates,
      ...gateway?.env,
      ...request.env,
    };
    const watch = policy.limits && (await createLimitWatcher(policy.limits, given.writable));
    const job = { ...request, cwd, env, scratch, watch };
    return await (view ? runConfined(job, view, gateway) : (policy.confine?.(job, given) ?? runProcess(job)));
  } catch (error) {
    return { state: 'could-not-start', reason: errorMessage(error) };
  } finally {
    gateway?.close();
    if (scratch) removeScratch(scratch);
  }
}

function pickEnv(names: string[]): Record<string, string> {
  const set = Object.entries(process.env).filter(([name]) => names.includes(name));
  return Object.fromEntries(set) as Record<string, string>;
}

/** Tries a command, because an installed sandbox can still be refused by the kernel or a container. */
export async function probeSandbox(): Promise<SandboxStatus> {
  const unavailable = (reason: string): SandboxStatus => ({ available: false, reason, remedy: SANDBOX_REMEDY });
  const missing = checkSandboxSupport();
  if (missing) return unavailable(missing);
  const outcome = await runSandboxed({ command: 'true', cwd: '/usr', timeoutMs: PROBE_TIMEOUT_MS }, { hidden: [] });
  if (outcome.state === 'could-not-start') return unavailable(`The sandbox does not start: ${outcome.reason}`);
  if (outcome.state === 'exited' && outcome.exitCode === 0) return { available: true };
  return unavailable(`The sandbox cannot run a command: ${outcome.output}`);
}
