// The commands that grade a delivery, and that read, overrule and regrade its result.
import { type ActionContext, command, type CommandOutput, gradingStatus, type RouteInput } from '../../../cli/command';
import { FOREVER, removalOutput, SANDBOX_PARAMS } from '../../../cli/common';
import { anyText, argument, combine, option } from '../../../cli/params';
import { indent, localTime, printStderr, table } from '../../../cli/terminal';
import { badInput, notFound } from '../../../lib/errors';
import { describeEstimate, describeUsage } from '../../../platform/llm/shared/settings';
import {
  briefEvidence,
  describeOutcome,
  describeShare,
  describeVote,
  NOT_JUDGED,
  REGRADE_SCOPES,
  type Result,
} from '../../grading/shared/verdict';
import { JUDGE_PARAMS } from '../../models/commands';
import { offerLines } from '../../models/shared/offer';
import { DELIVERY_PARAMS, EXAMPLE_TASK, parseTaskRef } from '../../tasks/commands/params';
import { BUILT_IN_DELIVERIES } from '../../tasks/shared/task';
import { changeLines, describeView } from '../../workspaces/commands/output';
import { WHOLE_TEXT, workspacePath } from '../../workspaces/commands/params';

export { evalJudgeCommand, REVIEW_COMMANDS } from './review';

const RESULT = 'r-1a2b3c4d5e';
const ID = argument('<id>', 'a result id', anyText);
const GRADING_PARAMS = {
  ...SANDBOX_PARAMS,
  ...JUDGE_PARAMS,
  estimate: option('--estimate', 'say what the judge would be sent, and grade nothing'),
};

const DELIVERY = combine({
  given: argument('<delivery>', "a folder, or one of the task's own: :workspace, :original, :reference"),
  ...DELIVERY_PARAMS,
}).map(({ given, ...files }) => {
  const builtIn = BUILT_IN_DELIVERIES.find((name) => given === `:${name}`);
  if (!builtIn) return { folder: given, ...files };
  if (Object.keys(files).length === 0) return builtIn;
  throw badInput(`--message and --log go with a folder. ${given} has its own.`);
});

function resultLines({ id, task, version, items, score, sandboxed }: Result): string[] {
  const heads = table(items.map((item) => [item.verdict, item.id, item.source, item.text]));
  const misses = (totals: Record<string, number>): string =>
    Object.entries(totals)
      .flatMap(([name, total]) => (total > 0 ? `${total} ${name}` : []))
      .join(', ');
  return [
    ...items.flatMap(({ verdict, evidence, grader, votes = [] }, index) => [
      heads[index] ?? '',
      indent(verdict === 'pass' ? briefEvidence(evidence, 112) : evidence),
      ...(new Set(votes.map((vote) => vote.verdict)).size > 1 ? votes.map((vote) => indent(describeVote(vote))) : []),
      ...(grader ? [indent(`The grader had found: ${grader.verdict}. ${briefEvidence(grader.evidence)}`)] : []),
    ]),
    '',
    `${describeOutcome(score)}: ${describeShare(score)}.`,
    ...(score.failed > 0 ? [`Misses: ${misses(score.misses.source)}; ${misses(score.misses.dimension)}.`] : []),
    ...(sandboxed ? [] : ['Commands were run without a sandbox.']),
    ...(id === undefined ? [] : [`Result ${id}, of ${task} version ${version}.`]),
  ];
}

/** What --json prints goes to a program, so only printed lines keep a later review from being blind. */
async function showResult({ api, json }: ActionContext<'review.markSeen'>, result: Result): Promise<string[]> {
  if (!json && result.id !== undefined) await api.review.markSeen({ result: result.id });
  return resultLines(result);
}

