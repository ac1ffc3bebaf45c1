import { type Command, Option } from 'commander';
import { CutpointError } from '../../model/errors';
import { renderInstruction } from '../../model/instruction';
import { unpackTree } from '../../model/tree';
import { count, listSome } from '../../model/words';
import { CERTAINTY_LIMITS, describeBase, describeCertainties, describeCommit } from '../../model/workspace';
import {
  cutOf,
  type CutOptions,
  define,
  filled,
  inWorkspace,
  type RepairOptions,
  repairsOf,
  sandboxOf,
  type SandboxOptions,
  sessionOf,
  type SessionOptions,
  takesBase,
  takesCut,
  takesProject,
  takesRepairs,
  takesSandbox,
  takesSession,
  wholeNumber,
} from './options';
import { perform } from './perform';
import { describeView, indent, table } from './terminal';

const AT = 's-1a2b3c4d5e --at 6';

export function addWorkspaceCommands(program: Command): void {
  program.commandsGroup('Workspaces:');

  const example = 'replay session.jsonl --at 6 --out before-6 --project ~/svm';
  takesRepairs(takesCut(define(program, 'replay', 'Write the project as it stood at a cut', example)))
    .requiredOption('--out <dir>', 'a new or empty folder', filled)
    .action(
      perform(async ({ api }, session: string, options: CutOptions & RepairOptions & { out: string }) => {
        const written = await api.workspace.write({
          ...cutOf(session, options),
          ...repairsOf(options),
          out: options.out,
        });
        const doubtful = written.files.filter((file) => file.doubtful || file.decision);
        const lines = [
          ...(written.baseChoice ? describeBase(written.baseChoice) : []),
          ...table(doubtful.map(({ certainty, decision, path, evidence }) => [decision ?? certainty, path, evidence])),
          ...(written.leftOut.length > 0 ? [`Not written: ${listSome(written.leftOut)}.`] : []),
          `Wrote ${written.out}: ${describeCertainties(written.files)}.`,
        ];
        const json = { ...written, limits: CERTAINTY_LIMITS };
        return { json, lines, warnings: written.warnings, notes: CERTAINTY_LIMITS };
      }),
    );

  const group = define(program, 'workspace', 'Look at a cut, and repair it', `workspace files ${AT}`);
  addLooking(group);
  addRepairing(group);
}

function addLooking(group: Command): void {
  const timeline = define(group, 'timeline', 'Say how sound each cut is', 'workspace timeline s-1a2b3c4d5e');
  takesProject(takesSession(timeline)).action(
    perform(async ({ api }, session: string, options: SessionOptions) => {
      const cuts = await api.workspace.soundness({
        ...sessionOf(session, options),
        from: 1,
        to: Number.MAX_SAFE_INTEGER,
      });
      const rows = cuts.map((c) => [
        c.request,
        c.verified,
        c.inferred,
        c.doubtful,
        c.unknown,
        c.decided,
        c.refused ? 'refused' : '',
      ]);
      const lines = table([['request', 'verified', 'inferred', 'doubtful', 'unknown', 'decided', ''], ...rows]);
      return { json: cuts, lines, notes: CERTAINTY_LIMITS };
    }),
  );

  takesBase(
    takesCut(define(group, 'files', 'List the files at a cut, with their certainty', `workspace files ${AT}`)),
  ).action(
    perform(async ({ api }, session: string, options: CutOptions) => {
      const tree = await api.workspace.tree(cutOf(session, options));
      const files = unpackTree(tree.files);
      const rows = files.map(({ path, certainty, decision, writtenIn, changedLater, doubtful, blocks }) => {
        const marks = [
          doubtful && certainty === 'inferred' && 'doubtful',
          blocks && 'blocks the cut',
          writtenIn !== undefined && `written in request ${writtenIn}`,
          changedLater && 'changed later',
        ];
        return [decision ?? certainty, path, marks.filter(Boolean).join(', ')];
      });
      const lines = [...table(rows), describeCertainties(files)];
      return { json: { ...tree, files }, lines, warnings: tree.warnings, notes: CERTAINTY_LIMITS };
    }),
  );

  takesBase(
    takesCut(define(group, 'file', 'Print a file at a cut, with its evidence', `workspace file ${AT} train.py`)),
  )
    .argument('<path>', 'in the workspace', inWorkspace)
    .addOption(
      new Option('--show <which>', 'the file at the cut before, or after this turn').choices(['previous', 'next']),
    )
    .addOption(new Option('--candidate <k>', 'one of its candidates').argParser(wholeNumber).conflicts('show'))
    .option('--whole', 'print a huge text all the same')
    .action(
      perform(
        async (
          { api },
          session: string,
          path: string,
          options: CutOptions & { show?: 'previous' | 'next'; candidate?: number; whole?: boolean },
        ) => {
          const { show, candidate, whole, at } = options;
          const found = await api.workspace.file({ ...cutOf(session, options), path, whole });
          const { file, candidates } = found;
          if (!file && !show)
            throw new CutpointError('not-found', `The workspace has no file ${path} at request ${at}.`);
          const view = candidate === undefined ? found[show ?? 'view'] : candidates[candidate - 1]?.view;
          if (!view) throw new CutpointError('not-found', `${path} has ${count(candidates.length, 'candidate')}.`);
          const notes = [
            ...(file ? [`At request ${at} it is ${file.decision ?? file.certainty}. ${file.evidence}`] : []),
            ...candidates.map(({ label }, index) => `Candidate ${index + 1}: ${label}`),
          ];
          return { json: found, lines: [describeView(view)], warnings: file?.conflict ? [file.conflict] : [], notes };
        },
      ),
    );

  takesCut(define(group, 'changes', 'List what changed before and after a cut', `workspace changes ${AT}`)).action(
    perform(async ({ api }, session: string, options: CutOptions) => {
      const changes = await api.workspace.changes(cutOf(session, options));
      const list = (which: keyof typeof changes): string =>
        indent(table(changes[which].map(({ change, path }) => [change, path])).join('\n') || 'nothing known');
      const lines = ['Since the cut before', list('sincePrevious'), 'In the turn that followed', list('next')];
      return { json: changes, lines };
    }),
  );

  takesCut(
    define(group, 'draft', 'Print the instruction that a task would start with', `workspace draft ${AT}`),
  ).action(
    perform(async ({ api }, session: string, options: CutOptions) => {
      const draft = await api.workspace.draft(cutOf(session, options));
      return { json: draft, lines: [renderInstruction(draft)] };
    }),
  );
}

