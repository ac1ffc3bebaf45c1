// `mine`, and the commands that review what it made.
import { command, type CommandOutput, type CommandSpec } from '../../../cli/command';
import { LIBRARY_ID, SANDBOX_PARAMS } from '../../../cli/common';
import { argument, fixed, option, positiveNumber, wholeNumber } from '../../../cli/params';
import { confirm } from '../../../cli/prompt';
import { printStderr } from '../../../cli/terminal';
import { badInput, notFound } from '../../../lib/errors';
import { USE_MODEL } from '../../authoring/commands/drafts';
import { EXAMPLE_TASK } from '../../tasks/commands/params';
import { DEFAULT_BUDGET, hasWork, type MiningReport } from '../shared/mining';
import { cardLines, describeNoTask, funnelLines, planLines, rejectionLines, taskLines } from './output';
import { REVIEW_ROUTES, reviewTasks } from './review';

const SUITE = argument('[suite]', 'its id or name (default: the one that was mined last)');

function requireReport(report: MiningReport | null, suite?: string): MiningReport {
  if (report) return report;
  if (suite !== undefined) throw notFound(`The suite ${suite} was not mined, or its sessions were removed.`);
  throw notFound('Nothing was mined yet. Start with `cutpoint mine`.');
}

function reportOutput(report: MiningReport, listsRejected = false): CommandOutput {
  const isReviewed = report.tasks.every(({ status }) => status === 'approved');
  const next = isReviewed
    ? `Run it: cutpoint run --suite ${report.suite} --agent claude-code`
    : `Review them: cutpoint mined review ${report.suite}`;
  const notes = [report.tasks.length > 0 ? next : describeNoTask(report)];
  if (report.suite && report.rejected.length > 0 && !listsRejected)
    notes.unshift(`See what would rescue the others: cutpoint mined list ${report.suite} --rejected`);
  const tasks = report.tasks.length > 0 ? [...taskLines(report), ''] : [];
  const lines = [...(listsRejected ? rejectionLines(report) : []), ...tasks, ...funnelLines(report)];
  return { json: report, lines, warnings: report.warnings, notes };
}

export const mineCommand = command('mine ~/code/my-project --count 20', 'Turn sessions into a suite of validated tasks')
  .takes({
    paths: argument('[paths...]', 'projects, logs, folders of logs, or library ids (default: the library)'),
    project: option('--project <dir>', "the logs' project as it is today; without paths, mine only its sessions"),
    count: option('--count <n>', 'stop at this many tasks', wholeNumber),
    suite: option('--suite <name>', 'the suite to make or add to (default: named after the project)'),
    retry: option('--retry', 'try the units that were rejected again'),
    model: USE_MODEL,
    author: option('--author <setup>', 'an agent that writes checks for work that has no fair tests'),
    solver: option('--solver <setup>', 'an agent that solves each task blind, to flag unfair tests'),
    budget: option('--budget <n>', `the most runs of those agents (default: ${DEFAULT_BUDGET})`, wholeNumber),
    maxCost: option('--max-cost <usd>', 'start no agent once they have reported this cost', positiveNumber),
    allow: SANDBOX_PARAMS.allow,
    variables: SANDBOX_PARAMS.variables,
    yes: option('--yes', 'agree to run what it shows'),
  })
  .runs(['mining.plan', 'mining.run'], async ({ api, signal }, { yes, ...input }) => {
    const plan = await api.mining.plan(input);
    if (hasWork(plan)) {
      printStderr(planLines(plan, input.count).join('\n'));
      if (!yes && !(await confirm('Go ahead?', signal))) throw badInput('Nothing was run. Answer y, or pass --yes.');
    } else printStderr('There is nothing new to try, so nothing is run.');
    const report = await api.mining.run({ ...input, paths: plan.sessions });
    return reportOutput({ ...report, warnings: [...new Set([...plan.warnings, ...report.warnings])] });
  });

const decisionCommand = (
  name: string,
  decision: 'approve' | 'reject' | 'undecided',
  help: string,
  done: string,
): CommandSpec =>
  command(`${name} ${EXAMPLE_TASK}`, help)
    .calls('mining.decide', { id: LIBRARY_ID, decision: fixed(decision) })
    .prints(({ warnings }, { id }) => ({ json: { id, decision, warnings }, lines: [`${id} ${done}.`], warnings }));

export const minedCommand = command('mined review', 'Review mined tasks, and see why other work gave none').groups([
  command('list', 'Show the tasks of a mined suite, and its funnel')
    .calls('mining.report', { suite: SUITE })
    .with({ rejected: option('--rejected', 'list each unit that gave no task, with the reason and the remedy') })
    .prints((found, { rejected, suite }) => reportOutput(requireReport(found, suite), rejected)),

  command(`show ${EXAMPLE_TASK}`, "Show a mined task's review card")
    .calls('mining.card', { id: LIBRARY_ID })
    .prints(cardLines),

  command('review', 'Approve, edit or reject each task with one key')
    .takes({ suite: SUITE })
    .runs(REVIEW_ROUTES, async ({ api, json }, input) => {
      const { tasks } = requireReport(await api.mining.report(input), input.suite);
      await reviewTasks(
        api,
        tasks.flatMap(({ id, status }) => (status === 'approved' ? [] : id)),
        json,
      );
      return reportOutput(requireReport(await api.mining.report(input)));
    }),

  decisionCommand('approve', 'approve', 'Approve a task, with the concerns on its card', 'is approved'),
  decisionCommand('reject', 'reject', 'Take a task out of its suite', 'is rejected'),
  decisionCommand('undo', 'undecided', 'Take an approval or a rejection back', 'awaits review'),
]);
