// Exports tasks as a Harbor dataset. Only `instruction.md` and `environment/` reach the agent.
import fs from 'node:fs';
import path from 'node:path';
import { badInput, CutpointError, notFound } from '../../../lib/errors';
import { hasErrorCode, tryStat, withScratch } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import { warningAbout } from '../../../lib/words';
import { requireOutputFolder, writeOutputFolder } from '../../../platform/folders/write-folder';
import { packageFile } from '../../../platform/locations';
import { findSharedInstall } from '../../environments/recipe/shared-install';
import { isJudged } from '../../grading/grade';
import { runsCommand } from '../../grading/shared/rubric';
import { requireRubric } from '../../grading/shared/rubric-text';
import { renderInstruction } from '../../tasks/shared/instruction';
import { type Task, taskPart } from '../../tasks/task';
import { renderArmInstruction } from '../arm-instruction';
import type { Arm } from '../shared/arms';
import { describeStaged, planStaging } from '../staging';
import { writeFolderTar } from './archive';
import { type ExportedPanel, formatHarborName, HARBOR_FORMAT, type VerifierTask } from './contract';
import { computeTaskDigest, trimmedSetupCommand } from './digest';
import { listImageSteps } from './image';
import { panelToExport } from './judges';
import { namePrebuiltImages, type PrebuiltImages, writePrebuiltFiles } from './prebuilt';
import { agentDockerfile, TEST_SCRIPT, verifierDockerfile } from './scripts';
import { writeSolution } from './solution';
import { formatTaskToml, type TaskConfigOptions } from './task-config';

export interface HarborExportOptions extends Omit<TaskConfigOptions, 'images'> {
  /** What a task's Dockerfiles start from, if not from the official images of its toolchains. */
  baseImages: Map<Task, string | undefined>;
  /** The repository that holds the built images, for runners that build none. */
  prebuilt?: string;
  arm: Arm;
  /** The LLM judges. Without them, judged items stay ungraded. */
  panel?: ExportedPanel;
}

export interface ExportedTask {
  /** Its folder in the dataset, and its name in Harbor after `cutpoint/`. */
  name: string;
  task: string;
  version?: number;
  title: string;
  /** With `prebuilt`, the names under which its images have to be pushed. */
  images?: PrebuiltImages;
  warnings: string[];
}

function findVerifierBundle(): string {
  const bundle = packageFile('out', 'verifier', 'verifier.mjs');
  if (tryStat(bundle)) return bundle;
  throw notFound(`The verifier, ${bundle}, is missing. \`npm run build\` makes it.`);
}

function listCaveats(task: Task, { items, panel, setup }: VerifierTask, escaping: string[]): string[] {
  const ungraded = items
    .filter((item) => [item.when?.kind, item.check.kind].includes('person') || (!panel && isJudged(item)))
    .map(({ id }) => id);
  const missing = setup
    ? []
    : taskPart(task, 'workspace').leftOut.filter((name) => /(^|\/)(node_modules|\.?venv)$/.test(name));
  return [
    ...warningAbout('These items stay ungraded on Harbor, and a trial that fails no other is undecided', ungraded),
    ...warningAbout('Links that lead out of the checks are left out', escaping),
    ...warningAbout('The task has no set-up command, and its dependency folders are not exported', missing),
  ];
}