/** What is decided here is kept with the library's session, for every later replay and task at that cut. */
function addRepairing(group: Command): void {
  const onFile = (name: string, description: string, more = ''): Command =>
    takesCut(define(group, name, description, `workspace ${name} ${AT} logs/run.log${more}`)).argument(
      '<path>',
      'in the workspace',
      inWorkspace,
    );
  type Noted = CutOptions & { note?: string };

  takesCut(
    define(
      group,
      'base',
      'Show the base commit of a cut with its evidence, or overrule it',
      `workspace base ${AT} 4f9c2d1`,
    ),
  )
    .argument('[commit]', 'the commit that was checked out, by its id, a branch or a tag', filled)
    .option('--undo', 'let replay choose again')
    .action(
      perform(
        async ({ api }, session: string, commit: string | undefined, options: CutOptions & { undo?: boolean }) => {
          if (commit !== undefined && options.undo)
            throw new CutpointError('bad-input', 'Give a commit or --undo, not both.');
          const cut = cutOf(session, options);
          const sets = commit !== undefined || options.undo;
          const { base, baseChoice } = await (sets
            ? api.workspace.setBase({ ...cut, base: commit })
            : api.workspace.tree(cut));
          const others = baseChoice?.alternatives.map((other) => `  ${describeCommit(other)}`) ?? [];
          const lines = baseChoice
            ? [...describeBase(baseChoice), ...(others.length > 0 ? ['Next best:', ...others] : [])]
            : ['No commit is known to have been checked out.'];
          return { json: { base, baseChoice }, lines };
        },
      ),
    );

  onFile('supply', "Give a file's bytes at a cut", ' ~/saved/run.log')
    .argument('<file>', 'the file that holds them', filled)
    .option('--note <text>', 'where they came from')
    .action(
      perform(async ({ api }, session: string, path: string, file: string, { note, ...options }: Noted) => {
        await api.workspace.decide({ ...cutOf(session, options), path, note, choose: { choice: 'file', file } });
        return { json: { path, decision: 'supplied' }, lines: [`Supplied ${path} at request ${options.at}.`] };
      }),
    );

  onFile('pick', 'Choose one of the candidates that `workspace file` lists', ' 2')
    .argument('<k>', 'its number, from 1', wholeNumber)
    .option('--note <text>', 'why')
    .action(
      perform(async ({ api }, session: string, path: string, k: number, { note, ...options }: Noted) => {
        if (k === 0) throw new CutpointError('bad-input', 'Candidates are numbered from 1.');
        const choose = { choice: 'candidate', index: k - 1 } as const;
        await api.workspace.decide({ ...cutOf(session, options), path, note, choose });
        return { json: { path, decision: 'supplied' }, lines: [`Took candidate ${k} for ${path}.`] };
      }),
    );

  onFile('drop', 'Leave a file out at a cut')
    .option('--note <text>', 'why')
    .action(
      perform(async ({ api }, session: string, path: string, { note, ...options }: Noted) => {
        await api.workspace.decide({ ...cutOf(session, options), path, note, choose: { choice: 'drop' } });
        return { json: { path, decision: 'dropped' }, lines: [`Dropped ${path} at request ${options.at}.`] };
      }),
    );

  onFile('undo', 'Take back a supply, pick or drop').action(
    perform(async ({ api }, session: string, path: string, options: CutOptions) => {
      await api.workspace.undecide({ ...cutOf(session, options), path });
      return { json: { path }, lines: [`${path} is as replay gives it again.`] };
    }),
  );

  const rerun = 'Run the logged commands that replay cannot read, and keep what they make';
  takesSandbox(takesCut(define(group, 'rerun', rerun, `workspace rerun ${AT} --plan`)))
    .option('--plan', 'only list the commands')
    .action(
      perform(async ({ api }, session: string, options: CutOptions & SandboxOptions & { plan?: boolean }) => {
        if (options.plan) {
          const planned = await api.workspace.rerunPlan(cutOf(session, options));
          const lines = planned.map(
            ({ request, folder, command }) => `Request ${request}, in ${folder}\n${indent(command)}`,
          );
          return { json: planned, lines, notes: planned.length > 0 ? [] : ['No command needs to run again.'] };
        }
        const made = await api.workspace.rerun({ ...cutOf(session, options), ...sandboxOf(options) });
        return {
          json: made,
          lines: [...made.files, `Kept ${count(made.files.length, 'file')}.`],
          warnings: made.warnings,
        };
      }),
    );
}
