// Routes that export tasks to Harbor, and import the jobs that it ran.
import path from 'node:path';
import { z } from 'zod';
import { badInput } from '../../../lib/errors';
import { realPath } from '../../../lib/node/disk';
import { listSome } from '../../../lib/words';
import { Host } from '../../../platform/sandbox/shared/host';
import { AllowedSecrets } from '../../../platform/secrets/export-gate';
import type { Engine } from '../../../rpc/engine';
import { job, mutation } from '../../../rpc/procedure';
import { listDraftWarnings, refuseLeaks } from '../../authoring/preflight';
import type { ProblemLocation } from '../../authoring/shared/check';
import { requireShareable } from '../../authoring/sharing';
import { PanelInput } from '../../models/open-model';
import { readModelRoles, requireModel } from '../../models/store';
import { findTask, isTaskId } from '../../tasks/find-task';
import { loadTask, sealTask } from '../../tasks/store';
import type { Task } from '../../tasks/task';
import { rememberTaskFolder } from '../../workspaces/hidden-folders';
import { listDialogueWarnings, requireDialogues } from '../arm-instruction';
import { recordLeaks } from '../run-plan';
import { ARMS, toArm } from '../shared/arms';
import type { SuiteAccess } from '../shared/suite';
import { getSuite } from '../suite-store';
import type { ExportedPanel } from './contract';
import { exportDataset } from './export';
import { importHarborJob } from './import';

const ImageName = z.string().regex(/^\w[\w./:@-]*$/, "must be an image's name, such as python:3.12");

const ExportInput = PanelInput.extend({
  /** Library ids or task folders. A draft is sealed first. */
  tasks: z.array(z.object({ id: z.string().min(1), version: z.int().positive().optional() })).default([]),
  /** An id or a name. Its tasks are exported at the versions that it pins. */
  suite: z.string().min(1).optional(),
  out: z.string().min(1),
  /** The base image of the tasks that `images` does not name. By default, each gets those of its toolchains. */
  image: ImageName.optional(),
  /** Base images by a task's id or folder, or by a project's folder or its name. A task's own comes first. */
  images: z.record(z.string().min(1), ImageName).default({}),
  /** What the agent may reach besides its model's host. */
  hosts: z
    .array(Host.refine((host) => !host.includes(':'), 'Harbor allows a host on all its ports, so give none'))
    .default([]),
  /** Let the agent reach every host. */
  internet: z.boolean().optional(),
  /** Name built images in this repository, for runners that build none. */
  prebuilt: z
    .string()
    .regex(
      /^[a-z\d][\w.-]*(:\d+(?=\/))?(\/[a-z\d][a-z\d._-]*)*$/,
      'must be a repository without a tag, such as ghcr.io/me/tasks',
    )
    .optional(),
  /** The dataset's arm. By default `shown`. */
  background: z.enum(ARMS).optional(),
  /** The same as the `background` withheld. */
  withheld: z.boolean().optional(),
  /** Export tasks with a leak too. Reports on the jobs that are imported then say so. */
  allowLeaks: z.boolean().optional(),
  ...AllowedSecrets.shape,
});

async function loadSealedTask(engine: Engine, id: string, version?: number): Promise<Task> {
  if (isTaskId(id)) return loadTask(engine.library, id, version ?? sealTask(engine.library, id));
  return findTask(engine, { task: id, version });
}

function exportedPanel({ existingLibrary: library }: Engine, { judges, votes }: PanelInput): ExportedPanel | undefined {
  const roles = library && readModelRoles(library);
  const models = [...new Set(judges ?? roles?.judge)].map((name) => requireModel(library, name));
  return models.length > 0 ? { models, votes: votes ?? roles?.votes ?? 1 } : undefined;
}

