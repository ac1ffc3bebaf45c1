// The commands that run agents on tasks, and that read or cancel one rollout.
import { command, type CommandOutput, EXIT, type RouteInput, type RouteReply } from '../../../cli/command';
import { anyText, argument, combine, noFlag, option, repeatable, wholeNumber } from '../../../cli/params';
import { factTable, indent, print, printable, table } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { AGENT_NAME, AGENT_PARAMS, type AgentFlags, toInlineSetup } from '../../agents/commands';
import { CONTROLS } from '../../agents/shared/setup';
import { briefEvidence, computeScore, describeOutcome, describeShare, NOT_JUDGED } from '../../grading/shared/verdict';
import { JUDGE_PARAMS } from '../../models/commands';
import { offerLines } from '../../models/shared/offer';
import { parseTaskRef } from '../../tasks/commands/params';
import { BACKGROUND_CHOICES } from '../shared/arms';
import { countStates, DEFAULT_ROUNDS, describeRollout, describeStates } from '../shared/suite';
import { ALLOW_LEAKS, SUITE_ACCESS } from './params';
import { rolloutLines } from './suites';

export { HARBOR_COMMANDS } from './harbor';
export { suiteCommand } from './suites';

type RunReport = RouteReply<'rollouts.run'>;

const ROLLOUT = 'o-1a2b3c4d5e';
const ID = argument('<id>', 'a rollout id');
const RUNNING_PARAMS = {
  ...JUDGE_PARAMS,
  parallel: option(
    '--parallel <n>',
    'how many rollouts at once (default: one for each processor, at most 4)',
    wholeNumber,
  ),
  noSandbox: noFlag('--no-sandbox', 'run agents and checks with no sandbox, and so with all your rights'),
};
const RERUN_PARAMS = {
  target: argument('[target]', 'a suite, or one rollout (default: the newest suite that has such rollouts)'),
  ...RUNNING_PARAMS,
  parallel: option('--parallel <n>', "how many rollouts at once (default: as in the suite's last run)", wholeNumber),
};

/** A control is scored however broken the agents are, so it counts only in a run without any agent. */
function hasNoVerdicts(rollouts: RunReport['rollouts']): boolean {
  const byAgents = rollouts.filter(({ setup }) => !CONTROLS.some((name) => name === setup));
  const items = (byAgents.length > 0 ? byAgents : rollouts).flatMap((rollout) => rollout.items);
  return rollouts.length > 0 && !items.some(({ verdict }) => verdict === 'pass' || verdict === 'fail');
}

/** `names` are the tasks as they were typed, which is how the JSON names them. */
function runOutput({ suite, tasks = [], rollouts, warnings }: RunReport, names: string[] = []): CommandOutput {
  const typedName = (id: string): string => names[tasks.indexOf(id)] ?? id;
  const scored = rollouts.map((one) => ({ ...one, score: one.state === 'done' ? computeScore(one.items) : undefined }));
  const remarks = new Map<string, string[]>();
  for (const { id, error, warnings: own } of rollouts) {
    for (const remark of error === undefined ? own : [error]) remarks.set(remark, [...(remarks.get(remark) ?? []), id]);
  }
  const errors = rollouts.filter(({ state }) => state === 'error').length;
  const ungraded = scored.filter(({ score }) => score?.ungraded).length;
  return {
    json: { suite: suite.id, rollouts: scored.map((one) => ({ ...one, task: typedName(one.task), taskId: one.task })) },
    lines: [
      ...rolloutLines(scored, suite.tasks),
      ...(rollouts.length > 0 ? [''] : []),
      `${suite.name} (${suite.id}): ${describeStates(countStates(rollouts)) || 'there was nothing to do'}.`,
    ],
    warnings: [
      ...warnings,
      ...[...remarks].map(([text, [id, ...more]]) => `${id}${more.length ? ` and ${more.length} more` : ''}: ${text}`),
    ],
    notes: [
      errors > 0 && `${count(errors, 'error')} will not be scored. \`cutpoint retry ${suite.id}\` tries again.`,
      ungraded > 0 && `Some items of ${count(ungraded, 'rollout')} are ungraded. \`cutpoint rollout show\` says why.`,
      rollouts.length > errors && `\`cutpoint report ${suite.id}\` gives the scores.`,
    ].filter((note) => note !== false),
    status: hasNoVerdicts(rollouts) ? EXIT.ungraded : EXIT.done,
  };
}

function chooseSetups(saved: string[], flags: AgentFlags, name?: string): RouteInput<'rollouts.run'>['setups'] {
  const inline = toInlineSetup(flags, name);
  if (inline) return [...saved, inline];
  if (saved.length === 0) throw badInput('Say what to run: --command, --agent or --setup.');
  if (Object.keys(flags).length === 0 && name === undefined) return saved;
  throw badInput(
    '--name, --model, --base-url, --env, --host, --port, --minutes, --memory, --disk and --web go with --command or --agent. `cutpoint setup edit` changes a saved setup.',
  );
}

/** Long output is truncated in the middle, so the place to continue from is found by the last text printed. */
function unseenPart(printed: string, output: string): string {
  if (output.startsWith(printed)) return output.slice(printed.length);
  const end = printed.slice(-1000);
  const at = output.lastIndexOf(end);
  return at < 0 ? `\n[…]\n${output.slice(-30_000)}` : output.slice(at + end.length);
}

