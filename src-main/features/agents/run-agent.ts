// The one agent launcher: runs a setup in the sandbox, with a fresh home, for rollouts, episodes and `ledger work`.
import fs from 'node:fs';
import path from 'node:path';
import { tryLstat } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { listSome } from '../../lib/words';
import { toFileEntry, toFolder } from '../../platform/folders/folder';
import { writeEntries } from '../../platform/folders/write-folder';
import type { Library } from '../../platform/library/library';
import type { BuildCache, environmentAccess } from '../../platform/sandbox/environment';
import { withGpus } from '../../platform/sandbox/gpus';
import { resolveLimits } from '../../platform/sandbox/limits';
import {
  type CommandOutcome,
  runSandboxed,
  type SandboxPolicy,
  WORKSPACE_FOLDER,
} from '../../platform/sandbox/sandbox';
import { findSecretsInLogin, KeyMasker } from '../../platform/secrets/key-masker';
import { importAgentLog, type ImportedAgentLog } from './agent-log';
import type { AgentLaunch } from './launch';
import { guardLoginCopy } from './login';
import { AgentOutputReader } from './output-reader';
import { findPreset } from './presets';
import { describeAbnormalEnd, findRunFailure, MAX_AGENT_OUTPUT_BYTES, MAX_QUOTED_OUTPUT } from './run-outcome';
import type { RunFacts, Setup } from './shared/setup';

const LIVE_OUTPUT_EVERY_MS = 500;
const MAX_REFUSED_HOSTS = 100;
const MAX_LOGIN_BYTES = 1024 * 1024;
/** A fresh home has no git identity, and without one git refuses to commit. */
const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: 'Agent',
  GIT_AUTHOR_EMAIL: 'agent@example.invalid',
  GIT_COMMITTER_NAME: 'Agent',
  GIT_COMMITTER_EMAIL: 'agent@example.invalid',
};

export interface RunAgentInput {
  setup: Setup;
  launch: AgentLaunch;
  /** The agent gets this policy, plus what its setup allows. */
  policy: SandboxPolicy;
  /** A scratch folder whose `WORKSPACE_FOLDER` is filled already. */
  scratch: string;
  instruction: string;
  minutes: number;
  /** Further readable folders, PATH entries and variables. */
  extras: Partial<ReturnType<typeof environmentAccess>>;
  buildCache?: BuildCache;
  /** Called with all output so far, keys masked. */
  onOutput?: (text: string) => void;
}

export interface AgentRun {
  facts: RunFacts;
  /** Includes any login that the agent stored during the run. */
  keys: KeyMasker;
  log: ImportedAgentLog;
  /** Standard output, if the setup is a command and not a preset. */
  printed: { masked: string; unmasked: string };
  /** How it ended, if not normally, and `refusals`. */
  warnings: string[];
  /** A sentence that names the hosts that the sandbox blocked, if it blocked any. */
  refusals: string[];
  /** The end of its output, keys masked. */
  lastOutput: string;
  /** Why the run does not count, if it does not: a crash, a failed login, or a memory or disk limit. */
  failure?: string;
}

/** The agent may have logged in again, and the new keys are as secret as the old. */
function withNewLogin(keys: KeyMasker, home: string, login: string | undefined): KeyMasker {
  const file = login && path.join(home, login);
  const stat = file ? tryLstat(file) : undefined;
  if (!file || !stat?.isFile() || stat.size > MAX_LOGIN_BYTES) return keys;
  return new KeyMasker([...keys.values, ...findSecretsInLogin(fs.readFileSync(file, 'utf8'))]);
}

/** Imports the agent's log into `library`. Returns `error` if the sandbox could not start it. */
export async function runAgent(
  library: Library,
  input: RunAgentInput,
  progress: Progress,
): Promise<AgentRun | { error: string }> {
  const home = path.join(input.scratch, 'home');
  const removeLogin = input.launch.login === undefined ? undefined : guardLoginCopy(home, input.launch.login);
  try {
    return await runInHome(library, input, home, progress);
  } finally {
    removeLogin?.();
  }
}

