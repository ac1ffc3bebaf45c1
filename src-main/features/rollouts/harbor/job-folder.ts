// Reads a Harbor job's folder, whether the job has finished or not.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { badInput, CutpointError, errorMessage } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { isWithin, readTextFile, realPath, requireFolder, tryStat } from '../../../lib/node/disk';
import { comparePaths } from '../../../lib/paths';
import { listSome, oneLine } from '../../../lib/words';

const Timing = z.object({ started_at: z.string().nullish(), finished_at: z.string().nullish() });
const figure = z.number().nonnegative().nullish();

/** The part of a trial's `result.json` that is used. */
const TrialResult = Timing.extend({
  id: z.string(),
  task_name: z.string(),
  config: z.object({ agent: z.object({ kwargs: z.record(z.string(), z.unknown()).nullish() }).nullish() }).nullish(),
  agent_info: z.object({ name: z.string().min(1), model_info: z.object({ name: z.string() }).nullish() }),
  agent_result: z
    .object({ n_input_tokens: figure, n_cache_tokens: figure, n_output_tokens: figure, cost_usd: figure })
    .nullish(),
  agent_execution: Timing.nullish(),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number()).nullish() }).nullish(),
  exception_info: z.object({ exception_type: z.string(), exception_message: z.string() }).nullish(),
});
export type TrialResult = z.infer<typeof TrialResult>;

export interface HarborTrial {
  name: string;
  folder: string;
  result: TrialResult;
}

export interface SkippedTrial {
  trial: string;
  reason: string;
}

export interface JobFolder {
  name: string;
  /** In the order in which they started. */
  trials: HarborTrial[];
  skipped: SkippedTrial[];
  /** Trials that the job planned, and that have no folder. */
  notStarted: number;
}

/** The path of a file in a trial, if it exists. An agent can leave links, so one that leads out is an error. */
export function findInTrial(folder: string, name: string): string | undefined {
  const file = path.join(folder, name);
  if (!tryStat(file)) return undefined;
  if (isWithin(folder, realPath(file))) return file;
  throw badInput(`Its ${name} is a link that leads out of the trial's folder.`);
}

/** Undefined if the file is not there. */
export function readTrialJson<Value>(folder: string, name: string, schema: z.ZodType<Value>): Value | undefined {
  const file = findInTrial(folder, name);
  if (file === undefined) return undefined;
  if (fs.statSync(file).size > LIMITS.lineBytes) throw new CutpointError('too-large', `Its ${name} is too large.`);
  try {
    return schema.parse(JSON.parse(readTextFile(file, 'The file')));
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error).replace(/[✖→] /g, '') : errorMessage(error);
    throw badInput(`Its ${name} is cut off or not valid: ${oneLine(why, 160)}`);
  }
}

const has = (folder: string, name: string): boolean => tryStat(path.join(folder, name)) !== undefined;

function listFolders(folder: string): string[] {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith('.') && tryStat(path.join(folder, entry.name))?.isDirectory())
    .map(({ name }) => name)
    .sort(comparePaths);
}

function isTrial(folder: string): boolean {
  const named = /__[\da-z]{7}$/i.test(folder);
  return named || has(folder, 'trial.log') || (has(folder, 'result.json') && has(folder, 'agent'));
}

const listTrials = (job: string): string[] => listFolders(job).filter((name) => isTrial(path.join(job, name)));

function suggestJobFolder(job: string): string {
  if (isTrial(job)) return 'It is one trial: give the folder above it.';
  const jobs = listFolders(job).filter((name) => listTrials(path.join(job, name)).length > 0);
  if (jobs.length > 0) return `Give one of the jobs in it: ${listSome(jobs)}.`;
  return 'Give the folder that `harbor run` made under jobs/.';
}

/** Harbor rewrites the job's own result after every trial, so it may be missing or truncated. */
function readPlannedCount(job: string): number {
  try {
    return readTrialJson(job, 'result.json', z.object({ n_total_trials: z.int() }))?.n_total_trials ?? 0;
  } catch (error) {
    if (error instanceof CutpointError) return 0;
    throw error;
  }
}

export function readJobFolder(given: string): JobFolder {
  const job = requireFolder(given, 'The Harbor job');
  const names = listTrials(job);
  if (names.length === 0) throw badInput(`${given} holds no Harbor trials. ${suggestJobFolder(job)}`);

  const byId = new Map<string, HarborTrial>();
  const skipped: SkippedTrial[] = [];
  for (const name of names) {
    const folder = realPath(path.join(job, name));
    try {
      if (!isWithin(job, folder)) throw badInput("It is a link out of the job's folder.");
      const result = readTrialJson(folder, 'result.json', TrialResult);
      const original = result && byId.get(result.id);
      if (!result) skipped.push({ trial: name, reason: 'It has not finished: there is no result.json.' });
      else if (original) skipped.push({ trial: name, reason: `It is a copy of ${original.name}.` });
      else byId.set(result.id, { name, folder, result });
    } catch (error) {
      if (!(error instanceof CutpointError)) throw error;
      skipped.push({ trial: name, reason: error.message });
    }
  }
  const trials = [...byId.values()].sort((a, b) => comparePaths(a.result.started_at ?? '', b.result.started_at ?? ''));
  return { name: path.basename(job), trials, skipped, notStarted: Math.max(0, readPlannedCount(job) - names.length) };
}