/** A name that fits no task is refused, since its tasks would silently get another image. */
function chooseBaseImages(
  tasks: Task[],
  { image, images }: Pick<z.infer<typeof ExportInput>, 'image' | 'images'>,
): Map<Task, string | undefined> {
  const isTask = (name: string, { id }: Task): boolean => name === id || realPath(name) === id;
  const isProject = (name: string, { provenance: { project, session } }: Task): boolean =>
    [project, session?.root].some(
      (folder) => folder && (name === path.basename(folder) || realPath(name) === realPath(folder)),
    );
  const given = Object.entries(images);
  const unused = given.find(([name]) => !tasks.some((task) => isTask(name, task) || isProject(name, task)));
  if (unused) throw badInput(`An image is given for ${unused[0]}, which is no task or project of this export.`);
  const find = (task: Task, fits: typeof isTask): string | undefined => given.find(([name]) => fits(name, task))?.[1];
  return new Map(tasks.map((task) => [task, find(task, isTask) ?? find(task, isProject) ?? image]));
}

function describeAccess(access: SuiteAccess | undefined): string[] {
  const needs = access ? [...access.allow, ...access.variables, ...(access.gpus ? ['GPUs'] : [])] : [];
  return needs.length > 0
    ? [`The suite lets in ${listSome(needs)}. Provide the same in the image or in task.toml.`]
    : [];
}

export const harborRoutes = {
  /** Writes a dataset, with a folder for each task. */
  export: mutation('tasks')
    .input(ExportInput)
    .handler(
      job('Exporting to Harbor', async (engine, { suite, out, ...input }, progress) => {
        const { tasks: pinned = [], access } = suite === undefined ? {} : getSuite(engine.library, suite);
        const tasks: Task[] = [];
        for (const { task, version } of pinned) tasks.push(await loadTask(engine.library, task, version));
        for (const { id, version } of input.tasks) tasks.push(await loadSealedTask(engine, id, version));
        if (tasks.length === 0) throw badInput('There is nothing to export. Name a task, or a suite that has some.');
        if (input.internet && input.hosts.length > 0) throw badInput('Give either hosts or the whole internet.');
        const baseImages = chooseBaseImages(tasks, input);
        const arm = input.background ?? toArm(input);
        if (input.withheld && arm !== 'withheld') throw badInput(`Give either withheld or the background ${arm}.`);
        if (arm === 'history') requireDialogues(tasks);
        const leaks = await refuseLeaks(engine, tasks, input, progress);
        const excluded: ProblemLocation['part'][] = ['original', 'controls', 'provenance'];
        if (arm !== 'history') excluded.push('dialogue');
        const passed = await requireShareable(engine.existingLibrary, tasks, { ...input, excluded }, progress);
        const warnings = [...leaks.warnings, ...passed, ...describeAccess(access)];
        for (const task of tasks) warnings.push(...(await listDraftWarnings(engine, task, progress)));
        if (arm === 'history') warnings.push(...tasks.flatMap(listDialogueWarnings));
        const exported = await exportDataset(
          tasks,
          out,
          { ...input, arm, baseImages, panel: exportedPanel(engine, input) },
          progress,
        );
        // Its tests and solutions are answers, which a sandbox has to hide.
        if (engine.existingLibrary) rememberTaskFolder(engine.library, realPath(out));
        return { out: realPath(out), tasks: exported, warnings };
      }),
    ),

  /** Takes a job folder's trials in as rollouts of `suite`, by default one named after the job. */
  import: mutation('results', 'sessions')
    .input(z.object({ job: z.string().min(1), suite: z.string().min(1).optional() }))
    .handler(
      job('Importing a Harbor job', async (engine, { job: folder, suite }, progress) => {
        const { library } = engine;
        const imported = await importHarborJob(library, folder, suite, progress);
        rememberTaskFolder(library, realPath(folder));
        const rollouts = imported.trials.map(({ rollout }) => rollout);
        await recordLeaks(engine, imported.suite.id, rollouts);
        return imported;
      }),
    ),
};
