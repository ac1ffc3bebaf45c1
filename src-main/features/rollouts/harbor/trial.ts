// Converts one Harbor trial into a rollout's setup, measurements and outcome.
import path from 'node:path';
import { z } from 'zod';
import { badInput, CutpointError } from '../../../lib/errors';
import { tryStat } from '../../../lib/node/disk';
import { oneLine } from '../../../lib/words';
import { diffFolders, type Folder, sha256Hex, toFolder } from '../../../platform/folders/folder';
import { scanFolder } from '../../../platform/folders/scan';
import { type RunFacts, Setup } from '../../agents/shared/setup';
import { requireRubric } from '../../grading/shared/rubric-text';
import { computeScore, type GradedItem } from '../../grading/shared/verdict';
import { type Task, taskPart } from '../../tasks/task';
import type { GradedDelivery } from '../store';
import { HARBOR_LOGS, HARBOR_PATHS, VerdictFile } from './contract';
import { findInTrial, type HarborTrial, readTrialJson, type TrialResult } from './job-folder';
import { withRestoredPaths } from './untouched-files';

const CONTROLS: Record<string, Setup['agent']> = { nop: 'nothing', oracle: 'reference' };

/**
 * After these the agent had its chance, so its work is graded as it stands. Any other exception is an error. That
 * includes a non-zero exit code, which is all that Harbor reports of an API fault whose wording it does not know.
 */
const GRADABLE_EXCEPTIONS = new Set([
  'AgentTimeoutError',
  'ContextWindowExceededError',
  'ContextLengthExceededError',
  'OutputTokenExceededError',
  'OutputLengthExceededError',
  'AgentSafetyRefusalError',
  'ContentPolicyViolationError',
]);

/** Some agents end with the fault as their last message, and exit with 0. */
const API_FAULT = /^API Error\b.*/;

const Manifest = z.array(z.object({ source: z.string(), status: z.string() }));

/** Agents that differ in their options are different setups. An option that may be a secret shows only as a hash. */
export function toTrialSetup({ agent_info: agent, config }: TrialResult): Setup {
  const options = Object.entries(config?.agent?.kwargs ?? {}).sort(([a], [b]) => a.localeCompare(b, 'en'));
  const shown = options.map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    const plain = /^[\w.-]{1,16}$/.test(text) && !/key|secret|password|auth|token$/i.test(name);
    return `${name}=${plain ? text : `#${sha256Hex([text]).slice(0, 6)}`}`;
  });
  const model = agent.model_info?.name.trim() || undefined;
  const name = [agent.name, model, ...shown].join(' ').replace(/[\s\p{Cc}]+/gu, ' ');
  const short = name.length > 200 ? `${oneLine(name, 190)} #${sha256Hex([name]).slice(0, 6)}` : name;
  return Setup.parse({
    name: short,
    agent: Object.hasOwn(CONTROLS, agent.name) ? CONTROLS[agent.name] : 'external',
    model,
  });
}

export function toTrialFacts(result: TrialResult): RunFacts {
  const { agent_execution: timing, agent_result: spent, exception_info: exception } = result;
  const started = Date.parse(timing?.started_at ?? '') || undefined;
  const finished = Date.parse(timing?.finished_at ?? '') || undefined;
  const input = spent?.n_input_tokens ?? undefined;
  const output = spent?.n_output_tokens ?? undefined;
  const cached = spent?.n_cache_tokens ?? undefined;
  return {
    started,
    seconds: started !== undefined && finished !== undefined ? (finished - started) / 1000 : undefined,
    timedOut: exception?.exception_type === 'AgentTimeoutError',
    tokens: input !== undefined && output !== undefined ? { input, output, cached } : undefined,
    cost: spent?.cost_usd ?? undefined,
  };
}

/** Names a trial in its result or its error, which is how a later import recognises it. */
export const trialLabel = ({ name, result }: HarborTrial): string => `Harbor trial ${name} (${result.id})`;

const trialError = (message: string): CutpointError => badInput(message);