async function runInHome(
  library: Library,
  input: RunAgentInput,
  home: string,
  progress: Progress,
): Promise<AgentRun | { error: string }> {
  const { setup, launch, policy, scratch, minutes, extras, buildCache, onOutput } = input;
  const { signal } = progress;
  const preset = findPreset(setup);
  const cwd = path.join(scratch, WORKSPACE_FOLDER);
  const instructionFile = path.join(scratch, 'instruction.md');
  writeEntries(toFolder(Object.entries(launch.files).map(([name, text]) => [name, toFileEntry(text)])), home);
  fs.writeFileSync(instructionFile, input.instruction);

  const reader = new AgentOutputReader(launch.keys, preset);
  const refused = new Set<string>();
  const agentPolicy: SandboxPolicy = {
    ...policy,
    workplace: cwd,
    limits: resolveLimits(setup),
    allowed: [...(policy.allowed ?? []), ...launch.allowed],
    variables: [...(policy.variables ?? []), ...launch.variables],
    network: launch.network && {
      ...launch.network,
      onRefused: (host) => void (refused.size < MAX_REFUSED_HOSTS && refused.add(host)),
    },
  };
  const live = setInterval(() => {
    try {
      onOutput?.(reader.shown.text());
    } catch {
      // If the library cannot be written, the same call at the end reports it.
    }
  }, LIVE_OUTPUT_EVERY_MS);
  let started = Date.now();
  let outcome: CommandOutcome;
  try {
    outcome = await runSandboxed(
      {
        command: launch.command,
        cwd,
        writable: [cwd, home, ...(buildCache ? [buildCache.own] : [])],
        overlays: buildCache?.overlays,
        readable: [instructionFile, ...(extras.readable ?? [])],
        programs: extras.programs,
        env: {
          ...GIT_IDENTITY,
          ...extras.env,
          ...buildCache?.env,
          ...launch.env,
          HOME: home,
          CUTPOINT_INSTRUCTION: instructionFile,
        },
        input: instructionFile,
        onOutput: (chunk, stream) => reader.add(chunk, stream),
        onStart: () => (started = Date.now()),
        outputLimit: MAX_AGENT_OUTPUT_BYTES,
        timeoutMs: minutes * 60_000,
        signal,
      },
      setup.gpus ? withGpus(agentPolicy) : agentPolicy,
    );
  } finally {
    clearInterval(live);
    reader.end();
    onOutput?.(reader.shown.text());
  }
  if (outcome.state === 'could-not-start') return { error: `The agent was not started. ${outcome.reason}` };

  const { tokens, cost } = reader.summary;
  const ending = outcome.state === 'exited' ? { exitCode: outcome.exitCode } : { timedOut: true };
  const facts = { started, seconds: (Date.now() - started) / 1000, ...ending, tokens, cost };
  const keys = withNewLogin(launch.keys, home, launch.login);
  const output = keys.mask(reader.shown.text());
  onOutput?.(output);
  const log = await importAgentLog(library, home, keys, progress);
  const refusals = refused.size > 0 ? [keys.mask(`The sandbox refused the agent ${listSome([...refused])}.`)] : [];
  const usedTools = log.session?.entries.some(({ tool }) => tool) === true;
  const cause = keys.mask(findRunFailure(outcome, preset && reader.summary, usedTools) ?? '');
  const lastOutput = output.trim().slice(-MAX_QUOTED_OUTPUT).toWellFormed();
  const quote = cause.includes(lastOutput) ? '' : `\n${lastOutput}`;
  return {
    facts,
    keys,
    log,
    printed: { masked: keys.mask(reader.stdout.text()).trim(), unmasked: reader.unmasked.text().trim() },
    warnings: [...describeAbnormalEnd(outcome, minutes), ...refusals],
    refusals,
    lastOutput,
    failure: cause ? [cause, ...refusals].join(' ') + quote : undefined,
  };
}
