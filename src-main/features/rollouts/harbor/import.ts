// Imports a Harbor job as rollouts of a suite. Importing it again adds only the trials that have finished since.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { badInput, isSkippable } from '../../../lib/errors';
import { withScratch } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import { count } from '../../../lib/words';
import type { Library } from '../../../platform/library/library';
import { formatTranscript } from '../../grading/judge/transcript';
import { type ImportedLog, importLog } from '../../sessions/store/import-log';
import { type Arm, toArmFlags } from '../shared/arms';
import type { Rollout, RolloutKey, Suite } from '../shared/suite';
import { findRollout, getRollout, listRolloutLabels, recordRollout } from '../store';
import { createSuite, findSuite, getSuite, pinTask } from '../suite-store';
import { HARBOR_LOGS, parseHarborName } from './contract';
import { findTasksByDigest, type PinnedTask } from './digest';
import { findInTrial, type HarborTrial, readJobFolder, readTrialJson, type SkippedTrial } from './job-folder';
import { readTrialOutcome, toTrialFacts, toTrialSetup, trialLabel } from './trial';

export interface ImportedTrial {
  trial: string;
  rollout: Rollout;
  /** False if an earlier import had it already. */
  added: boolean;
  warnings: string[];
}

export interface ImportedJob {
  suite: Pick<Suite, 'id' | 'name'>;
  trials: ImportedTrial[];
  skipped: SkippedTrial[];
  /** Trials that the job planned, and that have no folder. */
  notStarted: number;
}

const Trajectory = z.record(z.string(), z.unknown());

function describeSkip(name: string): string {
  return parseHarborName(name)
    ? `The library lacks its task, ${name}. Add the task folder or suite that was exported, unchanged, and import again.`
    : `Its task, ${name}, was not exported by Cutpoint.`;
}

/** Sessions are identified by their ids, which a trajectory may lack or share, so each gets its trial's id. */
async function importTrajectory(
  library: Library,
  trial: HarborTrial,
  progress: Progress,
): Promise<ImportedLog | undefined> {
  const trajectory = readTrialJson(trial.folder, HARBOR_LOGS.trajectory, Trajectory);
  if (!trajectory) return undefined;
  const agent = path.dirname(HARBOR_LOGS.trajectory);
  return withScratch((scratch) => {
    // Sub-agents and continuations are files beside it.
    for (const entry of fs.readdirSync(findInTrial(trial.folder, agent) ?? scratch, { withFileTypes: true })) {
      if (entry.isFile() && entry.name.endsWith('.json')) {
        fs.copyFileSync(path.join(trial.folder, agent, entry.name), path.join(scratch, entry.name));
      }
    }
    const log = path.join(scratch, path.basename(HARBOR_LOGS.trajectory));
    fs.rmSync(log, { force: true });
    fs.writeFileSync(log, JSON.stringify({ ...trajectory, trajectory_id: trial.result.id }));
    return importLog(library, log, progress);
  });
}

class JobImport {
  /** The suite's rollouts that came from Harbor, by their trial's label. */
  private readonly earlier: Map<string, string>;
  /** The rollouts that belong to this job's trials. */
  private readonly own: Set<string | undefined>;