function toGradedItems(file: VerdictFile, task: Task, digest: string, { verifier_result }: TrialResult): GradedItem[] {
  const rubric = requireRubric(task.text.rubric).items;
  const items = rubric.flatMap(({ id, text, source, dimension }, index) => {
    const found = file.items[index];
    return found?.id === id ? { text, source, dimension, ...found } : [];
  });
  if (file.digest !== digest || items.length !== rubric.length || file.items.length !== rubric.length) {
    throw trialError("Its verdicts are not those of this task's rubric.");
  }
  const reward = verifier_result?.rewards?.reward;
  const { allPass } = computeScore(items);
  if (reward !== undefined && (allPass === null || reward !== Number(allPass))) {
    throw trialError(`Its reward of ${reward} contradicts its verdicts, so something else wrote one of them.`);
  }
  return items;
}

function readDeliveredFiles(
  { folder }: HarborTrial,
  { restored }: VerdictFile,
  workspace: Folder,
): { files: Folder; warnings: string[] } {
  const manifest = readTrialJson(folder, 'artifacts/manifest.json', Manifest);
  const status = manifest?.find(({ source }) => source === HARBOR_PATHS.workspace)?.status;
  if (status === 'failed' || status === 'skipped') {
    throw trialError("Harbor could not collect the workspace, so the verifier did not see the agent's work.");
  }
  const root = findInTrial(folder, path.posix.join('artifacts', HARBOR_PATHS.workspace));
  if (root !== undefined && tryStat(root)?.isDirectory()) {
    const scan = scanFolder(root, { tracked: workspace.entries.keys() });
    const warnings = scan.unreadable.map((name) => `${name} cannot be read.`);
    return { files: withRestoredPaths(scan, restored, workspace), warnings };
  }
  // The whole folder is listed as not kept, so that a later check is not told that the agent deleted everything.
  const warning = 'The job folder lacks the delivered files, so only the verdicts were imported.';
  return { files: { ...toFolder(), leftOut: [''] }, warnings: [warning] };
}

/** Whether the log or the token count shows that no model answered. An agent that reports neither may have had one. */
function isUnanswered({ agent_info: agent, agent_result: spent }: TrialResult, file: VerdictFile): boolean {
  if (Object.hasOwn(CONTROLS, agent.name) || file.message || file.commands?.length) return false;
  return (spent?.n_output_tokens ?? file.commands?.length) === 0;
}

function readDelivery(trial: HarborTrial, task: Task, digest: string): GradedDelivery {
  const { exception_info: exception } = trial.result;
  const ending = exception && `${exception.exception_type}: ${oneLine(exception.exception_message, 300)}`;
  if (ending && !GRADABLE_EXCEPTIONS.has(exception.exception_type)) throw trialError(ending);
  const file = readTrialJson(trial.folder, HARBOR_LOGS.verdicts, VerdictFile);
  if (!file) throw trialError(`The verifier wrote no verdicts; see verifier/test-stdout.txt. ${ending ?? ''}`.trim());

  const workspace = taskPart(task, 'workspace');
  const { files, warnings } = readDeliveredFiles(trial, file, workspace);
  // Harbor has a name for the faults that are the agent's own doing, such as a full context window.
  const fault = (!exception || exception.exception_type === 'AgentTimeoutError') && API_FAULT.exec(file.message ?? '');
  if (fault) throw trialError(`The agent was cut off. ${oneLine(fault[0], 300)}`);
  if (isUnanswered(trial.result, file) && (files.root === undefined || diffFolders(workspace, files).length === 0))
    throw trialError(`The agent never got an answer from its model. ${ending ?? ''}`.trim());
  return {
    items: toGradedItems(file, task, digest, trial.result),
    sandboxed: true,
    delivery: {
      label: trialLabel(trial),
      files,
      message: file.message,
      commands: file.commands,
      warnings: [...file.warnings, ...warnings],
    },
  };
}

/** A trial whose verdicts cannot be trusted is an error, and never counts as the agent's failure. */
export function readTrialOutcome(trial: HarborTrial, task: Task, digest: string): GradedDelivery | { error: string } {
  try {
    return readDelivery(trial, task, digest);
  } catch (error) {
    if (!(error instanceof CutpointError)) throw error;
    return { error: `${trialLabel(trial)}: ${error.message}` };
  }
}
