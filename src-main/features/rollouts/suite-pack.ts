// A suite pack carries a suite to another library in one file, with its rollouts' deliveries, verdicts and logs.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import { withScratch } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { count } from '../../lib/words';
import { diffFolders } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import { type AllowedSecrets, ExportGate } from '../../platform/secrets/export-gate';
import { Name, RunFacts, Setup } from '../agents/shared/setup';
import { REDACT_FIRST, scanTaskForSecrets } from '../authoring/sharing';
import { DIMENSIONS, SOURCES } from '../grading/shared/rubric';
import { requireRubric } from '../grading/shared/rubric-text';
import { VERDICTS } from '../grading/shared/verdict';
import { getResult, loadDelivery } from '../results/store';
import { importPackedLog, PackedLog, packLog, unpackLog } from '../sessions/store/pack-log';
import { getSession } from '../sessions/store/store';
import { Provenance, TASK_PARTS, TaskText } from '../tasks/shared/task';
import { createTask, listTaskVersions, loadTask } from '../tasks/store';
import { type Task, taskPart } from '../tasks/task';
import {
  addToPack,
  checkPackTarget,
  HISTORY_PACK_FORMAT,
  readPack,
  toPackError,
  writePack,
} from '../workspaces/import/pack-file';
import { scanPackedLog } from '../workspaces/import/scan-pack';
import { FolderPacker, unpackFolder } from './packed-folder';
import { readRolloutOutput, saveRolloutOutput } from './queue-store';
import { describeRollout, type Rollout, type Suite, type TaskPin } from './shared/suite';
import { listRollouts, recordRollout } from './store';
import { createSuite, deleteSuite, findFreeSuiteName, getSuite, pinTask } from './suite-store';

const Finding = z.looseObject({ verdict: z.enum(VERDICTS), evidence: z.string() });
const PackedItem = Finding.extend({
  id: z.string(),
  text: z.string(),
  source: z.enum(SOURCES),
  dimension: z.enum(DIMENSIONS),
  grader: Finding.optional(),
  decisions: z
    .array(z.object({ verdict: z.enum(VERDICTS).exclude(['ungraded']), reason: z.string(), time: z.int() }))
    .optional(),
});
const PackedRollout = RunFacts.extend({
  task: z.string(),
  setup: z.string(),
  round: z.int().positive(),
  withheld: z.boolean(),
  history: z.boolean().optional(),
  output: z.string(),
  log: PackedLog.optional(),
  outcome: z.union([
    z.object({ error: z.string() }),
    z.object({
      delivery: z.object({
        label: z.string(),
        files: z.string(),
        message: z.string().optional(),
        commands: z.array(z.string()).optional(),
        log: z.string().optional(),
        warnings: z.array(z.string()),
      }),
      items: z.array(PackedItem),
      sandboxed: z.boolean(),
    }),
  ]),
});
type PackedRollout = z.infer<typeof PackedRollout>;

const PackedSuite = z.object({
  name: Name,
  setups: z.array(Setup),
  tasks: z.array(
    z.object({
      id: z.string().regex(/^t-[\da-f]+$/),
      text: TaskText,
      provenance: Provenance,
      parts: z.partialRecord(z.enum(TASK_PARTS), z.string()),
    }),
  ),
  /** Each is a file of its own, so that the manifest stays small. */
  rollouts: z.array(z.string()),
});

export interface SuitePack {
  out: string;
  bytes: number;
  warnings: string[];
}

export async function packSuite(
  library: Library,
  suite: Suite,
  input: AllowedSecrets & { out: string },
  progress: Progress,
): Promise<SuitePack> {
  const gate = new ExportGate(input, progress);
  const out = checkPackTarget(input.out);
  return withScratch(async (folder) => {
    const warnings: string[] = [];
    const put = (blocks: Iterable<Uint8Array>): string => addToPack(folder, blocks);
    const packer = new FolderPacker(put);
    const packOutcome = async (rollout: Rollout): Promise<unknown> => {
      if (rollout.state !== 'done' || rollout.result === undefined) {
        return { error: rollout.error ?? `It was ${rollout.state} when the suite was packed.` };
      }
      const delivery = await loadDelivery(library, rollout.result);
      const { items, sandboxed } = getResult(library, rollout.result);
      const lost: string[] = [];
      const files = packer.pack(delivery.files, (name) => lost.push(name));
      for (const name of lost)
        warnings.push(
          `${name}, delivered by ${describeRollout(rollout)}, is too large to have been kept, and is only listed.`,
        );
      await gate.scanFolder(describeRollout(rollout), delivery.files, lost);
      return { delivery: { ...delivery, files }, items, sandboxed };
    };
    const packed: z.infer<typeof PackedSuite> = { name: suite.name, setups: suite.setups, tasks: [], rollouts: [] };
    for (const pin of suite.tasks) {
      progress.report(`Packing ${pin.title}`);
      const task = await loadTask(library, pin.task, pin.version);
      const { id, text, provenance, parts } = task;
      warnings.push(...(await scanTaskForSecrets(gate, library, task)));
      const hashes = Object.entries(parts).map(([part, files]) => [part, packer.pack(files)] as const);
      packed.tasks.push({ id, text, provenance, parts: Object.fromEntries(hashes) });
    }
    const rollouts = listRollouts(library, suite.id);
    for (const { items, ...rollout } of rollouts) {
      progress.report('Packing rollouts', packed.rollouts.length / rollouts.length);
      const log =
        rollout.session && (await packLog(library, getSession(library, rollout.session), put, progress)).packed;
      const output = readRolloutOutput(library, rollout.id);
      const record = PackedRollout.parse({ ...rollout, log, output, outcome: await packOutcome(rollout) });
      await gate.scanRecord(`the record of ${describeRollout(rollout)}`, record);
      if (log) await scanPackedLog(gate, folder, describeRollout(rollout), log);
      packed.rollouts.push(put([Buffer.from(JSON.stringify(record))]));
    }
    const unfinished = rollouts.filter(({ state }) => state !== 'done' && state !== 'error').length;
    if (unfinished > 0) warnings.push(`The pack has ${count(unfinished, 'unfinished rollout')}, as errors.`);
    await gate.scanRecord('the setups', suite.setups);
    warnings.push(...gate.enforce(REDACT_FIRST));
    // A Cutpoint that does not know the history arm would take its rollouts for ones with the Background.
    const format = rollouts.some(({ history }) => history) ? { format: HISTORY_PACK_FORMAT } : {};
    await writePack(folder, { suite: packed, ...format }, out, progress);
    return { out, bytes: fs.statSync(out).size, warnings };
  });
}