  constructor(
    private readonly library: Library,
    private readonly suite: string,
    trials: HarborTrial[],
    private readonly progress: Progress,
  ) {
    const labels = listRolloutLabels(library, suite);
    // An error's text starts with the label.
    this.earlier = new Map(labels.map(({ id, label }) => [label.replace(/(?<=\)): [^]*/, ''), id]));
    this.own = new Set(trials.map((trial) => this.earlier.get(trialLabel(trial))));
  }

  /** Harbor does not number its trials. A retry (one with verdicts) may take the round of another job's error. */
  private findFreeRound(key: Omit<RolloutKey, 'round'>, isRetry: boolean): number {
    for (let round = 1; ; round++) {
      const holder = findRollout(this.library, this.suite, { ...key, round });
      if (!holder || (isRetry && holder.state === 'error' && !holder.result && !this.own.has(holder.id))) return round;
    }
  }

  async add(trial: HarborTrial, task: PinnedTask, digest: string, arm: Arm): Promise<ImportedTrial> {
    const { library, suite, progress } = this;
    const knownId = this.earlier.get(trialLabel(trial));
    const known = knownId === undefined ? undefined : getRollout(library, knownId);
    if (known?.state === 'done') return { trial: trial.name, rollout: known, added: false, warnings: [] };

    const setup = toTrialSetup(trial.result);
    const outcome = readTrialOutcome(trial, task, digest);
    const warnings = 'error' in outcome ? [] : outcome.delivery.warnings;
    const log = await importTrajectory(library, trial, progress).catch((error: unknown) => {
      if (!isSkippable(error)) throw error;
      warnings.push(`The agent's log was not kept: ${error.message}`);
      return undefined;
    });
    if (log && 'delivery' in outcome) outcome.delivery.log = formatTranscript(log.session);
    const flags = toArmFlags(arm);
    const round =
      known?.round ?? this.findFreeRound({ task: task.id, setup: setup.name, ...flags }, !('error' in outcome));
    const key = { suite, task: task.id, setup, round, ...flags };
    const finished = { ...toTrialFacts(trial.result), ...key, outcome, session: log?.id };
    const { rollout } = await recordRollout(library, finished, progress);
    this.own.add(rollout.id);
    return { trial: trial.name, rollout, added: !known || rollout.state === 'done', warnings };
  }
}

/** Refuses a task of which the suite holds another version, since their verdicts would be pooled. */
function ensurePinned(library: Library, suite: string, { id, version }: PinnedTask): void {
  const pinned = getSuite(library, suite).tasks.find(({ task }) => task === id)?.version;
  if (pinned === undefined) return pinTask(library, suite, { task: id, version });
  if (pinned === version) return;
  const versions = `It ran version ${version} of ${id}, and the suite holds version ${pinned}`;
  throw badInput(`${versions}. Import the job into another suite.`);
}

/** `into` is a suite's id or name, and by default the job's name. It is made if the library lacks it. */
export async function importHarborJob(
  library: Library,
  folder: string,
  into: string | undefined,
  progress: Progress,
): Promise<ImportedJob> {
  const { name, trials, skipped, notStarted } = readJobFolder(folder);
  const existing = findSuite(library, into ?? name);
  const digests = new Set(trials.flatMap(({ result }) => parseHarborName(result.task_name)?.digest ?? []));
  const tasks = await findTasksByDigest(library, digests, existing?.tasks ?? []);
  const usable = trials.flatMap((trial) => {
    const mark = parseHarborName(trial.result.task_name);
    const task = mark && tasks.get(mark.digest);
    if (!task) skipped.push({ trial: trial.name, reason: describeSkip(trial.result.task_name) });
    return task ? { trial, task, ...mark } : [];
  });
  if (usable.length === 0) {
    const reasons = [...new Set(skipped.map(({ reason }) => `\n  ${reason}`))].slice(0, 10).join('');
    throw badInput(`Nothing was imported from ${count(skipped.length, 'trial')}:${reasons}`);
  }

  const suite = existing ?? createSuite(library, into ?? name, []);
  const importing = new JobImport(library, suite.id, trials, progress);
  const imported: ImportedTrial[] = [];
  for (const [index, { trial, task, digest, arm }] of usable.entries()) {
    progress.report(trial.name, index / usable.length);
    try {
      ensurePinned(library, suite.id, task);
      imported.push(await importing.add(trial, task, digest, arm));
    } catch (error) {
      if (!isSkippable(error)) throw error;
      skipped.push({ trial: trial.name, reason: error.message });
    }
  }
  return { suite: { id: suite.id, name: suite.name }, trials: imported, skipped, notStarted };
}
