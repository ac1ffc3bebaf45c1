// The `workspace.*` routes: look at the project at a cut, repair it, and write it out.
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import { inTransaction } from '../../platform/library/library';
import { job, mutation, procedure } from '../../rpc/procedure';
import { planRerun } from '../replay/rerun';
import { clearDecision, type CutKey, saveBase, saveDecision, withFileDecisions } from '../replay/store/decisions';
import { saveRerunFiles } from '../replay/store/rerun-files';
import { requestAt } from '../sessions/shared/session';
import { listCutChanges, measureCuts, readCutTree, viewCutFile, ViewCutFileInput } from './inspect-cut';
import { CutInput, openSession, type OpenSession, SessionInput, withSession } from './open-session';
import { rerunAtCut, validateDecision } from './repairs';
import { SandboxInput } from './sandbox-policy';
import { SupplyInput } from './supply';
import { baseFields, WriteInput, writeWorkspace } from './write-workspace';

function requireStoredCut({ stored, session }: OpenSession, request: number): CutKey {
  requestAt(session, request);
  if (stored) return { session: stored.id, request };
  throw badInput('Only a session in the library keeps changes to a cut. Import it first.');
}

export const workspaceRoutes = {
  tree: procedure.input(CutInput).handler(withSession(readCutTree)),

  /** For the cuts from `from` to `to`. Each costs as much as a tree, so ask for those in view. */
  soundness: procedure
    .input(SessionInput.extend({ from: z.int().positive(), to: z.int().positive() }))
    .handler(async ({ context, input, signal }) =>
      measureCuts(await openSession(context.engine, input), input, signal),
    ),

  changes: procedure.input(CutInput).handler(withSession(listCutChanges)),

  file: procedure.input(ViewCutFileInput).handler(withSession(viewCutFile)),

  decide: mutation('sessions')
    .input(CutInput.extend(SupplyInput.shape))
    .handler(async ({ context: { engine }, input }) => {
      const open = await openSession(engine, input);
      const cut = requireStoredCut(open, input.at);
      const replayed = await open.workspace(input.at, { base: input.base, decisions: [] });
      // The decisions are read and written in one step, so that no other editor's comes between.
      inTransaction(engine.library, () => {
        const decision = validateDecision(withFileDecisions(replayed, open.decisions(input.at)), input);
        if (decision) saveDecision(engine.library, cut, decision);
      });
    }),

  undecide: mutation('sessions')
    .input(CutInput.extend({ path: z.string() }))
    .handler(async ({ context: { engine }, input }) => {
      clearDecision(engine.library, requireStoredCut(await openSession(engine, input), input.at), input.path);
    }),

  /** Keeps `base` as the cut's base commit, for every later replay and task. Without it, replay chooses again. */
  setBase: mutation('sessions')
    .input(CutInput)
    .handler(async ({ context: { engine }, input: { base, ...input } }) => {
      const open = await openSession(engine, input);
      const cut = requireStoredCut(open, input.at);
      const chosen = base === undefined ? undefined : (await open.workspace(input.at, { base })).base;
      saveBase(engine.library, cut, chosen?.commit);
      return baseFields((await open.workspace(input.at)).base);
    }),

  /** The logged commands that `rerun` would run, for the author to read first. */
  rerunPlan: procedure
    .input(CutInput)
    .handler(withSession(async (open, input) => planRerun(await open.replay(input.at, input), input.at))),

  /** Runs them in the sandbox, and keeps what they make for this cut. */
  rerun: mutation('sessions')
    .input(CutInput.extend(SandboxInput.shape))
    .handler(
      job('Running commands again', async (engine, input, progress) => {
        const open = await openSession(engine, input);
        const cut = requireStoredCut(open, input.at);
        const { remade, warnings } = await rerunAtCut(engine, open, input, progress);
        saveRerunFiles(engine.library, cut, remade);
        return { files: remade.map(({ path }) => path), warnings };
      }),
    ),

  /** Writes the workspace to a new or empty folder. It never refuses a cut. */
  write: procedure.input(WriteInput).handler(job('Writing the workspace', writeWorkspace)),
};
