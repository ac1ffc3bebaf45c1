// Routes that create, edit, export and open suites.
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import { realPath, tryStat } from '../../lib/node/disk';
import { Base, requireUnchanged } from '../../lib/precondition';
import { inTransaction } from '../../platform/library/library';
import { RemoveInput } from '../../platform/library/shared/trash';
import { AllowedSecrets } from '../../platform/secrets/export-gate';
import { job, mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { Name } from '../agents/shared/setup';
import { requireShareable } from '../authoring/sharing';
import { computeScore } from '../grading/shared/verdict';
import { TaskInput } from '../tasks/find-task';
import { findSealedVersion, loadTask } from '../tasks/store';
import { isPack } from '../workspaces/import/pack-file';
import { listClaimedRollouts, recoverRollouts, requireSuiteIdle } from './queue-store';
import { removeSuiteTask } from './remove-suite-task';
import { mergeAccess, pinTasks, readTasks } from './run-plan';
import { SuiteAccess } from './shared/suite';
import { listRollouts } from './store';
import { openSuiteFolder, writeSuiteFolder } from './suite-folder';
import { openSuitePack, packSuite } from './suite-pack';
import * as store from './suite-store';

/** An id or a name. */
const SuiteInput = z.object({ suite: z.string().min(1) });
const ExportInput = SuiteInput.extend({ out: z.string().min(1), ...AllowedSecrets.shape });

export const suiteRoutes = {
  /** Newest first. */
  list: procedure.handler(({ context: { engine } }) => {
    recoverRollouts(engine.library);
    return store.listSuites(engine.library);
  }),

  /** `running` is false if no process is working on its unfinished rollouts. `rollouts.resume` continues them. */
  get: procedure.input(SuiteInput).handler(({ context: { engine }, input }) => {
    const { library } = engine;
    recoverRollouts(library);
    const suite = store.getSuite(library, input.suite);
    return {
      ...suite,
      tasks: suite.tasks.map((pin) => ({ ...pin, outdated: findSealedVersion(library, pin.task) !== pin.version })),
      running: listClaimedRollouts(library, suite.id).size > 0,
      rollouts: listRollouts(library, suite.id).map(({ items, ...rollout }) => ({
        ...rollout,
        score: rollout.state === 'done' ? computeScore(items) : undefined,
      })),
    };
  }),

  create: mutation('results', 'tasks')
    .input(z.object({ name: Name, tasks: z.array(TaskInput).default([]) }))
    .handler(async ({ context: { engine }, input }) =>
      store.createSuite(engine.library, input.name, await pinTasks(engine, await readTasks(engine, input.tasks))),
    ),

  /** `add` can also repin a task. A removed task's rollouts go to the trash, and its results stay. `access` replaces. */
  edit: mutation('results', 'tasks')
    .input(
      SuiteInput.extend({
        name: Name.optional(),
        add: z.array(TaskInput).default([]),
        remove: z.array(z.string()).default([]),
        access: SuiteAccess.optional(),
        base: Base,
      }),
    )
    .handler(async ({ context: { engine }, input }) => {
      const { library } = engine;
      const suite = store.getSuite(library, input.suite);
      const pins = await pinTasks(engine, await readTasks(engine, input.add));
      return inTransaction(library, () => {
        requireUnchanged(input.base, store.getSuite(library, suite.id), ['name', 'access']);
        if (pins.length > 0) requireSuiteIdle(library, suite);
        if (input.name !== undefined) store.renameSuite(library, suite.id, input.name);
        if (input.access) store.setSuiteAccess(library, suite.id, mergeAccess(undefined, input.access));
        for (const task of input.remove) removeSuiteTask(library, suite, task);
        for (const pin of pins) store.pinTask(library, suite.id, pin);
        return store.getSuite(library, suite.id);
      });
    }),

  /** With its rollouts, their results and their logs. Its tasks stay. */
  remove: mutation('results', 'sessions')
    .input(SuiteInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const suite = store.getSuite(library, call.input.suite);
      recoverRollouts(library);
      return removeItem(call, { kind: 'suite', id: suite.id, title: suite.name }, () => {
        requireSuiteIdle(library, suite);
        store.deleteSuite(library, suite.id);
      });
    }),

  /** Its tasks alone, as a plain folder for git. */
  saveFolder: procedure.input(ExportInput).handler(
    job('Saving the suite', async ({ library }, input, progress) => {
      const { out } = input;
      const suite = store.getSuite(library, input.suite);
      const tasks = await Promise.all(suite.tasks.map(({ task, version }) => loadTask(library, task, version)));
      const passed = await requireShareable(library, tasks, input, progress);
      const warnings = [...passed, ...writeSuiteFolder(library, suite.name, tasks, out)];
      return { folder: realPath(out), warnings };
    }),
  ),

  /** With its rollouts, as one file. */
  pack: procedure
    .input(ExportInput)
    .handler(
      job('Packing the suite', ({ library }, input, progress) =>
        packSuite(library, store.getSuite(library, input.suite), input, progress),
      ),
    ),

  /** Adds a saved folder or a pack as a new suite. */
  open: mutation('results', 'tasks', 'sessions')
    .input(z.object({ path: z.string().min(1), name: Name.optional() }))
    .handler(
      job('Opening the suite', async ({ library }, { path, name }, progress) => {
        if (isPack(path)) return { suite: await openSuitePack(library, path, name, progress), warnings: [] };
        if (tryStat(path)?.isFile()) throw badInput(`${path} is neither a suite's pack nor its folder.`);
        return openSuiteFolder(library, path, name);
      }),
    ),
};
