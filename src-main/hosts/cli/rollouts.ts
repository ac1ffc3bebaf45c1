import { type Command, Option } from 'commander';
import type { Client } from '../../api';
import { CutpointError } from '../../model/errors';
import { CONTROLS, countStates, DEFAULT_ROUNDS, describeRollout, describeStates } from '../../model/suite';
import { briefEvidence, describeOutcome, describeShare, scoreOf } from '../../model/verdict';
import { count, oneLine } from '../../model/words';
import {
  type AccessOptions,
  accessOf,
  type AgentOptions,
  agentOf,
  takesAccess,
  takesAgent,
  takesLeaks,
} from './access';
import { addEnvironmentCommands } from './environments';
import { type JudgeOptions, judgesOf, takesJudges } from './judging';
import { define, filled, repeated, wholeNumber } from './options';
import { type Answer, EXIT, perform } from './perform';
import { addSetupCommands } from './setups';
import { addSuiteCommands, rolloutRows, taskChoice } from './suites';
import { indent, print, printable, table } from './terminal';

const ROLLOUT = 'o-1a2b3c4d5e';

type RunReport = Awaited<ReturnType<Client['rollouts']['run']>>;

interface RunningOptions extends JudgeOptions {
  parallel?: number;
  sandbox: boolean;
}

interface RunOptions extends RunningOptions, AgentOptions, AccessOptions {
  suite?: string;
  setup?: string[];
  name?: string;
  rounds: number;
  background: 'shown' | 'withheld' | 'both';
  allowLeaks?: boolean;
}

function takesRunning(command: Command): Command {
  return takesJudges(command)
    .option('--parallel <n>', 'how many rollouts at once (default: one for each processor, at most 4)', wholeNumber)
    .option('--no-sandbox', 'run agents and checks with no sandbox, and so with all your rights');
}

const runningOf = (options: RunningOptions): { parallel?: number; noSandbox: boolean } => ({
  parallel: options.parallel,
  noSandbox: !options.sandbox,
  ...judgesOf(options),
});

/** A control is scored however broken the agents are, so it counts only in a run without any. */
function scoredNothing(rollouts: RunReport['rollouts']): boolean {
  const byAgents = rollouts.filter(({ setup }) => !CONTROLS.some((name) => name === setup));
  const items = (byAgents.length > 0 ? byAgents : rollouts).flatMap((rollout) => rollout.items);
  return rollouts.length > 0 && !items.some(({ verdict }) => verdict === 'pass' || verdict === 'fail');
}

/** `names` are the tasks as they were typed, which is how the answer names them. */
function runAnswer({ suite, tasks = [], rollouts, warnings }: RunReport, names: string[] = []): Answer {
  const nameOf = (id: string): string => names[tasks.indexOf(id)] ?? id;
  const scored = rollouts.map((one) => ({ ...one, score: one.state === 'done' ? scoreOf(one.items) : undefined }));
  const remarks = new Map<string, string[]>();
  for (const { id, error, warnings: own } of rollouts) {
    for (const remark of error === undefined ? own : [error]) remarks.set(remark, [...(remarks.get(remark) ?? []), id]);
  }
  const errors = rollouts.filter(({ state }) => state === 'error').length;
  const ungraded = scored.filter(({ score }) => score?.ungraded).length;
  return {
    json: { suite: suite.id, rollouts: scored.map((one) => ({ ...one, task: nameOf(one.task), taskId: one.task })) },
    lines: [
      ...table(rolloutRows(scored, suite.tasks)),
      ...(rollouts.length > 0 ? [''] : []),
      `${suite.name} (${suite.id}): ${describeStates(countStates(rollouts)) || 'there was nothing to do'}.`,
    ],
    warnings: [
      ...warnings,
      ...[...remarks].map(
        ([remark, ids]) => `${ids[0]}${ids.length > 1 ? ` and ${ids.length - 1} more` : ''}: ${remark}`,
      ),
    ],
    notes: [
      ...(errors > 0
        ? [`${count(errors, 'error')} will not be scored. \`cutpoint retry ${suite.id}\` tries again.`]
        : []),
      ...(ungraded > 0
        ? [`Some items of ${count(ungraded, 'rollout')} are ungraded. \`cutpoint rollout show\` says why.`]
        : []),
      ...(rollouts.length > errors ? [`\`cutpoint report ${suite.id}\` gives the scores.`] : []),
    ],
    status: scoredNothing(rollouts) ? EXIT.ungraded : EXIT.done,
  };
}

function setupsOf(options: RunOptions): Parameters<Client['rollouts']['run']>[0]['setups'] {
  const own = agentOf(options);
  const named = options.setup ?? [];
  if (own.command !== undefined || own.agent !== undefined) {
    const name = options.name ?? oneLine([own.agent ?? own.command, own.model].join(' ').replace(/\p{Cc}/gu, ' '), 60);
    return [...named, { agent: 'command', ...own, name }];
  }
  if (named.length === 0) throw new CutpointError('bad-input', 'Say what to run: --command, --agent or --setup.');
  if (Object.keys(own).length === 0 && options.name === undefined) return named;
  throw new CutpointError(
    'bad-input',
    '--name, --model, --base-url, --env, --host, --port, --minutes, --memory, --disk and --web go with --command or --agent. `cutpoint setup edit` changes a saved setup.',
  );
}

