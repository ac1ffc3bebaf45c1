// The sample's suite. Its rollouts are real ones that were recorded, since running them would take minutes.
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { toContent } from '../../platform/folders/folder';
import { inTransaction, type Library } from '../../platform/library/library';
import { packageFile } from '../../platform/locations';
import { checkSandboxSupport, SANDBOX_REMEDY } from '../../platform/sandbox/runtime';
import { addSetupIfAbsent } from '../agents/setup-store';
import { type RunFacts, Setup } from '../agents/shared/setup';
import type { Item } from '../grading/shared/rubric';
import { requireRubric } from '../grading/shared/rubric-text';
import type { Verdict } from '../grading/shared/verdict';
import { saveRolloutOutput } from '../rollouts/queue-store';
import { describeRollout, type RolloutKey } from '../rollouts/shared/suite';
import { findRollout, recordRollout, toUngradedItem } from '../rollouts/store';
import { createSuite, findFreeSuiteName, findSuite, pinTask } from '../rollouts/suite-store';
import { loadTask } from '../tasks/store';
import { taskPart } from '../tasks/task';

const SUITE = 'u-5a3b1e0023';
const VERSION = 1;
const RECORDED = 'This rollout of a scripted setup was recorded beforehand, and comes with the sample.';

interface Recording {
  /** The checks that graded the rollouts. */
  checks: Pick<Item, 'id' | 'when' | 'check'>[];
  rollouts: (Omit<RolloutKey, 'task'> &
    RunFacts & {
      message: string;
      output: string;
      /** The files that it changed. */
      files: [path: string, text: string][];
      verdicts: [id: string, verdict: Verdict, evidence: string, file: string | null, line: number | null][];
    })[];
}

export interface SampleSuite {
  /** Absent if the library's sample task is not the one that the rollouts ran on. */
  suite?: string;
  /** Where the results come from, and whether this machine can run them again. Ready to show. */
  note: string;
}

const read = (name: string): string => fs.readFileSync(packageFile('resources', 'sample-suite', name), 'utf8');

function readScriptedSetups(): Setup[] {
  return ['careful', 'hasty'].map((name) =>
    Setup.parse({ name: `scripted-${name}`, agent: 'command', command: read(`${name}.sh`) }),
  );
}

function describeSuite(task: string): string {
  const missing = checkSandboxSupport();
  const again = missing
    ? `They cannot be run again here. ${missing} ${SANDBOX_REMEDY}`
    : `\`cutpoint run ${task} --setup scripted-careful\` runs one of them here.`;
  return `The sample's suite holds recorded rollouts of scripted setups. ${again}`;
}

/** Adds the parts of the suite that the library lacks. One that the user has moved to another version is left alone. */
export async function openSampleSuite(library: Library, task: string): Promise<SampleSuite> {
  const setups = [...readScriptedSetups(), Setup.parse({ name: 'nothing', agent: 'nothing' })];
  for (const setup of setups.filter(({ agent }) => agent === 'command')) addSetupIfAbsent(library, setup);
  const recording = JSON.parse(read('rollouts.json')) as Recording;
  const sample = await loadTask(library, task, VERSION);
  const workspace = taskPart(sample, 'workspace');
  const { items } = requireRubric(sample.text.rubric);
  const pickChecks = (list: Recording['checks']): unknown => list.map(({ id, when, check }) => [id, when, check]);
  if (!isDeepStrictEqual(pickChecks(items), pickChecks(recording.checks))) {
    if (findSuite(library, SUITE)) return { suite: SUITE, note: describeSuite(task) };
    return {
      note: 'The sample task in this library is an older one, so its suite was not added. Remove the task, and open the sample again.',
    };
  }

  const pinned = inTransaction(library, () => {
    const { tasks } =
      findSuite(library, SUITE) ?? createSuite(library, findFreeSuiteName(library, 'Sample'), [], SUITE);
    const pin = tasks.find((entry) => entry.task === task);
    if (!pin) pinTask(library, SUITE, { task, version: VERSION });
    return pin?.version ?? VERSION;
  });
  for (const { message, output, files, verdicts, ...run } of pinned === VERSION ? recording.rollouts : []) {
    const setup = setups.find(({ name }) => name === run.setup);
    if (!setup) throw new Error(`The sample's recording names an unknown setup, ${run.setup}.`);
    if (findRollout(library, SUITE, { ...run, task })) continue;
    const entries = new Map(workspace.entries);
    for (const [name, text] of files) entries.set(name, { kind: 'file', content: toContent(text), executable: false });
    const graded = items.map((item) => {
      const [, verdict, evidence = '', file, line] = verdicts.find(([id]) => id === item.id) ?? [];
      return {
        ...toUngradedItem(item),
        ...(verdict && { verdict, evidence, file: file ?? undefined, line: line ?? undefined }),
      };
    });
    const delivery = { label: describeRollout(run), files: { ...workspace, entries }, message, warnings: [RECORDED] };
    const outcome = { delivery, items: graded, sandboxed: true };
    const { rollout } = await recordRollout(library, { ...run, suite: SUITE, task, setup, outcome });
    saveRolloutOutput(library, rollout.id, output);
  }
  return { suite: SUITE, note: describeSuite(task) };
}
