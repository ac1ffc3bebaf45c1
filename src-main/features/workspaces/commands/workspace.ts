// The commands that rebuild the project at a cut, inspect it and repair it.
import { command, type CommandSpec } from '../../../cli/command';
import { OUT_DIR, SANDBOX_PARAMS } from '../../../cli/common';
import { anyText, argument, combine, fixed, option, wholeNumber } from '../../../cli/params';
import { indent, table } from '../../../cli/terminal';
import { badInput, notFound } from '../../../lib/errors';
import { count, listSome } from '../../../lib/words';
import { unpackTree } from '../../replay/shared/file-tree';
import { CERTAINTY_LIMITS, describeBase, describeCertainties, describeCommit } from '../../replay/shared/workspace';
import { changeLines, describeView } from './output';
import { BASE_COMMIT, CUT_PARAMS, REPAIR_PARAMS, REPLAY_PARAMS, WHOLE_TEXT, workspacePath } from './params';

const AT = 's-1a2b3c4d5e --at 6';
const FILE_PARAMS = { ...CUT_PARAMS, path: argument('<path>', 'in the workspace', workspacePath) };
const WHY = option('--note <text>', 'why', anyText);
const TIMELINE_COLUMNS = ['request', 'verified', 'inferred', 'doubtful', 'unknown', 'decided'] as const;

const replay = command(
  'replay session.jsonl --at 6 --out before-6 --project ~/svm',
  'Write the project as it stood at a cut',
)
  .calls('workspace.write', { ...CUT_PARAMS, ...REPAIR_PARAMS, out: OUT_DIR })
  .prints((written) => {
    const { files, baseChoice, leftOut, out, warnings } = written;
    const doubtful = files.filter((file) => file.doubtful || file.decision);
    const lines = [
      ...(baseChoice ? describeBase(baseChoice) : []),
      ...table(doubtful.map(({ certainty, decision, path, evidence }) => [decision ?? certainty, path, evidence])),
      ...(leftOut.length > 0 ? [`Not written: ${listSome(leftOut)}.`] : []),
      `Wrote ${out}: ${describeCertainties(files)}.`,
    ];
    return { json: { ...written, limits: CERTAINTY_LIMITS }, lines, warnings, notes: CERTAINTY_LIMITS };
  });

