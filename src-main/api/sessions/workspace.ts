import { setImmediate as pause } from 'node:timers/promises';
import { z } from 'zod';
import { draftInstruction } from '../../authoring/instruction';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import { describeNotice, requestAt } from '../../model/session';
import { packTree, type Soundness, soundnessOf } from '../../model/tree';
import type { Base, FileView } from '../../model/workspace';
import { realPath } from '../../platform/disk';
import { viewFile } from '../../platform/file-view';
import { changesBetween } from '../../platform/folder';
import { checkOutput, writeEntries, writeOutput } from '../../platform/write-folder';
import {
  checkDecision,
  clearDecision,
  type Cut,
  type FileDecision,
  saveBase,
  saveDecision,
} from '../../replay/decisions';
import { keepRemade } from '../../replay/remade';
import { plannedCommands, rerun, type RerunReport } from '../../replay/rerun';
import { fileAt, filesOf, recordOf, type ReplayedFile, type Workspace } from '../../replay/workspace';
import { unknownWarnings } from '../../tasks/repair';
import type { Engine } from '../engine';
import { decisionOf, FileOrder } from '../tasks/file-choice';
import { SandboxInput, sandboxPolicy } from '../rollouts/hidden';
import { CutInput, type OpenSession, SessionInput } from './open-session';
import { asJob, changing, procedure } from '../procedure';
import { surroundingsOf } from './surroundings';

const FileInput = CutInput.extend({ path: z.string() });
const MOMENTS = ['previous', 'next'] as const;

/** What a single command may add to a cut, without keeping it for the next. */
export const Repairs = SandboxInput.extend({ rerun: z.boolean().optional(), decide: z.array(FileOrder).default([]) });

function viewOf(path: string, file: ReplayedFile | undefined, whole?: boolean): FileView {
  return file && !file.entry && !file.decision ? { form: 'unknown' } : viewFile(path, file?.entry, whole);
}

const baseFields = (base: Base | undefined): { base: string | null; baseChoice?: Base } => ({
  base: base?.commit ?? null,
  baseChoice: base,
});

function cutOf({ stored, session }: OpenSession, request: number): Cut {
  requestAt(session, request);
  if (stored) return { session: stored.id, request };
  throw new CutpointError('bad-input', 'Only a session in the library keeps changes to a cut. Import it first.');
}

function checkedDecision(workspace: Workspace, order: FileOrder): FileDecision {
  const decision = decisionOf(order, fileAt(workspace, order.path)?.candidates());
  const paths = workspace.files.filter((file) => file.decision !== 'dropped' || file.path === order.path);
  checkDecision(decision, [...paths.map(({ path }) => path), ...workspace.emptyFolders.map((name) => `${name}/`)]);
  return decision;
}

async function runAgain(
  engine: Engine,
  open: OpenSession,
  input: SandboxInput & { at: number; base?: string },
  progress: Progress,
): Promise<RerunReport> {
  const { at, base } = input;
  const replay = await open.replay(at, { base, progress });
  return rerun(replay, at, sandboxPolicy(engine, input, [replay.project, realPath(open.log)]), progress);
}

/** The workspace at a cut, with the repairs that are kept for it and those that are asked for now. */
export async function repaired(
  engine: Engine,
  open: OpenSession,
  input: z.infer<typeof Repairs> & { at: number; base?: string },
  progress: Progress,
): Promise<{ decided: Workspace; decisions: FileDecision[] }> {
  const { at, base } = input;
  await open.replay(at, { base, progress });
  const report = input.rerun ? await runAgain(engine, open, input, progress) : undefined;
  const decisions = new Map(open.decisions(at).map((decision) => [decision.path, decision]));
  const current = (): Promise<Workspace> =>
    open.workspace(at, { base, remade: report?.remade, decisions: [...decisions.values()] });
  for (const order of input.decide) decisions.set(order.path, checkedDecision(await current(), order));
  const decided = await current();
  const warnings = [...open.session.notices.map(describeNotice), ...decided.warnings, ...(report?.warnings ?? [])];
  return { decided: { ...decided, warnings }, decisions: [...decisions.values()] };
}