async function writeTask(
  task: Task,
  dataset: string,
  options: HarborExportOptions,
  signal: AbortSignal,
): Promise<ExportedTask> {
  const { arm, hosts, internet, prebuilt } = options;
  const { title } = task.text;
  const setup = trimmedSetupCommand(task);
  const { items } = requireRubric(task.text.rubric, `The rubric of ${task.id}`);
  if (items.length === 0) {
    throw new CutpointError('bad-rubric', `The rubric of ${task.id} has no items, so there is nothing to grade.`);
  }
  const digest = computeTaskDigest(task, arm);
  const name = formatHarborName(title, { digest, arm });
  if (fs.readdirSync(dataset).some((other) => other.includes(digest))) {
    throw badInput(`${task.id} is given twice, or is a copy of another task that is given.`);
  }
  const at = (file: string): string => path.join(dataset, name, file);
  for (const folder of ['environment', 'tests']) fs.mkdirSync(at(folder), { recursive: true });

  const workspace = taskPart(task, 'workspace');
  const instruction = renderArmInstruction(task, arm);
  const commands = items.flatMap(({ when, check }) => [when, check].filter(runsCommand)).map(({ run }) => run);
  const image = listImageSteps({ workspace, setup, commands, base: options.baseImages.get(task) });
  fs.writeFileSync(at('instruction.md'), instruction);
  fs.writeFileSync(at('environment/Dockerfile'), agentDockerfile(image.steps, setup));
  const { files, added, time } = planStaging(task);
  const unmade = await writeFolderTar(files, at('environment/workspace.tar'), time);
  const staged = describeStaged(added, unmade, (name) => (unmade.includes(name) ? undefined : files.entries.get(name)));
  signal.throwIfAborted();

  const { panel, warnings } = panelToExport(items, options.panel);
  const verifierTask: VerifierTask = {
    format: HARBOR_FORMAT,
    digest,
    items,
    instruction: renderInstruction(task.text),
    panel,
    setup,
    warmUp: setup && findSharedInstall(workspace, setup)?.warmUp,
    leftOut: workspace.leftOut,
    staged: [...staged.stamps].map(([name, stamp]) => ({ path: name, stamp })),
  };
  fs.writeFileSync(at('tests/task.json'), `${JSON.stringify(verifierTask, null, 2)}\n`);
  fs.writeFileSync(at('tests/Dockerfile'), verifierDockerfile(image.steps, setup));
  fs.writeFileSync(at('tests/test.sh'), TEST_SCRIPT, { mode: 0o755 });
  // The verifier finds its own folder by this file.
  fs.writeFileSync(at('tests/package.json'), '{ "private": true }\n');
  fs.copyFileSync(findVerifierBundle(), at('tests/verifier.mjs'));
  if (added.length > 0) await writeFolderTar(workspace, at('tests/workspace.tar'));
  else fs.copyFileSync(at('environment/workspace.tar'), at('tests/workspace.tar'), fs.constants.COPYFILE_FICLONE);
  await writeFolderTar(taskPart(task, 'attachments'), at('tests/attachments.tar'));
  if (task.parts.reference && items.some(({ when, check }) => [when, check].some(runsCommand)))
    await writeFolderTar({ ...task.parts.reference, git: workspace.git }, at('tests/reference.tar'));
  const escaping = await writeFolderTar(taskPart(task, 'checks'), at('tests/checks.tar'));

  if (task.parts.reference) await writeSolution(task, task.parts.reference, instruction, at('solution'));
  const images = prebuilt === undefined ? undefined : namePrebuiltImages(prebuilt, at(''));
  fs.writeFileSync(at('task.toml'), formatTaskToml(task, name, verifierTask, { hosts, internet, images }));
  warnings.push(...image.warnings, ...listCaveats(task, verifierTask, escaping));
  return { name, task: task.id, version: task.version, title, images, warnings: [...staged.warnings, ...warnings] };
}

function moveFolder(from: string, to: string): void {
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (!hasErrorCode(error, 'EXDEV')) throw error;
    fs.cpSync(from, to, { recursive: true });
  }
}

/** The dataset is written atomically. */
export async function exportDataset(
  tasks: Task[],
  out: string,
  options: HarborExportOptions,
  progress: Progress,
): Promise<ExportedTask[]> {
  const readOnly = tasks.flatMap(({ id, provenance }) => [path.isAbsolute(id) ? id : undefined, provenance.project]);
  const target = requireOutputFolder(out, readOnly);
  return withScratch(async (scratch) => {
    const exported: ExportedTask[] = [];
    for (const task of tasks) {
      progress.report(task.text.title, exported.length / tasks.length);
      exported.push(await writeTask(task, scratch, options, progress.signal));
    }
    progress.signal.throwIfAborted();
    writeOutputFolder(out, (folder) => {
      for (const { name } of exported) moveFolder(path.join(scratch, name), path.join(folder, name));
      const images = new Map(exported.flatMap(({ name, images }) => (images ? [[name, images] as const] : [])));
      if (images.size > 0) writePrebuiltFiles(folder, target, images);
    });
    return exported;
  });
}
