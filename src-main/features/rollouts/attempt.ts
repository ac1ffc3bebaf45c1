// One run of an agent on a fresh copy of a task's workspace, and the delivery that it left.
import path from 'node:path';
import type { Progress } from '../../lib/progress';
import type { Library } from '../../platform/library/library';
import { environmentAccess, shareBuildCache } from '../../platform/sandbox/environment';
import { type SandboxPolicy, WORKSPACE_FOLDER } from '../../platform/sandbox/sandbox';
import type { KeyMasker } from '../../platform/secrets/key-masker';
import { prepareLaunch } from '../agents/launch';
import { findPreset } from '../agents/presets';
import { runAgent } from '../agents/run-agent';
import { DEFAULT_MINUTES, type RunFacts, type Setup } from '../agents/shared/setup';
import type { Delivery } from '../grading/context';
import { canSpareFiles, SpareFiles } from '../grading/execution/spare-files';
import { formatTranscript } from '../grading/judge/transcript';
import { maskDeliveredFiles } from '../results/mask-delivery';
import type { LoggedDelivery } from '../results/store';
import { closingMessage, describeNotice, listCommands } from '../sessions/shared/session';
import { type Task, taskPart } from '../tasks/task';
import { renderArmInstruction } from './arm-instruction';
import { collectDelivery } from './collect';
import { toArm } from './shared/arms';
import { describeRollout, type RolloutKey } from './shared/suite';
import { stageWorkspace } from './staging';

export interface AttemptInput {
  rollout: Omit<RolloutKey, 'task'>;
  task: Task;
  setup: Setup;
  /** The policy of the task's checks. The agent gets that, plus what its setup allows. */
  policy: SandboxPolicy;
  /** The environment variables that the suite passes through. */
  variables: string[];
  /** An empty folder, which has to stay until the delivery is graded. */
  scratch: string;
  onOutput: (text: string) => void;
}

export interface RolloutAttempt {
  facts: RunFacts;
  session?: string;
  /** `delivery` has the agent's keys masked, and `unmasked` is for checks alone. */
  outcome:
    | { delivery: LoggedDelivery; unmasked?: LoggedDelivery & Pick<Delivery, 'spare'>; workplace?: string }
    | { error: string };
  keys: KeyMasker;
}

export async function attemptRollout(
  library: Library,
  input: AttemptInput,
  progress: Progress,
): Promise<RolloutAttempt> {
  const { rollout, task, setup, policy, scratch, onOutput } = input;
  const cwd = path.join(scratch, WORKSPACE_FOLDER);
  const launch = await prepareLaunch(setup, input.variables);
  const preset = findPreset(setup);
  const environment = await policy.environment?.(progress.signal);
  const staged = await stageWorkspace(task, cwd, environment, progress.signal);
  const spare = canSpareFiles(cwd, policy) ? new SpareFiles(staged.files, cwd, environment) : undefined;
  const instruction = renderArmInstruction(task, toArm(rollout));
  const minutes = setup.minutes ?? task.text.limits.minutes ?? DEFAULT_MINUTES;
  const extras = environmentAccess(environment, cwd);
  extras.env.CUTPOINT_ROUND = `${rollout.round}`;
  const buildCache = environment && (await shareBuildCache(environment, policy, scratch));
  const agentInput = { setup, launch, policy, scratch, instruction, minutes, extras, buildCache, onOutput };
  const run = await runAgent(library, agentInput, progress);
  if ('error' in run) return { facts: {}, keys: launch.keys, outcome: run };

  const { facts, keys, log } = run;
  if (run.failure) return { facts, keys, session: log.id, outcome: { error: run.failure } };
  const workspace = taskPart(task, 'workspace');
  const collected = collectDelivery({ cwd, root: path.join(scratch, 'delivered') }, { workspace, staged, keys, spare });
  const masked = maskDeliveredFiles(collected.files, workspace, keys);

  const entries = log.session?.entries;
  const printed = preset ? undefined : run.printed.masked;
  const delivery = {
    label: describeRollout(rollout),
    files: masked.files,
    // Empty means that the agent was stopped before a closing message. Undefined means that the message is unknown.
    message: entries ? (closingMessage(entries) ?? '') : printed,
    commands: log.unmasked?.commands.map((line) => keys.mask(line)) ?? (entries && listCommands(entries)),
    log: log.session && formatTranscript(log.session),
    warnings: [
      ...run.warnings,
      ...staged.warnings,
      ...collected.warnings,
      ...masked.warnings,
      ...log.warnings,
      ...(preset && !log.session && log.warnings.length === 0 ? ['The agent left no log.'] : []),
      ...(log.session?.notices.map((notice) => `In the agent's log: ${describeNotice(notice)}`) ?? []),
    ],
  };
  const unmasked = {
    ...delivery,
    files: collected.files,
    spare,
    message: (entries || preset ? log.unmasked?.message : run.printed.unmasked) ?? delivery.message,
    commands: log.unmasked?.commands ?? delivery.commands,
  };
  return { facts, keys, session: log.id, outcome: { delivery, unmasked, workplace: cwd } };
}
