import { Argument, type Command, Option } from 'commander';
import type { Client } from '../../api';
import { CutpointError } from '../../model/errors';
import { describeEstimate, describeUsage } from '../../model/models';
import { BUILT_IN_DELIVERIES, type BuiltInDelivery } from '../../model/task';
import {
  briefEvidence,
  type Decision,
  describeOutcome,
  describeShare,
  describeVote,
  REGRADE_SCOPES,
  type Result,
} from '../../model/verdict';
import { type JudgeOptions, judgesOf, takesJudges } from './judging';
import {
  define,
  type DeliveryOptions,
  filled,
  inWorkspace,
  sandboxOf,
  type SandboxOptions,
  takesDelivery,
  takesSandbox,
  versioned,
} from './options';
import { type Answer, EXIT, perform } from './perform';
import { describeView, indent, printAside, table, when } from './terminal';
import { removalAnswer, type RemoveOptions, takesForever } from './upkeep/removing';

const RESULT = 'r-1a2b3c4d5e';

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

function deliveryOf(
  given: string,
  { message, log }: DeliveryOptions,
): BuiltInDelivery | { folder: string; messageFile?: string; log?: string } {
  const own = BUILT_IN_DELIVERIES.find((name) => given === `:${name}`);
  if (!own) return { folder: given, messageFile: message, log };
  if (message === undefined && log === undefined) return own;
  throw new CutpointError('bad-input', `--message and --log go with a folder. ${given} has its own.`);
}

type GradeOptions = SandboxOptions & JudgeOptions & { estimate?: boolean };

const takesGrading = (command: Command): Command =>
  takesJudges(takesSandbox(command)).option('--estimate', 'say what the judge would be sent, and grade nothing');

/** Says what judging will take before it starts, and what it took afterwards. */
async function grading(
  api: Client,
  order: Parameters<Client['results']['estimate']>[0],
  options: GradeOptions,
  grade: () => Promise<Result>,
): Promise<Answer> {
  if (options.estimate || (order.judges ?? (await api.models.list()).roles.judge).length > 0) {
    const estimate = await api.results.estimate(order);
    if (options.estimate) return { json: estimate, lines: [describeEstimate(estimate)] };
    if (estimate.calls > 0) printAside(`note: ${describeEstimate(estimate)}`);
  }
  const result = await grade();
  const { score, usage, warnings } = result;
  const status = score.failed > 0 ? EXIT.failed : score.ungraded > 0 ? EXIT.ungraded : EXIT.done;
  const notes = usage && usage.calls + usage.cached > 0 ? [`The judge used ${describeUsage(usage)}.`] : [];
  return { json: result, lines: resultLines(result), warnings, notes, status };
}

export function addResultCommands(program: Command): void {
  program.commandsGroup('Results:');

  const example = 'grade my-task delivery --message reply.md';
  takesGrading(takesDelivery(define(program, 'grade', "Grade a delivery against a task's rubric", example)))
    .argument('<task>', 'a task folder, a library id, or ID@N for its version N', filled)
    .argument('<delivery>', "a folder, or one of the task's own: :workspace, :original, :reference", filled)
    .action(
      perform(async ({ api }, name: string, given: string, options: DeliveryOptions & GradeOptions) => {
        const { id: task, version } = versioned(name);
        const delivery = deliveryOf(given, options);
        const order = { task, version, delivery, ...sandboxOf(options), ...judgesOf(options) };
        return grading(api, order, options, () => api.results.grade(order));
      }),
    );

  define(program, 'results', "List the library's results, newest first", 'results t-1a2b3c4d5e')
    .argument('[task]', 'only those of this task')
    .action(
      perform(async ({ api }, task: string | undefined) => {
        const results = await api.results.list({ task });
        const rows = results.map(({ id, time, task, version, score, delivery }) => [
          ...[id, when(time), `${task}@${version}`],
          ...[describeOutcome(score), describeShare(score), delivery],
        ]);
        const empty = 'There are no results. `cutpoint grade` keeps one when it is given a library id.';
        return { json: results, lines: table(rows), notes: rows.length > 0 ? [] : [empty] };
      }),
    );

  const group = define(program, 'result', 'Read one result, or decide its items', `result show ${RESULT}`);
  const onResult = (name: string, description: string, more = ''): Command =>
    define(group, name, description, `result ${name} ${RESULT}${more}`).argument('<id>', 'a result id');

  onResult('show', "Print a result's verdicts, and the files that the delivery changed").action(
    perform(async ({ api }, id: string) => {
      const result = await api.results.get({ id });
      const changes = table(result.changes.map(({ change, path }) => [change, path]));
      return { json: result, lines: [...changes, '', ...resultLines(result)], warnings: result.warnings };
    }),
  );

  onResult('file', 'Print a file as it was delivered', ' train.py')
    .argument('<path>', 'in the delivery', inWorkspace)
    .option('--before', 'as it was in the workspace')
    .option('--whole', 'print a huge text all the same')
    .action(
      perform(async ({ api }, id: string, path: string, { before, whole }: { before?: boolean; whole?: boolean }) => {
        const views = await api.results.file({ id, path, whole });
        if (views.before.form === 'absent' && views.after.form === 'absent') {
          throw new CutpointError('not-found', `Neither the workspace nor the delivery has ${path}.`);
        }
        return { json: views, lines: [describeView(before ? views.before : views.after)] };
      }),
    );

  onResult(
    'decide',
    "Give your verdict on an item. The grader's is kept",
    ' plot-is-clear pass --reason "Both axes are labelled."',
  )
    .argument('<item>', "the item's id")
    .addArgument(new Argument('<verdict>', 'yours').choices(['pass', 'fail', 'not-applicable']))
    .requiredOption('--reason <text>', 'why')
    .action(
      perform(
        async ({ api }, id: string, item: string, verdict: Decision['verdict'], { reason }: { reason: string }) => {
          const result = await api.results.decide({ id, item, verdict, reason });
          return { json: result, lines: resultLines(result) };
        },
      ),
    );

  const scope = new Option(
    '--scope <scope>',
    'those items, in place; a second opinion; or all, on the task as it is now',
  );
  takesGrading(onResult('regrade', 'Grade the kept delivery again', ' --judge gemini'))
    .addOption(scope.choices(REGRADE_SCOPES).default('judged'))
    .action(
      perform(async ({ api }, id: string, options: GradeOptions & { scope: (typeof REGRADE_SCOPES)[number] }) => {
        const order = { id, scope: options.scope, ...sandboxOf(options), ...judgesOf(options) };
        return grading(api, order, options, () => api.results.regrade(order));
      }),
    );

  takesForever(onResult('remove', 'Move a result to the trash')).action(
    perform(async ({ api }, id: string, { forever }: RemoveOptions) =>
      removalAnswer(await api.results.remove({ id, forever })),
    ),
  );
}
