// The commands that try a rubric on controls, and keep an author's own.
import type { Command } from 'commander';
import { DEFAULT_REPEATS, type KeptCalibration } from '../../model/calibration';
import { CutpointError } from '../../model/errors';
import { describeUsage, type Usage } from '../../model/models';
import { describeShare } from '../../model/verdict';
import { count } from '../../model/words';
import { ID, TASK, taskOf } from './check';
import {
  define,
  type DeliveryOptions,
  filled,
  sandboxOf,
  type SandboxOptions,
  takesDelivery,
  takesSandbox,
  wholeNumber,
} from './options';
import { type Answer, EXIT, perform } from './perform';
import { indent, table } from './terminal';

function answerFor(outcome: KeptCalibration & { usage?: Usage }): Answer {
  const { runs, flags, undecided, notes, usage } = outcome;
  const verdicts = (runs[0]?.items ?? []).map(({ id }, at) => [
    id,
    ...runs.map(({ items }) => items[at]?.verdict ?? ''),
  ]);
  const lines = [
    ...table([['', ...runs.map(({ label }) => label)], ...verdicts]),
    '',
    ...table(runs.map(({ label, score }) => [label, describeShare(score)])),
    '',
    ...flags.flatMap(({ kind, message, remedy }) => [`${kind}: ${message}`, indent(remedy)]),
    `${flags.length > 0 ? count(flags.length, 'flag') : 'No flags'}.`,
  ];
  const status = flags.length > 0 ? EXIT.failed : undecided.length > 0 ? EXIT.ungraded : EXIT.done;
  return {
    json: outcome,
    lines,
    warnings: undecided,
    notes: [...notes, ...(usage ? [describeUsage(usage)] : [])],
    status,
  };
}

interface CalibrateOptions extends SandboxOptions {
  judge: boolean;
  repeats: number;
  show?: true;
}

function addControlCommands(program: Command): void {
  const group = define(program, 'control', 'Keep wrong deliveries that a task has to fail', `control list ${ID}`);

  takesDelivery(define(group, 'add', 'Copy a wrong delivery into the draft', `control add ${ID} off-by-one ./attempt`))
    .argument('<id>', 'a library id')
    .argument('<name>', 'what to call it')
    .argument('<delivery>', "a folder, a result's id, or :original", filled)
    .action(
      perform(async ({ api }, id: string, name: string, given: string, { message, log }: DeliveryOptions) => {
        const kept = given === ':original' ? 'original' : /^r-[\da-f]{10}$/.test(given) && { result: given };
        if (kept && (message ?? log) !== undefined)
          throw new CutpointError(
            'bad-input',
            `${given} has its own message and log. --message and --log go with a folder.`,
          );
        const { warnings } = await api.controls.add({
          id,
          name,
          from: kept || { folder: given, messageFile: message, log },
        });
        return { json: { id, name }, lines: [`Kept ${name}. \`cutpoint calibrate ${id}\` tries it.`], warnings };
      }),
    );

  define(group, 'list', "List a task's wrong deliveries", `control list ${ID}`)
    .argument('<task>', TASK, filled)
    .action(
      perform(async ({ api }, name: string) => {
        const names = await api.controls.list(taskOf(name));
        return { json: names, lines: names.length > 0 ? names : [`${name} has no controls of its own.`] };
      }),
    );

  define(group, 'remove', 'Take a wrong delivery out of the draft', `control remove ${ID} off-by-one`)
    .argument('<id>', 'a library id')
    .argument('<name>', 'as `control list` prints it')
    .action(
      perform(async ({ api }, id: string, name: string) => {
        await api.controls.remove({ id, name });
        return { json: { id, name }, lines: [`Removed ${name} from the draft.`] };
      }),
    );
}

export function addCalibrationCommands(program: Command): void {
  takesSandbox(define(program, 'calibrate', 'Try the rubric on deliveries of known worth', `calibrate ${ID}`))
    .argument('<task>', TASK, filled)
    .option('--no-judge', 'ask no model, and leave judged items ungraded')
    .option('--repeats <n>', 'run each command this often, to find flaky ones', wholeNumber, DEFAULT_REPEATS)
    .option('--show', 'print the kept calibration, and run nothing')
    .action(
      perform(async ({ api }, name: string, { judge, repeats, show, ...options }: CalibrateOptions) => {
        const judges = judge ? undefined : [];
        if (!show)
          return answerFor(await api.calibration.run({ ...taskOf(name), ...sandboxOf(options), judges, repeats }));
        const kept = await api.calibration.get(taskOf(name));
        if (kept && !kept.stale) return answerFor(kept);
        throw new CutpointError(
          'not-found',
          `${name} has not been calibrated as it is. Run \`cutpoint calibrate ${name}\`.`,
        );
      }),
    );
  addControlCommands(program);
}