const INSPECT_COMMANDS = [
  command('timeline s-1a2b3c4d5e', 'Say how sound each cut is')
    .calls('workspace.soundness', { ...REPLAY_PARAMS, from: fixed(1), to: fixed(Number.MAX_SAFE_INTEGER) })
    .prints((cuts) => {
      const rows = cuts.map((cut) => [...TIMELINE_COLUMNS.map((column) => cut[column]), cut.refused ? 'refused' : '']);
      return { lines: table([[...TIMELINE_COLUMNS, ''], ...rows]), notes: CERTAINTY_LIMITS };
    }),

  command(`files ${AT}`, 'List the files at a cut, with their certainty')
    .calls('workspace.tree', { ...CUT_PARAMS, base: BASE_COMMIT })
    .prints((tree) => {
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

  command(`file ${AT} train.py`, 'Print a file at a cut, with its evidence')
    .takes({
      ...FILE_PARAMS,
      base: BASE_COMMIT,
      show: option('--show <which>', 'the file at the cut before, or after this turn', ['previous', 'next']),
      candidate: option('--candidate <k>', 'one of its candidates', wholeNumber).conflicts('show'),
      whole: WHOLE_TEXT,
    })
    .runs(['workspace.file'], async ({ api }, { show, candidate, ...input }) => {
      const { path, at } = input;
      const found = await api.workspace.file(input);
      const { file, candidates } = found;
      if (!file && !show) throw notFound(`The workspace has no file ${path} at request ${at}.`);
      const view = candidate === undefined ? found[show ?? 'view'] : candidates[candidate - 1]?.view;
      if (!view) throw notFound(`${path} has ${count(candidates.length, 'candidate')}.`);
      const notes = [
        ...(file ? [`At request ${at} it is ${file.decision ?? file.certainty}. ${file.evidence}`] : []),
        ...candidates.map(({ label }, index) => `Candidate ${index + 1}: ${label}`),
      ];
      return { json: found, lines: [describeView(view)], warnings: file?.conflict ? [file.conflict] : [], notes };
    }),

  command(`changes ${AT}`, 'List what changed before and after a cut')
    .calls('workspace.changes', CUT_PARAMS)
    .prints(({ sincePrevious, next }) => {
      const list = (changes: typeof next): string => indent(changeLines(changes).join('\n') || 'nothing known');
      return ['Since the cut before', list(sincePrevious), 'In the turn that followed', list(next)];
    }),
];

/** What is decided here is kept with the library's session, for every later replay and task at that cut. */
const REPAIR_COMMANDS = [
  command(`base ${AT} 4f9c2d1`, 'Show the base commit of a cut with its evidence, or overrule it')
    .takes({
      ...CUT_PARAMS,
      commit: argument('[commit]', 'the commit that was checked out, by its id, a branch or a tag'),
      undo: option('--undo', 'let replay choose again'),
    })
    .runs(['workspace.setBase', 'workspace.tree'], async ({ api }, { commit, undo, ...cut }) => {
      if (commit && undo) throw badInput('Give a commit or --undo, not both.');
      const { base, baseChoice } =
        commit || undo ? await api.workspace.setBase({ ...cut, base: commit }) : await api.workspace.tree(cut);
      const lines = baseChoice ? describeBase(baseChoice) : ['No commit is known to have been checked out.'];
      const others = baseChoice?.alternatives.map((other) => `  ${describeCommit(other)}`) ?? [];
      return { json: { base, baseChoice }, lines: others.length > 0 ? [...lines, 'Next best:', ...others] : lines };
    }),

  command(`supply ${AT} logs/run.log ~/saved/run.log`, "Give a file's bytes at a cut")
    .calls('workspace.decide', {
      ...FILE_PARAMS,
      choose: combine({ choice: fixed('file'), file: argument('<file>', 'the file that holds them') }),
      note: option('--note <text>', 'where they came from', anyText),
    })
    .prints((_, { path, at }) => ({
      json: { path, decision: 'supplied' },
      lines: [`Supplied ${path} at request ${at}.`],
    })),

  command(`pick ${AT} logs/run.log 2`, 'Choose one of the candidates that `workspace file` lists')
    .calls('workspace.decide', {
      ...FILE_PARAMS,
      choose: argument('<k>', 'its number, from 1', wholeNumber).map((k) => {
        if (k === 0) throw badInput('Candidates are numbered from 1.');
        return { choice: 'candidate', index: k - 1 } as const;
      }),
      note: WHY,
    })
    .prints((_, { path, choose }) => ({
      json: { path, decision: 'supplied' },
      lines: [`Took candidate ${choose.index + 1} for ${path}.`],
    })),

  command(`drop ${AT} logs/run.log`, 'Leave a file out at a cut')
    .calls('workspace.decide', { ...FILE_PARAMS, choose: fixed({ choice: 'drop' }), note: WHY })
    .prints((_, { path, at }) => ({
      json: { path, decision: 'dropped' },
      lines: [`Dropped ${path} at request ${at}.`],
    })),

  command(`undo ${AT} logs/run.log`, 'Take back a supply, pick or drop')
    .calls('workspace.undecide', FILE_PARAMS)
    .prints((_, { path }) => ({ json: { path }, lines: [`${path} is as replay gives it again.`] })),

  command(`rerun ${AT} --plan`, 'Run the logged commands that replay cannot read, and keep what they make')
    .takes({ cut: combine(CUT_PARAMS), ...SANDBOX_PARAMS, plan: option('--plan', 'only list the commands') })
    .runs(['workspace.rerunPlan', 'workspace.rerun'], async ({ api }, { cut, plan, ...sandbox }) => {
      if (plan) {
        const planned = await api.workspace.rerunPlan(cut);
        const lines = planned.map((step) => `Request ${step.request}, in ${step.folder}\n${indent(step.command)}`);
        return { json: planned, lines, ifEmpty: 'No command needs to run again.' };
      }
      const json = await api.workspace.rerun({ ...cut, ...sandbox });
      return { json, lines: [...json.files, `Kept ${count(json.files.length, 'file')}.`], warnings: json.warnings };
    }),
];

/** `added` are the subcommands of later features. */
export const workspaceCommands = (added: CommandSpec[]): CommandSpec[] => [
  replay,
  command(`workspace files ${AT}`, 'Look at a cut, and repair it').groups([
    ...INSPECT_COMMANDS,
    ...added,
    ...REPAIR_COMMANDS,
  ]),
];