export const ROLLOUT_COMMANDS = [
  command('run my-task --agent codex --rounds 5', 'Run agents on tasks, and grade what they deliver')
    .takes({
      refs: argument(
        '[task...]',
        "a task folder, a library id, or ID@N for its version N (default: all of the suite's)",
        anyText,
      ),
      suite: option('--suite <suite>', 'keep the rollouts in this suite, and repeat none that it has'),
      saved: repeatable('--setup <name>', 'a saved setup, or a control: nothing, reference (repeatable)'),
      name: AGENT_NAME,
      rounds: option('--rounds <k>', 'how many times each setup runs on each task', wholeNumber).default(
        DEFAULT_ROUNDS,
      ),
      background: option(
        '--background <how>',
        'whether the agent is told the Background, or the whole dialogue (history); both is shown and withheld',
        BACKGROUND_CHOICES,
      ).default('shown'),
      agent: combine(AGENT_PARAMS),
      access: SUITE_ACCESS,
      allowLeaks: ALLOW_LEAKS,
      ...RUNNING_PARAMS,
    })
    .runs(['rollouts.run', 'models.offers'], async ({ api }, { refs, saved = [], agent, name, ...options }) => {
      const tasks = refs.map(parseTaskRef);
      const names = tasks.map(({ task }) => task);
      const report = await api.rollouts.run({ tasks, setups: chooseSetups(saved, agent, name), ...options });
      const output = runOutput(report, names);
      const wantsJudge = report.rollouts.some(({ items }) =>
        items.some(({ evidence }) => evidence.includes(NOT_JUDGED)),
      );
      const offers = wantsJudge && !options.judges ? offerLines(await api.models.offers()) : [];
      return { ...output, notes: [...(output.notes ?? []), ...offers] };
    }),

  command('resume nightly', 'Go on after a crash or a cancel, without repeating finished rollouts')
    .calls('rollouts.resume', RERUN_PARAMS)
    .prints((report) => runOutput(report)),

  command('retry nightly', 'Run the rollouts that ended in an error again')
    .calls('rollouts.retry', RERUN_PARAMS)
    .prints((report) => runOutput(report)),

  command('regrade nightly', "Grade rollouts' ungraded items again, without running any agent")
    .calls('rollouts.regrade', {
      ...RERUN_PARAMS,
      all: option('--all', 'the decided items too'),
      latest: option('--latest', "move to each task's newest version, and grade the items that changed"),
    })
    .prints((report) => runOutput(report)),

  command(`rollout show ${ROLLOUT}`, 'Read, follow or cancel one rollout').groups([
    command(`show ${ROLLOUT}`, 'Print how it went, and its verdicts')
      .takes({ id: ID })
      .runs(['rollouts.get', 'results.get', 'review.markSeen'], async ({ api, json }, { id }) => {
        const rollout = await api.rollouts.get({ id });
        const { task, version, state, score, seconds, tokens, cost, result, session, message, error } = rollout;
        const items = score && result ? (await api.results.get({ id: result })).items : [];
        if (score && result && !json) await api.review.markSeen({ result });
        const facts = factTable({
          Task: `${task}@${version}`,
          Run: describeRollout(rollout),
          State: score ? `${describeOutcome(score)}: ${describeShare(score)}` : state,
          Time: seconds !== undefined && `${seconds.toFixed(1)} s`,
          Tokens: tokens && `${tokens.input.toLocaleString('en')} in, ${tokens.output.toLocaleString('en')} out`,
          Cost: cost !== undefined && `$${cost.toFixed(4)}`,
          Result: result,
          Session: session,
        });
        const verdicts = table(items.map(({ verdict, id, evidence }) => [verdict, id, briefEvidence(evidence, 100)]));
        const words = error ?? message;
        const lines = [...facts, ...(words ? ['', indent(words)] : []), '', ...verdicts];
        return { json: { ...rollout, items }, lines, warnings: rollout.warnings };
      }),

    command(`output ${ROLLOUT}`, 'Print what the agent has printed')
      .takes({ id: ID, follow: option('--follow', 'go on until the rollout ends') })
      .runs(['rollouts.watch', 'rollouts.get'], async ({ api, json }, { id, follow }) => {
        let printed = '';
        const live = follow && !json;
        for await (const { output } of follow ? await api.rollouts.watch({ id }) : []) {
          if (live) process.stdout.write(printable(unseenPart(printed, output)));
          printed = output;
        }
        const { output } = await api.rollouts.get({ id });
        if (live) print(unseenPart(printed, output));
        return { json: { output }, lines: live ? [] : [output] };
      }),

    command(`cancel ${ROLLOUT}`, 'Stop it, in whichever process it runs')
      .takes({ id: ID })
      .runs(['rollouts.get', 'rollouts.cancel'], async ({ api }, { id }) => {
        // This throws for a suite's name, which `cancel` would accept.
        await api.rollouts.get({ id });
        const json = await api.rollouts.cancel({ target: id });
        return { json, lines: [json.cancelled > 0 ? `Cancelled ${id}.` : `${id} has ended already.`] };
      }),
  ]),
];
