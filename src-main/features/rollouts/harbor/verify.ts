// Grades a trial inside Harbor's verifier container. Its checks run as a user who cannot reach the rubric.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError } from '../../../lib/errors';
import { removeScratch, requireFolder, tryStat, withScratch } from '../../../lib/node/disk';
import type { Folder } from '../../../platform/folders/folder';
import { scanFolder, withGitFolder } from '../../../platform/folders/scan';
import { openModel } from '../../../platform/llm/gateway';
import { buildEnvironment, type TaskEnvironment } from '../../../platform/sandbox/environment';
import type { SandboxPolicy } from '../../../platform/sandbox/sandbox';
import type { Delivery } from '../../grading/context';
import { gradeItems } from '../../grading/grade';
import { formatTranscript } from '../../grading/judge/transcript';
import { computeScore, describeOutcome, describeShare } from '../../grading/shared/verdict';
import { readLog } from '../../sessions/read';
import { closingMessage, describeNotice, listCommands } from '../../sessions/shared/session';
import { createCheckUserRunner } from './check-user';
import { HARBOR_FORMAT, HARBOR_LOGS, type HarborPaths, type VerdictFile, VerifierTask } from './contract';
import { listUntouchedSetupFiles, listUntouchedStaged, withRestoredPaths } from './untouched-files';

/** Each command gets its own. The last two would make a set-up install outside the environment. */
const NOT_FROM_IMAGE = ['HOME', 'TMPDIR', 'PWD', 'OLDPWD', 'GOPATH', 'CARGO_HOME'];

/** Harbor averages a lone key whatever its name, so any other value would count as a success. */
const NO_REWARD = { undecided: 0 };

/** Commands get the variables that the image sets, and none that came with the job, such as a judge's key. */
function containerPolicy(paths: HarborPaths, { panel }: VerifierTask): SandboxPolicy {
  const withheld = [...NOT_FROM_IMAGE, ...(panel?.models.map(({ keyVariable }) => keyVariable) ?? [])];
  const names = tryStat(paths.variables) ? fs.readFileSync(paths.variables, 'utf8').split('\n') : [];
  return { hidden: [], off: true, variables: names.filter((name) => !withheld.includes(name)) };
}

interface OpenTask extends VerifierTask {
  workspace: Folder;
  checks: Folder;
  attachments: Folder;
  reference?: Folder;
  /** Built with the image, and found there afterwards. */
  environment?: TaskEnvironment;
}

async function withTask<T>(paths: HarborPaths, work: (task: OpenTask) => Promise<T>): Promise<T> {
  const task = VerifierTask.parse(JSON.parse(fs.readFileSync(path.join(paths.tests, 'task.json'), 'utf8')));
  return withScratch(async (scratch) => {
    const unpack = (name: string): Folder => {
      const folder = path.join(scratch, name);
      fs.mkdirSync(folder);
      execFileSync('tar', ['-xf', path.join(paths.tests, `${name}.tar`), '-C', folder, '--no-same-owner']);
      // No `root`, as for a stored folder: what was left out of it is not on this disk either.
      const tracked = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
      return { ...withGitFolder(scanFolder(folder, { tracked })), root: undefined };
    };
    const workspace = { ...unpack('workspace'), leftOut: task.leftOut };
    const { setup: command, warmUp } = task;
    const input = command && { command, warmUp, hosts: [], secrets: [], workspace, place: paths.environment };
    const environment = input ? await buildEnvironment(input, containerPolicy(paths, task)) : undefined;
    const checks = unpack('checks');
    const attachments = unpack('attachments');
    const reference = tryStat(path.join(paths.tests, 'reference.tar')) && unpack('reference');
    return work({ ...task, workspace, checks, attachments, reference, environment });
  });
}

/** Runs the task's set-up command, while the image is built and there still is a network. */
export function prepareVerifier(paths: HarborPaths): Promise<void> {
  return withTask(paths, () => Promise.resolve());
}

/** Without a log, the items that look in the message or the commands stay ungraded. */
async function readTrajectory(log: string): Promise<Omit<Delivery, 'files'> & { warnings: string[] }> {
  if (!tryStat(log)) return { warnings: [] };
  try {
    const session = await readLog(log);
    const { entries, notices } = session;
    const warnings = notices.map((notice) => `In the delivery's log: ${describeNotice(notice)}`);
    return {
      message: closingMessage(entries),
      commands: listCommands(entries),
      log: formatTranscript(session),
      warnings,
    };
  } catch (error) {
    if (!(error instanceof CutpointError)) throw error;
    return { warnings: [`The agent's log cannot be read: ${error.message}`] };
  }
}

/** Writes the verdicts, and a reward unless an ungraded item could still decide it. Returns lines to print. */
export async function verifyTrial(paths: HarborPaths): Promise<string[]> {
  const inLogs = (name: string): string => path.join(paths.logs, name);
  for (const name of [HARBOR_LOGS.verdicts, HARBOR_LOGS.reward, 'verifier/reward.txt']) removeScratch(inLogs(name));
  fs.mkdirSync(path.dirname(inLogs(HARBOR_LOGS.verdicts)), { recursive: true });
  const root = requireFolder(paths.workspace, "Harbor did not hand over the agent's work:");
  const { warnings, log, ...recorded } = await readTrajectory(inLogs(HARBOR_LOGS.trajectory));

  return withTask(paths, async (task) => {
    const { digest, items, staged, environment, instruction, workspace, attachments, checks, reference } = task;
    const panel = task.panel && { ...task.panel, models: task.panel.models.map((settings) => openModel(settings)) };
    const scan = scanFolder(root, { tracked: workspace.entries.keys() });
    const restored = [
      ...listUntouchedStaged(scan, workspace, staged),
      ...(environment ? listUntouchedSetupFiles(scan, environment, root) : []),
    ];
    const sandbox = {
      ...containerPolicy(paths, task),
      confine: createCheckUserRunner([paths.tests, paths.logs, root]),
      environment: environment && (() => Promise.resolve(environment)),
    };
    const delivery = { files: withRestoredPaths(scan, restored, workspace), ...recorded, log };
    const context = { instruction, workspace, attachments, checks, reference, sandbox, panel };
    const graded = await gradeItems(items, delivery, context);

    const file: VerdictFile = { format: HARBOR_FORMAT, digest, items: graded, ...recorded, restored, warnings };
    fs.writeFileSync(inLogs(HARBOR_LOGS.verdicts), `${JSON.stringify(file, null, 2)}\n`);
    const score = computeScore(graded);
    // Harbor hands over an empty folder when it fails to collect one. The import can tell, from its manifest.
    const isEmpty = workspace.entries.size > 0 && fs.readdirSync(root).length === 0;
    const rewarded = score.allPass !== null && !isEmpty;
    // Without the file Harbor reports an error of its own, which can take the place of the one that ended the agent.
    const rewards = rewarded ? { reward: Number(score.allPass) } : NO_REWARD;
    fs.writeFileSync(inLogs(HARBOR_LOGS.reward), `${JSON.stringify(rewards)}\n`);
    return [
      ...graded.map(({ verdict, id }) => `${verdict.padEnd(15)}${id}`),
      `${describeOutcome(score)}: ${describeShare(score)}.`,
      ...(isEmpty ? [`${root} is empty, so Harbor may have failed to collect it.`] : []),
      ...(rewarded ? [] : ['The trial is undecided. `cutpoint harbor import` reads the verdicts.']),
    ];
  });
}
