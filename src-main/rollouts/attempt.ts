// One run of an agent on a fresh copy of a task's workspace, and whether it counts.
import path from 'node:path';
import { transcriptOf } from '../grading/judge/transcript';
import { renderInstruction } from '../model/instruction';
import type { Progress } from '../model/job';
import { closingMessage, commandsRun, describeNotice } from '../model/session';
import { DEFAULT_MINUTES, describeRollout, type Rollout, type RunFacts, type Setup } from '../model/suite';
import type { Library } from '../platform/library/library';
import { usingEnvironment } from '../platform/sandbox/environment';
import { type SandboxPolicy, WORKSPACE } from '../platform/sandbox/sandbox';
import type { LoggedDelivery } from '../tasks/results';
import { partOf, type Task } from '../tasks/task';
import { presetOf } from './agents';
import { collectDelivery } from './collect';
import type { Keys } from './keys';
import { launchOf } from './launch';
import { maskFiles } from './masking';
import { runAgent } from './run-agent';
import { stageWorkspace } from './staging';

export interface AttemptOrder {
  rollout: Rollout;
  task: Task;
  setup: Setup;
  /** What the task's checks get. The agent gets that, and what its setup names. */
  policy: SandboxPolicy;
  /** The variables that the suite lets in. */
  variables: string[];
  /** An empty folder, which has to stay until the delivery is graded. */
  scratch: string;
  onOutput: (text: string) => void;
}

export interface Attempt {
  facts: RunFacts;
  session?: string;
  /** `delivery` has the agent's keys masked, and `unmasked` is for checks alone. */
  outcome: { delivery: LoggedDelivery; unmasked?: LoggedDelivery; workplace?: string } | { error: string };
  keys: Keys;
}

export async function attempt(library: Library, order: AttemptOrder, progress: Progress): Promise<Attempt> {
  const { rollout, task, setup, policy, scratch, onOutput } = order;
  const cwd = path.join(scratch, WORKSPACE);
  const launch = await launchOf(setup, order.variables);
  const preset = presetOf(setup);
  const environment = await policy.environment?.(progress.signal);
  const staged = await stageWorkspace(task, cwd, environment, progress.signal);
  const instruction = renderInstruction(rollout.withheld ? { ...task.text, background: [] } : task.text);
  const minutes = setup.minutes ?? task.text.limits.minutes ?? DEFAULT_MINUTES;
  const using = usingEnvironment(environment, cwd);
  using.env.CUTPOINT_ROUND = `${rollout.round}`;
  const run = await runAgent(
    library,
    { setup, launch, policy, scratch, instruction, minutes, using, onOutput },
    progress,
  );
  if ('error' in run) return { facts: {}, keys: launch.keys, outcome: run };

  const { facts, keys, log } = run;
  if (run.fault) return { facts, keys, session: log.id, outcome: { error: run.fault } };
  const workspace = partOf(task, 'workspace');
  const collected = collectDelivery({ cwd, root: path.join(scratch, 'delivered') }, { workspace, staged, keys });
  const kept = maskFiles(collected.files, workspace, keys);

  const entries = log.session?.entries;
  const delivery = {
    label: describeRollout(rollout),
    files: kept.files,
    // An agent that was stopped in mid-work said nothing in closing, which is not the same as not being heard.
    message: entries ? (closingMessage(entries) ?? '') : preset ? undefined : run.printed.masked,
    commands: log.unmasked?.commands.map((line) => keys.mask(line)) ?? (entries && commandsRun(entries)),
    log: log.session && transcriptOf(log.session),
    warnings: [
      ...run.warnings,
      ...staged.warnings,
      ...collected.warnings,
      ...kept.warnings,
      ...log.warnings,
      ...(preset && !log.session && log.warnings.length === 0 ? ['The agent left no log.'] : []),
      ...(log.session?.notices.map((notice) => `In the agent's log: ${describeNotice(notice)}`) ?? []),
    ],
  };
  const unmasked = {
    ...delivery,
    files: collected.files,
    message: (entries || preset ? log.unmasked?.message : run.printed.unmasked) ?? delivery.message,
    commands: log.unmasked?.commands ?? delivery.commands,
  };
  return { facts, keys, session: log.id, outcome: { delivery, unmasked, workplace: cwd } };
}
