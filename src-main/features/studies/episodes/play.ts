// Plans and plays the episodes of a study: one for each setup and round.
import { z } from 'zod';
import { requireFolder } from '../../../lib/node/disk';
import { mapConcurrently } from '../../../lib/worker-pool';
import type { Folder } from '../../../platform/folders/folder';
import { scanFolder } from '../../../platform/folders/scan';
import type { Engine } from '../../../rpc/engine';
import type { RouteCall } from '../../../rpc/procedure';
import { getSetup, validateSetup } from '../../agents/setup-store';
import { Setup } from '../../agents/shared/setup';
import { RunInput } from '../../rollouts/run-job';
import { requireRunnable } from '../../rollouts/run-plan';
import { SuiteAccess } from '../../rollouts/shared/suite';
import { loadTask } from '../../tasks/store';
import { taskPart } from '../../tasks/task';
import { buildSandboxPolicy } from '../../workspaces/sandbox-policy';
import { prepareMeasurements } from '../estimation/prepare';
import { describeAssumed } from '../estimation/rules';
import { buildGroundTruth } from '../estimation/values';
import { runStudyJob } from '../measure';
import { requireBudget } from '../shared/configurations';
import { type Episode, Repeats, type Study } from '../shared/study';
import { getStudy, listMeasurements } from '../store';
import { MeasurementFiles } from './hidden-files';
import type { EpisodeInput } from './run-episode';

export const PlayInput = RunInput.pick({ parallel: true, noSandbox: true, detach: true }).extend({
  study: z.string().min(1),
  /** Names of setups in the library, or setups for these episodes alone. */
  setups: z.array(z.union([z.string(), Setup])).min(1),
  budget: z.int(),
  rounds: Repeats.default(1),
  /** `options` withholds the workflow's code. */
  view: z.enum(['code', 'options']).default('code'),
});
export type PlayInput = z.infer<typeof PlayInput>;

/** The workflow's files, and the original folders, which also hold its data and so have to be hidden. */
async function loadWorkflow(
  { library }: Engine,
  { source }: Study,
): Promise<{ files?: Folder; origins: (string | undefined)[] }> {
  if (source.kind === 'command') {
    const task = await loadTask(library, source.task, source.version);
    return { files: taskPart(task, 'workspace'), origins: [task.provenance.project, task.provenance.session?.root] };
  }
  const folder = source.kind === 'surface' ? source.workflow : undefined;
  return {
    files: folder === undefined ? undefined : scanFolder(requireFolder(folder, "The workflow's folder")),
    origins: [],
  };
}

async function planEpisodes(engine: Engine, input: PlayInput): Promise<EpisodeInput[]> {
  const { library } = engine;
  const { budget, noSandbox } = input;
  const study = getStudy(library, input.study);
  requireBudget(budget, study.options.length);
  const measurements = listMeasurements(library, study);
  const { setting, rules } = prepareMeasurements(study, measurements);
  const reference = buildGroundTruth(study, measurements, setting.rules);
  const setups = await Promise.all(
    input.setups.map((setup) => validateSetup(typeof setup === 'string' ? getSetup(library, setup) : setup)),
  );
  await requireRunnable(engine, setups, SuiteAccess.parse({}), noSandbox);

  const measurementFiles = new MeasurementFiles(library);
  const { files, origins } = await loadWorkflow(engine, study);
  const workflow = files && input.view === 'code' ? measurementFiles.split(files, study.code) : undefined;
  const changed = (): void => engine.publish({ changed: 'studies' });
  const planned = setups.map((setup): EpisodeInput => {
    const { hidden, warnings } = measurementFiles.findPathsToHide(setup.allow);
    warnings.push(...describeAssumed(rules));
    if (noSandbox) warnings.push('It had no sandbox, and so could have read the surface.');
    if (workflow?.code.entries.size === 0)
      warnings.push('No file of the workflow counts as code. `cutpoint effects edit --code` names some.');
    const policy = buildSandboxPolicy(engine, { noSandbox }, [...hidden, ...origins]);
    return { study, reference, setup, budget, workflow, policy, warnings, changed };
  });
  return Array.from({ length: input.rounds }, () => planned).flat();
}

export async function playEpisodes(call: RouteCall<PlayInput>): Promise<Episode[]> {
  const { engine } = call.context;
  const planned = await planEpisodes(engine, call.input);
  const { runEpisode } = await import('./run-episode');
  let played: Episode[] = [];
  await runStudyJob(call, `Playing ${planned[0]?.study.name}`, async (progress) => {
    played = await mapConcurrently(planned, call.input.parallel ?? 1, (episode, index) => {
      progress.report(`Episode ${index + 1} of ${planned.length}`, index / planned.length);
      return runEpisode(engine.library, episode, progress);
    });
  });
  return played;
}