/** Says what judging will cost before it starts, and what it did cost afterwards. */
async function gradeWithEstimate(
  context: ActionContext<'models.list' | 'models.offers' | 'results.estimate' | 'review.markSeen'>,
  input: RouteInput<'results.estimate'>,
  onlyEstimate: boolean | undefined,
  grade: () => Promise<Result>,
): Promise<CommandOutput> {
  const { api } = context;
  if (onlyEstimate || (input.judges ?? (await api.models.list()).roles.judge).length > 0) {
    const estimate = await api.results.estimate(input);
    if (onlyEstimate) return { json: estimate, lines: [describeEstimate(estimate)] };
    if (estimate.calls > 0) printStderr(`note: ${describeEstimate(estimate)}`);
  }
  const json = await grade();
  const { score, usage, warnings } = json;
  const notes = usage && usage.calls + usage.cached > 0 ? [`The judge used ${describeUsage(usage)}.`] : [];
  const wantsJudge = !input.judges && json.items.some(({ evidence }) => evidence.includes(NOT_JUDGED));
  if (wantsJudge) notes.push(...offerLines(await api.models.offers()));
  return {
    json,
    lines: await showResult(context, json),
    warnings,
    notes,
    status: gradingStatus(score.failed, score.ungraded),
  };
}

export const RESULT_COMMANDS = [
  command('grade my-task delivery --message reply.md', "Grade a delivery against a task's rubric")
    .takes({
      name: argument('<task>', 'a task folder, a library id, or ID@N for its version N'),
      delivery: DELIVERY,
      ...GRADING_PARAMS,
    })
    .runs(
      ['results.grade', 'results.estimate', 'models.list', 'models.offers', 'review.markSeen'],
      (context, { name, estimate, ...options }) => {
        const input = { ...parseTaskRef(name), ...options };
        return gradeWithEstimate(context, input, estimate, () => context.api.results.grade(input));
      },
    ),

  command(`results ${EXAMPLE_TASK}`, "List the library's results, newest first")
    .calls('results.list', { task: argument('[task]', 'only those of this task', anyText) })
    .printsTable('There are no results. `cutpoint grade` keeps one when it is given a library id.', (result) => {
      const { id, time, task, version, score, delivery } = result;
      return [id, localTime(time), `${task}@${version}`, describeOutcome(score), describeShare(score), delivery];
    }),

  command(`result show ${RESULT}`, 'Read one result, or decide its items').groups([
    command(`show ${RESULT}`, "Print a result's verdicts, and the files that the delivery changed")
      .takes({ id: ID })
      .runs(['results.get', 'review.markSeen'], async (context, input) => {
        const json = await context.api.results.get(input);
        const lines = [...changeLines(json.changes), '', ...(await showResult(context, json))];
        return { json, lines, warnings: json.warnings };
      }),

    command(`file ${RESULT} train.py`, 'Print a file as it was delivered')
      .takes({
        id: ID,
        path: argument('<path>', 'in the delivery', workspacePath),
        before: option('--before', 'as it was in the workspace'),
        whole: WHOLE_TEXT,
      })
      .runs(['results.file'], async ({ api }, { before, ...input }) => {
        const views = await api.results.file(input);
        if (views.before.form === 'absent' && views.after.form === 'absent')
          throw notFound(`Neither the workspace nor the delivery has ${input.path}.`);
        return { json: views, lines: [describeView(before ? views.before : views.after)] };
      }),

    command(
      `decide ${RESULT} plot-is-clear pass --reason "Both axes are labelled."`,
      "Give your verdict on an item. The grader's is kept",
    )
      .takes({
        id: ID,
        item: argument('<item>', "the item's id", anyText),
        verdict: argument('<verdict>', 'yours', ['pass', 'fail', 'not-applicable']),
        reason: option('--reason <text>', 'why', anyText).required(),
      })
      .runs(['results.decide', 'review.markSeen'], async (context, input) => {
        const json = await context.api.results.decide(input);
        return { json, lines: await showResult(context, json) };
      }),

    command(`regrade ${RESULT} --judge gemini`, 'Grade the kept delivery again')
      .takes({
        id: ID,
        ...GRADING_PARAMS,
        scope: option(
          '--scope <scope>',
          'those items, in place; a second opinion; or all, on the task as it is now',
          REGRADE_SCOPES,
        ).default('judged'),
      })
      .runs(
        ['results.regrade', 'results.estimate', 'models.list', 'models.offers', 'review.markSeen'],
        (context, { estimate, ...input }) =>
          gradeWithEstimate(context, input, estimate, () => context.api.results.regrade(input)),
      ),

    command(`remove ${RESULT}`, 'Move a result to the trash')
      .calls('results.remove', { id: ID, forever: FOREVER })
      .prints(removalOutput),
  ]),
];
