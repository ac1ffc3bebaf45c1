// Repairs of a replayed workspace: running logged commands again, and the author's decisions about single files.
import { z } from 'zod';
import { realPath } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import type { Engine } from '../../rpc/engine';
import { rerunCommands, type RerunReport } from '../replay/rerun';
import { FileDecisionInput } from '../replay/store/decision-input';
import { checkDecision, type FileDecision } from '../replay/store/decisions';
import { findReplayedFile, type ReplayedWorkspace } from '../replay/workspace';
import { describeNotice } from '../sessions/shared/session';
import type { OpenSession } from './open-session';
import { buildSandboxPolicy, SandboxInput } from './sandbox-policy';
import { resolveSupply, type SupplyInput } from './supply';

/** Repairs that hold for one command only, and are not saved with the cut. */
export const RepairsInput = SandboxInput.extend({
  rerun: z.boolean().optional(),
  decide: z.array(FileDecisionInput).default([]),
});

/** Undefined if another editor's version of the file is to stay. */
export function validateDecision(workspace: ReplayedWorkspace, input: SupplyInput): FileDecision | undefined {
  const file = findReplayedFile(workspace, input.path);
  const decision = resolveSupply(input, file?.entry, file?.candidates());
  if (!decision) return undefined;
  const paths = workspace.files.filter((other) => other.decision !== 'dropped' || other === file);
  checkDecision(decision, [...paths.map(({ path }) => path), ...workspace.emptyFolders.map((name) => `${name}/`)]);
  return decision;
}

export async function rerunAtCut(
  engine: Engine,
  open: OpenSession,
  input: SandboxInput & { at: number; base?: string },
  progress: Progress,
): Promise<RerunReport> {
  const { at, base } = input;
  const replay = await open.replay(at, { base, progress });
  return rerunCommands(replay, at, buildSandboxPolicy(engine, input, [replay.project, realPath(open.log)]), progress);
}

/** The workspace at a cut, with the repairs that are saved for it and those that are asked for now. */
export async function repairWorkspace(
  engine: Engine,
  open: OpenSession,
  input: z.infer<typeof RepairsInput> & { at: number; base?: string },
  progress: Progress,
): Promise<{ decided: ReplayedWorkspace; decisions: FileDecision[] }> {
  const { at, base } = input;
  await open.replay(at, { base, progress });
  const report = input.rerun ? await rerunAtCut(engine, open, input, progress) : undefined;
  const decisions = new Map(open.decisions(at).map((decision) => [decision.path, decision]));
  const current = (): Promise<ReplayedWorkspace> =>
    open.workspace(at, { base, remade: report?.remade, decisions: [...decisions.values()] });
  for (const given of input.decide) {
    const decision = validateDecision(await current(), given);
    if (decision) decisions.set(given.path, decision);
  }
  const decided = await current();
  const warnings = [...open.session.notices.map(describeNotice), ...decided.warnings, ...(report?.warnings ?? [])];
  return { decided: { ...decided, warnings }, decisions: [...decisions.values()] };
}