export const workspace = {
  /** `files` is for `unpackTree`. */
  tree: procedure.input(CutInput).handler(async ({ context, input }) => {
    const open = await context.engine.sessions.open(input);
    const { files, base, ...rest } = await open.workspace(input.at, input);
    const { root } = await open.replay(input.at, input);
    return { ...rest, ...baseFields(base), root, files: packTree(files), soundness: soundnessOf(input.at, files) };
  }),

  /** For the cuts from `from` to `to`. Each costs as much as a tree, so ask for those in view. */
  soundness: procedure
    .input(SessionInput.extend({ from: z.int().positive(), to: z.int().positive() }))
    .handler(async ({ context, input, signal }) => {
      const open = await context.engine.sessions.open(input);
      const cuts: Soundness[] = [];
      for (let n = input.from; n <= Math.min(input.to, open.session.requests.length) && !signal?.aborted; n++) {
        cuts.push(soundnessOf(n, (await open.workspace(n)).files));
        await pause();
      }
      return cuts;
    }),

  /** What differs from the cut before, and what the recorded agent changed next. */
  changes: procedure.input(CutInput).handler(async ({ context, input }) => {
    const open = await context.engine.sessions.open(input);
    const replay = await open.replay(input.at, input);
    const now = replay.at(input.at);
    const between = (before: Workspace, after: Workspace): ReturnType<typeof changesBetween> => {
      const unknown = new Set([...before.files, ...after.files].flatMap(({ path, entry }) => (entry ? [] : path)));
      return changesBetween(filesOf(before), filesOf(after)).filter(({ path }) => !unknown.has(path));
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
      const open = await context.engine.sessions.open(input);
      const file = fileAt(await open.workspace(at, input), path);
      const viewIn = (other: Workspace): FileView => viewOf(path, fileAt(other, path), whole);
      return {
        file: file && recordOf(file),
        view: viewOf(path, file, whole),
        previous: compare.includes('previous') ? viewIn(await open.workspace(Math.max(1, at - 1))) : undefined,
        next: compare.includes('next') ? viewIn((await open.replay(at, input)).after(at)) : undefined,
        candidates: (file?.candidates() ?? []).map(({ label, entry }) => ({ label, view: viewFile(path, entry) })),
      };
    }),

  /** The instruction that a task cut here would start with. */
  draft: procedure.input(CutInput).handler(async ({ context: { engine }, input }) => {
    const open = await engine.sessions.open(input);
    return draftInstruction(open.session, input.at, await surroundingsOf(engine, open, input.at, input.base));
  }),

  decide: changing('sessions')
    .input(CutInput.extend(FileOrder.shape))
    .handler(async ({ context: { engine }, input }) => {
      const open = await engine.sessions.open(input);
      saveDecision(
        engine.library,
        cutOf(open, input.at),
        checkedDecision(await open.workspace(input.at, input), input),
      );
    }),

  undecide: changing('sessions')
    .input(FileInput)
    .handler(async ({ context: { engine }, input }) => {
      clearDecision(engine.library, cutOf(await engine.sessions.open(input), input.at), input.path);
    }),

  /** Keeps `base` as the cut's base commit, for every later replay and task. Without it, replay chooses again. */
  setBase: changing('sessions')
    .input(CutInput)
    .handler(async ({ context: { engine }, input: { base, ...input } }) => {
      const open = await engine.sessions.open(input);
      const cut = cutOf(open, input.at);
      const chosen = base === undefined ? undefined : (await open.workspace(input.at, { base })).base;
      saveBase(engine.library, cut, chosen?.commit);
      return baseFields((await open.workspace(input.at)).base);
    }),

  /** The logged commands that `rerun` would run, for the author to read first. */
  rerunPlan: procedure
    .input(CutInput)
    .handler(async ({ context, input }) =>
      plannedCommands(await (await context.engine.sessions.open(input)).replay(input.at, input), input.at),
    ),

  /** Runs them in the sandbox, and keeps what they make for this cut. */
  rerun: changing('sessions')
    .input(CutInput.extend(SandboxInput.shape))
    .handler((call) =>
      asJob(call, 'Running commands again', async (progress) => {
        const {
          context: { engine },
          input,
        } = call;
        const open = await engine.sessions.open(input);
        const cut = cutOf(open, input.at);
        const { remade, warnings } = await runAgain(engine, open, input, progress);
        keepRemade(engine.library, cut, remade);
        return { files: remade.map(({ path }) => path), warnings };
      }),
    ),

  /** Writes the workspace to a new or empty folder. It never refuses a cut. */
  write: procedure.input(CutInput.extend({ out: z.string().min(1), ...Repairs.shape })).handler((call) =>
    asJob(call, 'Writing the workspace', async (progress) => {
      const {
        context: { engine },
        input,
      } = call;
      checkOutput(input.out);
      const open = await engine.sessions.open(input, progress);
      const replay = await open.replay(input.at, { base: input.base, progress });
      const out = checkOutput(input.out, [replay.project]);
      const { decided } = await repaired(engine, open, input, progress);
      const repository = replay.repositoryAt(replay.cutAt(input.at));
      const folder = { ...filesOf(decided), git: repository.git };
      const escaping = writeOutput(out, (target) => writeEntries(folder, target));
      const warnings = [
        ...decided.warnings,
        ...repository.warnings,
        ...unknownWarnings(decided.files),
        ...decided.files.flatMap(({ path, conflict }) => (conflict ? `${path}: ${conflict}` : [])),
        ...escaping.map((link) => `The link ${link} leads out of the workspace, and was not made.`),
      ];
      return {
        out,
        root: replay.root,
        ...baseFields(decided.base),
        files: decided.files.map(recordOf),
        leftOut: decided.leftOut,
        warnings,
      };
    }),
  ),
};