function addRunCommands(program: Command): void {
  program.commandsGroup('Rollouts:');

  const run = define(
    program,
    'run',
    'Run agents on tasks, and grade what they deliver',
    'run my-task --agent codex --rounds 5',
  )
    .argument('[task...]', "a task folder, a library id, or ID@N for its version N (default: all of the suite's)")
    .option('--suite <suite>', 'keep the rollouts in this suite, and repeat none that it has', filled)
    .option('--setup <name>', 'a saved setup, or a control: nothing, reference (repeatable)', repeated)
    .option('--name <name>', 'what reports call the --command or --agent', filled)
    .option('--rounds <k>', 'how many times each setup runs on each task', wholeNumber, DEFAULT_ROUNDS)
    .addOption(
      new Option('--background <how>', 'whether the agent is told the Background')
        .choices(['shown', 'withheld', 'both'])
        .default('shown'),
    );
  takesRunning(takesLeaks(takesAccess(takesAgent(run)))).action(
    perform(async ({ api }, names: string[], options: RunOptions) => {
      const { suite, rounds, background, allowLeaks } = options;
      const tasks = names.map(taskChoice);
      const order = { tasks, suite, setups: setupsOf(options), rounds, background, access: accessOf(options) };
      return runAnswer(
        await api.rollouts.run({ ...order, allowLeaks, ...runningOf(options) }),
        tasks.map(({ task }) => task),
      );
    }),
  );

  const again = (name: string, description: string): Command =>
    takesRunning(define(program, name, description, `${name} nightly`)).argument(
      '[target]',
      'a suite, or one rollout (default: the newest suite that has such rollouts)',
      filled,
    );
  for (const [name, description] of [
    ['resume', 'Go on after a crash or a cancel, without repeating finished rollouts'],
    ['retry', 'Run the rollouts that ended in an error again'],
  ] as const) {
    again(name, description).action(
      perform(async ({ api }, target: string | undefined, options: RunningOptions) =>
        runAnswer(await api.rollouts[name]({ target, ...runningOf(options) })),
      ),
    );
  }
  again('regrade', "Grade rollouts' ungraded items again, without running any agent")
    .option('--all', 'the decided items too')
    .option('--latest', "move to each task's newest version, and grade the items that changed")
    .action(
      perform(
        async ({ api }, target: string | undefined, options: RunningOptions & { all?: boolean; latest?: boolean }) =>
          runAnswer(
            await api.rollouts.regrade({ target, all: options.all, latest: options.latest, ...runningOf(options) }),
          ),
      ),
    );
}

function addRolloutCommands(program: Command): void {
  const group = define(program, 'rollout', 'Read, follow or cancel one rollout', `rollout show ${ROLLOUT}`);
  const onRollout = (name: string, description: string): Command =>
    define(group, name, description, `rollout ${name} ${ROLLOUT}`).argument('<id>', 'a rollout id', filled);

  onRollout('show', 'Print how it went, and its verdicts').action(
    perform(async ({ api }, id: string) => {
      const rollout = await api.rollouts.get({ id });
      const { task, version, state, score, seconds, tokens, cost, result, session, message, error } = rollout;
      const items = score && result ? (await api.results.get({ id: result })).items : [];
      const facts = Object.entries({
        Task: `${task}@${version}`,
        Run: describeRollout(rollout),
        State: score ? `${describeOutcome(score)}: ${describeShare(score)}` : state,
        Time: seconds === undefined ? undefined : `${seconds.toFixed(1)} s`,
        Tokens: tokens && `${tokens.input.toLocaleString('en')} in, ${tokens.output.toLocaleString('en')} out`,
        Cost: cost === undefined ? undefined : `$${cost.toFixed(4)}`,
        Result: result,
        Session: session,
      }).flatMap(([name, value]) => (value ? [[name, value]] : []));
      const verdicts = table(items.map(({ verdict, id, evidence }) => [verdict, id, briefEvidence(evidence, 100)]));
      const words = error ?? message;
      const lines = [...table(facts), ...(words ? ['', indent(words)] : []), '', ...verdicts];
      return { json: { ...rollout, items }, lines, warnings: rollout.warnings };
    }),
  );

  onRollout('output', 'Print what the agent has printed')
    .option('--follow', 'go on until the rollout ends')
    .action(
      perform(async function ({ api }, id: string, { follow }: { follow?: boolean }, command: Command) {
        let printed = '';
        const live = follow && !command.optsWithGlobals<{ json?: boolean }>().json;
        for await (const { output } of follow ? await api.rollouts.watch({ id }) : []) {
          if (live) process.stdout.write(printable(unseenPart(printed, output)));
          printed = output;
        }
        const { output } = await api.rollouts.get({ id });
        if (live) print(unseenPart(printed, output));
        return { json: { output }, lines: live ? [] : [output] };
      }),
    );

  onRollout('cancel', 'Stop it, in whichever process it runs').action(
    perform(async ({ api }, target: string) => {
      await api.rollouts.get({ id: target });
      const json = await api.rollouts.cancel({ target });
      return { json, lines: [json.cancelled > 0 ? `Cancelled ${target}.` : `${target} has ended already.`] };
    }),
  );
}

/** Long output loses its middle, so the place to go on from is found by what was printed last. */
function unseenPart(printed: string, output: string): string {
  if (output.startsWith(printed)) return output.slice(printed.length);
  const end = printed.slice(-1000);
  const at = output.lastIndexOf(end);
  return at < 0 ? `\n[…]\n${output.slice(-30_000)}` : output.slice(at + end.length);
}

export const ROLLOUTS_COMMANDS = [
  addRunCommands,
  addRolloutCommands,
  addSuiteCommands,
  addSetupCommands,
  addEnvironmentCommands,
];