/** A task keeps its id, unless this library has another task under it. */
async function pinPacked(library: Library, task: Task): Promise<TaskPin> {
  const versions = listTaskVersions(library, task.id);
  for (const { version } of versions) {
    const known = await loadTask(library, task.id, version);
    const sameFiles = (): boolean =>
      TASK_PARTS.every((part) => diffFolders(taskPart(known, part), taskPart(task, part)).length === 0);
    const sameDialogue = isDeepStrictEqual(known.provenance.dialogue, task.provenance.dialogue);
    if (isDeepStrictEqual(known.text, task.text) && sameDialogue && sameFiles()) return { task: task.id, version };
  }
  return { task: await createTask(library, task, versions.length === 0 ? task.id : undefined), version: 1 };
}

/** The whole pack is checked before the library is written to. */
export async function openSuitePack(
  library: Library,
  file: string,
  name: string | undefined,
  progress: Progress,
): Promise<Suite> {
  return withScratch(async (scratch) => {
    const { manifest, locate } = await readPack(file, scratch, progress);
    if (manifest.suite === undefined) {
      throw badInput(`${file} is a pack of sessions, not of a suite. Use \`cutpoint import\`.`);
    }
    const logPlace = (index: number): string => path.join(scratch, `log-${index}`);
    const { packed, tasks, rollouts } = await readPacked(manifest.suite, locate, logPlace, progress).catch(
      (error: unknown) => {
        throw toPackError(error, file, scratch);
      },
    );

    const { id: suite } = createSuite(library, name ?? findFreeSuiteName(library, packed.name), []);
    try {
      const ids = new Map<string, string>();
      for (const task of tasks) {
        const pin = await pinPacked(library, task);
        pinTask(library, suite, pin);
        ids.set(task.id, pin.task);
      }
      for (const [index, { log, output, outcome, ...rollout }] of rollouts.entries()) {
        progress.report('Adding rollouts', index / rollouts.length);
        const session = log && (await importPackedLog(library, log, logPlace(index), progress)).id;
        const unpacked =
          'error' in outcome
            ? outcome
            : { ...outcome, delivery: { ...outcome.delivery, files: unpackFolder(outcome.delivery.files, locate) } };
        const task = ids.get(rollout.task) ?? rollout.task;
        const finished = { ...rollout, suite, task, session, outcome: unpacked };
        const recorded = await recordRollout(library, finished, progress);
        saveRolloutOutput(library, recorded.rollout.id, output);
      }
    } catch (error) {
      deleteSuite(library, suite);
      throw error;
    }
    return getSuite(library, suite);
  });
}

async function readPacked(
  given: unknown,
  locate: (hash: string) => string,
  logPlace: (index: number) => string,
  progress: Progress,
): Promise<{
  packed: z.infer<typeof PackedSuite>;
  tasks: Task[];
  rollouts: (Omit<PackedRollout, 'setup'> & { setup: Setup })[];
}> {
  const packed = PackedSuite.parse(given);
  const tasks = packed.tasks.map((task): Task => {
    requireRubric(task.text.rubric);
    return {
      ...task,
      parts: Object.fromEntries(Object.entries(task.parts).map(([part, hash]) => [part, unpackFolder(hash, locate)])),
    };
  });
  const rollouts = [];
  for (const [index, hash] of packed.rollouts.entries()) {
    const rollout = PackedRollout.parse(JSON.parse(fs.readFileSync(locate(hash), 'utf8')));
    const setup = packed.setups.find(({ name }) => name === rollout.setup);
    if (!setup || !tasks.some(({ id }) => id === rollout.task)) throw new Error("it lacks a rollout's task or setup");
    if ('delivery' in rollout.outcome) unpackFolder(rollout.outcome.delivery.files, locate);
    if (rollout.log) await unpackLog(rollout.log, locate, logPlace(index), progress);
    rollouts.push({ ...rollout, setup });
  }
  return { packed, tasks, rollouts };
}
