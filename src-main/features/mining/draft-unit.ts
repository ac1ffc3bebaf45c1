// The task that a work unit would become, before it has any checks: its workspace, instruction and reference.
import { CutpointError } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { loadLocalKey } from '../../platform/library/local-key';
import { LlmError, type Model } from '../../platform/llm/model';
import type { Engine } from '../../rpc/engine';
import { collectBeforeCut } from '../authoring/background/before-cut';
import { draftBackgroundWithLlm } from '../authoring/background/draft-with-llm';
import { asStatement, type WorkUnit } from '../authoring/shared/drafts';
import { readSurroundings } from '../authoring/surroundings';
import { draftTaskAtCut } from '../cutting/cut-task';
import type { FileDecisionInput } from '../replay/store/decision-input';
import { type ReplayedWorkspace, workspaceFiles } from '../replay/workspace';
import { replaceCredentials } from '../tasks/credentials';
import { buildDelivery, type RecordedDelivery } from '../tasks/cut';
import { type Task, taskPart } from '../tasks/task';
import type { OpenSession } from '../workspaces/open-session';
import { UnitRejected } from './shared/rejections';

export interface UnitDraft {
  /** Its `original` is the first attempt, and its `reference` the work after every correction. */
  task: Task;
  replayed: ReplayedWorkspace;
}

export interface DraftInput {
  id: string;
  open: OpenSession;
  unit: WorkUnit;
  decide?: FileDecisionInput[];
}

export async function draftUnit(engine: Engine, input: DraftInput, progress: Progress): Promise<UnitDraft> {
  const { id, open, unit, decide = [] } = input;
  const cut = { session: open.stored?.id ?? open.log, at: unit.request, decide };
  const drafted = await draftTaskAtCut(engine, open, cut, progress).catch((error: unknown) => {
    const isRefused = error instanceof CutpointError && error.code === 'cut-refused';
    throw isRefused ? new UnitRejected('workspace', error.message) : error;
  });
  const task = { ...drafted.task, id };
  const replay = await open.replay(unit.request);
  const before = replay.at(unit.request);
  const deliverThrough = (last: number): RecordedDelivery => {
    const work = open.session.entries.filter(({ request }) => request >= unit.request && request <= last);
    const { git } = replay.repositoryAt(replay.endOf(last), replay.cutAt(unit.request));
    const label = `The project after request ${last}`;
    const workspace = { ...taskPart(task, 'workspace'), git };
    return buildDelivery(workspace, [before, replay.after(last)], label, work, task.provenance.decisions);
  };
  const reference = deliverThrough(unit.last);
  const [firstCorrection] = unit.corrections;
  const original = firstCorrection ? deliverThrough(firstCorrection - 1) : reference;
  Object.assign(task.parts, { reference: reference.files, original: original.files });
  Object.assign(task.provenance, { reference: reference.record, original: original.record });
  replaceCredentials(task, loadLocalKey(engine.library), { sources: [workspaceFiles(before)] });
  return { task, replayed: drafted.decided };
}

/** Replaces the Background with a model's. If the model fails, the task keeps its own, and the reason is returned. */
export async function draftBackground(
  task: Task,
  { open, unit }: DraftInput,
  model: Model,
  progress: Progress,
): Promise<string[]> {
  if (unit.request === 1) return [];
  const beforeCut = collectBeforeCut(open.session, unit.request, await readSurroundings(open, unit.request));
  try {
    const { statements, warnings } = await draftBackgroundWithLlm(beforeCut, model, progress);
    task.text.background = statements.map(asStatement);
    return warnings;
  } catch (error) {
    if (!(error instanceof LlmError)) throw error;
    return [`The Background was drafted without a model. ${error.message}`];
  }
}
