// One run of a setup in the sandbox, with a fresh home.
import fs from 'node:fs';
import path from 'node:path';
import type { Progress } from '../model/job';
import type { RunFacts, Setup } from '../model/suite';
import { listSome } from '../model/words';
import { fileOf, folderOf } from '../platform/folder';
import type { Library } from '../platform/library/library';
import type { usingEnvironment } from '../platform/sandbox/environment';
import { withGpus } from '../platform/sandbox/gpus';
import { limitsOf } from '../platform/sandbox/limits';
import { type Outcome, runSandboxed, type SandboxPolicy, WORKSPACE } from '../platform/sandbox/sandbox';
import { writeEntries } from '../platform/write-folder';
import { keepAgentLog, type KeptLog } from './agent-log';
import { presetOf } from './agents';
import { describeEnding, faultOf, OUTPUT_LIMIT, SHOWN_IN_ERROR } from './ending';
import { Keys, secretsInLogin } from './keys';
import type { Launch } from './launch';
import { Listener } from './listener';

const LIVE_EVERY_MS = 500;
/** A fresh home names nobody, and git then refuses to commit. */
const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: 'Agent',
  GIT_AUTHOR_EMAIL: 'agent@example.invalid',
  GIT_COMMITTER_NAME: 'Agent',
  GIT_COMMITTER_EMAIL: 'agent@example.invalid',
};

export interface AgentOrder {
  setup: Setup;
  launch: Launch;
  /** The agent gets this, and what its setup names. */
  policy: SandboxPolicy;
  /** Its `WORKSPACE` has to be filled already. */
  scratch: string;
  instruction: string;
  minutes: number;
  using: ReturnType<typeof usingEnvironment>;
  onOutput: (text: string) => void;
}

export interface AgentRun {
  facts: RunFacts;
  keys: Keys;
  log: KeptLog;
  /** What a command that is no preset printed on standard output. */
  printed: { masked: string; unmasked: string };
  /** How it ended, if not well, and what the sandbox refused it. */
  warnings: string[];
  /** Why the run does not count, if it does not. */
  fault?: string;
}

/** The agent may have logged in anew, and the new keys are as secret as the old. */
function withNewLogin(keys: Keys, home: string, login: string | undefined): Keys {
  const file = login && path.join(home, login);
  const stat = file ? fs.lstatSync(file, { throwIfNoEntry: false }) : undefined;
  if (!file || !stat?.isFile() || stat.size > 1 << 20) return keys;
  return new Keys([...keys.values, ...secretsInLogin(fs.readFileSync(file, 'utf8'))]);
}

export async function runAgent(
  library: Library,
  order: AgentOrder,
  progress: Progress,
): Promise<AgentRun | { error: string }> {
  const { setup, launch, policy, scratch, minutes, using } = order;
  const { signal } = progress;
  const preset = presetOf(setup);
  const cwd = path.join(scratch, WORKSPACE);
  const home = path.join(scratch, 'home');
  const input = path.join(scratch, 'instruction.md');
  writeEntries(folderOf(Object.entries(launch.files).map(([name, text]) => [name, fileOf(text)])), home);
  fs.writeFileSync(input, order.instruction);

  const listener = new Listener(launch.keys, preset);
  const refused = new Set<string>();
  const own: SandboxPolicy = {
    ...policy,
    workplace: cwd,
    limits: limitsOf(setup),
    allowed: [...(policy.allowed ?? []), ...launch.allowed],
    variables: [...(policy.variables ?? []), ...launch.variables],
    network: launch.network && { ...launch.network, onRefused: (at) => void (refused.size < 100 && refused.add(at)) },
  };
  const live = setInterval(() => {
    try {
      order.onOutput(listener.shown.text());
    } catch {
      // If the library cannot be written, the same call at the end says so.
    }
  }, LIVE_EVERY_MS);
  let started = Date.now();
  let outcome: Outcome;
  try {
    outcome = await runSandboxed(
      {
        command: launch.command,
        cwd,
        writable: [cwd, home],
        readable: [input, ...using.readable],
        programs: using.programs,
        env: {
          ...GIT_IDENTITY,
          ...using.env,
          ...launch.env,
          HOME: home,
          CUTPOINT_INSTRUCTION: input,
        },
        input,
        onOutput: (chunk, stream) => listener.add(chunk, stream),
        onStart: () => (started = Date.now()),
        outputLimit: OUTPUT_LIMIT,
        timeoutMs: minutes * 60_000,
        signal,
      },
      setup.gpus ? withGpus(own) : own,
    );
  } finally {
    clearInterval(live);
    listener.end();
    order.onOutput(listener.shown.text());
  }
  if (outcome.state === 'could-not-start') return { error: `The agent was not started. ${outcome.reason}` };

  const { tokens, cost } = listener.account;
  const ending = outcome.state === 'exited' ? { exitCode: outcome.exitCode } : { timedOut: true };
  const facts = { started, seconds: (Date.now() - started) / 1000, ...ending, tokens, cost };
  const keys = withNewLogin(launch.keys, home, launch.login);
  const output = keys.mask(listener.shown.text());
  order.onOutput(output);
  const log = await keepAgentLog(library, home, keys, progress);
  const refusals = refused.size > 0 ? [`The sandbox refused the agent ${listSome([...refused])}.`] : [];
  const usedTools = log.session?.entries.some(({ tool }) => tool) === true;
  const fault = faultOf(outcome, preset && listener.account, usedTools);
  const last = output.trim().slice(-SHOWN_IN_ERROR).toWellFormed();
  return {
    facts,
    keys,
    log,
    printed: { masked: keys.mask(listener.stdout.text()).trim(), unmasked: listener.unmasked.text().trim() },
    warnings: [...describeEnding(outcome, minutes), ...refusals],
    fault: fault && [fault, ...refusals].join(' ') + (last && !fault.includes(last) ? `\n${last}` : ''),
  };
}
