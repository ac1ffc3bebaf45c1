import { setImmediate as pause } from 'node:timers/promises';
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import { viewFile } from '../../platform/folders/file-view';
import { diffFolders } from '../../platform/folders/folder';
import type { FileView } from '../../platform/folders/shared/views';
import { job, mutation, procedure } from '../../rpc/procedure';
import { planRerun } from '../replay/rerun';
import { countCertainties, type CutSoundness, packTree } from '../replay/shared/file-tree';
import { FileDecisionInput } from '../replay/store/decision-input';
import { clearDecision, type CutKey, saveBase, saveDecision } from '../replay/store/decisions';
import { saveRerunFiles } from '../replay/store/rerun-files';
import {
  findReplayedFile,
  type ReplayedFile,
  type ReplayedWorkspace,
  toWorkspaceFile,
  workspaceFiles,
} from '../replay/workspace';
import { requestAt } from '../sessions/shared/session';
import { CutInput, openSession, type OpenSession, SessionInput } from './open-session';
import { rerunAtCut, validateDecision } from './repairs';
import { SandboxInput } from './sandbox-policy';
import { baseFields, WriteInput, writeWorkspace } from './write-workspace';

const FileInput = CutInput.extend({ path: z.string() });
const MOMENTS = ['previous', 'next'] as const;

function viewReplayedFile(path: string, file: ReplayedFile | undefined, whole?: boolean): FileView {
  return file && !file.entry && !file.decision ? { form: 'unknown' } : viewFile(path, file?.entry, whole);
}

function requireStoredCut({ stored, session }: OpenSession, request: number): CutKey {
  requestAt(session, request);
  if (stored) return { session: stored.id, request };
  throw badInput('Only a session in the library keeps changes to a cut. Import it first.');
}

export const workspaceRoutes = {
  /** `files` is for `unpackTree`. */
  tree: procedure.input(CutInput).handler(async ({ context, input }) => {
    const open = await openSession(context.engine, input);
    const { files, base, ...rest } = await open.workspace(input.at, input);
    const { root } = await open.replay(input.at, input);
    return { ...rest, ...baseFields(base), root, files: packTree(files), soundness: countCertainties(input.at, files) };
  }),

  /** For the cuts from `from` to `to`. Each costs as much as a tree, so ask for those in view. */
  soundness: procedure
    .input(SessionInput.extend({ from: z.int().positive(), to: z.int().positive() }))
    .handler(async ({ context, input, signal }) => {
      const open = await openSession(context.engine, input);
      const cuts: CutSoundness[] = [];
      for (let n = input.from; n <= Math.min(input.to, open.session.requests.length) && !signal?.aborted; n++) {
        cuts.push(countCertainties(n, (await open.workspace(n)).files));
        await pause();
      }
      return cuts;
    }),

  /** What differs from the cut before, and what the recorded agent changed next. */
  changes: procedure.input(CutInput).handler(async ({ context, input }) => {
    const open = await openSession(context.engine, input);
    const replay = await open.replay(input.at, input);
    const now = replay.at(input.at);
    const between = (before: ReplayedWorkspace, after: ReplayedWorkspace): ReturnType<typeof diffFolders> => {
      const unknown = new Set([...before.files, ...after.files].flatMap(({ path, entry }) => (entry ? [] : path)));
      return diffFolders(workspaceFiles(before), workspaceFiles(after)).filter(({ path }) => !unknown.has(path));
    };
    return {
      sincePrevious: input.at > 1 ? between(replay.at(input.at - 1), now) : [],
      next: between(now, replay.after(input.at)),
    };
  }),

  /**
   * A file at the cut, and at the moments in `compare`: the cut before, and when the recorded agent had done its turn.
   * Each costs a replay of the folder, so the page asks only for the one that it shows.
   */
  file: procedure
    .input(FileInput.extend({ whole: z.boolean().optional(), compare: z.array(z.enum(MOMENTS)).default([...MOMENTS]) }))
    .handler(async ({ context, input }) => {
      const { at, path, whole, compare } = input;
      const open = await openSession(context.engine, input);
      const file = findReplayedFile(await open.workspace(at, input), path);
      const viewIn = (other: ReplayedWorkspace): FileView =>
        viewReplayedFile(path, findReplayedFile(other, path), whole);
      return {
        file: file && toWorkspaceFile(file),
        view: viewReplayedFile(path, file, whole),
        previous: compare.includes('previous') ? viewIn(await open.workspace(Math.max(1, at - 1))) : undefined,
        next: compare.includes('next') ? viewIn((await open.replay(at, input)).after(at)) : undefined,
        candidates: (file?.candidates() ?? []).map(({ label, entry }) => ({ label, view: viewFile(path, entry) })),
      };
    }),

  decide: mutation('sessions')
    .input(CutInput.extend(FileDecisionInput.shape))
    .handler(async ({ context: { engine }, input }) => {
      const open = await openSession(engine, input);
      saveDecision(
        engine.library,
        requireStoredCut(open, input.at),
        validateDecision(await open.workspace(input.at, input), input),
      );
    }),

  undecide: mutation('sessions')
    .input(FileInput)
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
    .handler(async ({ context, input }) =>
      planRerun(await (await openSession(context.engine, input)).replay(input.at, input), input.at),
    ),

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
