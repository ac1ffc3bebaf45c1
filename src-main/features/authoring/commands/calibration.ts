// The commands that try a rubric on controls, and keep an author's own controls.
import { command, type CommandOutput, gradingStatus } from '../../../cli/command';
import { LIBRARY_ID, SANDBOX_PARAMS } from '../../../cli/common';
import { anyText, argument, combine, noFlag, option, wholeNumber } from '../../../cli/params';
import { indent, table } from '../../../cli/terminal';
import { badInput, notFound } from '../../../lib/errors';
import { count } from '../../../lib/words';
import type { LlmUsage } from '../../../platform/llm/shared/settings';
import { describeShare, NOT_JUDGED } from '../../grading/shared/verdict';
import { offerLines } from '../../models/shared/offer';
import { DELIVERY_PARAMS, EXAMPLE_TASK, parseTaskRef } from '../../tasks/commands/params';
import { DEFAULT_REPEATS, listGradedItems, type SavedCalibration } from '../shared/calibration';
import { CHECKED_TASK, CHECKED_TASK_PARAMS } from './check';
import { usageNotes } from './drafts';

function calibrationOutput(json: SavedCalibration & { usage?: LlmUsage }, offers: string[] = []): CommandOutput {
  const { runs, flags, undecided, notes, usage } = json;
  const verdictsOn = (item: string): string[] =>
    runs.map(({ items }) => items.find(({ id }) => id === item)?.verdict ?? 'not run');
  const verdicts = listGradedItems(runs).map(({ id }) => [id, ...verdictsOn(id)]);
  const lines = [
    ...table([['', ...runs.map(({ label }) => label)], ...verdicts]),
    '',
    ...table(runs.map(({ label, score }) => [label, describeShare(score)])),
    '',
    ...flags.flatMap(({ kind, message, remedy }) => [`${kind}: ${message}`, indent(remedy)]),
    `${flags.length > 0 ? count(flags.length, 'flag') : 'No flags'}.`,
  ];
  const status = gradingStatus(flags.length, undecided.length);
  return { json, lines, warnings: undecided, notes: [...notes, ...usageNotes(usage), ...offers], status };
}

const CONTROL_SOURCE = combine({
  given: argument('<delivery>', "a folder, a result's id, or :original"),
  ...DELIVERY_PARAMS,
}).map(({ given, ...files }) => {
  const stored = given === ':original' ? ('original' as const) : /^r-[\da-f]{10}$/.test(given) && { result: given };
  if (!stored) return { folder: given, ...files };
  if (Object.keys(files).length === 0) return stored;
  throw badInput(`${given} has its own message and log. --message and --log go with a folder.`);
});

export const CALIBRATION_COMMANDS = [
  command(`calibrate ${EXAMPLE_TASK}`, 'Try the rubric on deliveries of known worth')
    .takes({
      name: CHECKED_TASK,
      ...SANDBOX_PARAMS,
      judges: noFlag('--no-judge', 'ask no model, and leave judged items ungraded').map((no) => (no ? [] : undefined)),
      repeats: option('--repeats <n>', 'run each command this often, to find flaky ones', wholeNumber).default(
        DEFAULT_REPEATS,
      ),
      show: option('--show', 'print the kept calibration, and run nothing'),
    })
    .runs(['calibration.run', 'calibration.get', 'models.offers'], async ({ api }, { name, show, ...options }) => {
      if (!show) {
        const calibration = await api.calibration.run({ ...parseTaskRef(name), ...options });
        const graded = calibration.runs.flatMap(({ items }) => items);
        const wantsJudge = !options.judges && graded.some(({ evidence }) => evidence.includes(NOT_JUDGED));
        return calibrationOutput(calibration, wantsJudge ? offerLines(await api.models.offers()) : []);
      }
      const saved = await api.calibration.get(parseTaskRef(name));
      if (saved && !saved.stale) return calibrationOutput(saved);
      throw notFound(`${name} has not been calibrated as it is. Run \`cutpoint calibrate ${name}\`.`);
    }),

  command(`control list ${EXAMPLE_TASK}`, 'Keep wrong deliveries that a task has to fail').groups([
    command(`add ${EXAMPLE_TASK} off-by-one ./attempt`, 'Copy a wrong delivery into the draft')
      .calls('controls.add', {
        id: LIBRARY_ID,
        name: argument('<name>', 'what to call it', anyText),
        from: CONTROL_SOURCE,
      })
      .prints(({ warnings }, { id, name }) => {
        return { json: { id, name }, lines: [`Kept ${name}. \`cutpoint calibrate ${id}\` tries it.`], warnings };
      }),

    command(`list ${EXAMPLE_TASK}`, "List a task's wrong deliveries")
      .calls('controls.list', CHECKED_TASK_PARAMS)
      .with({ name: CHECKED_TASK })
      .prints((names, { name }) => (names.length > 0 ? names : `${name} has no controls of its own.`)),

    command(`remove ${EXAMPLE_TASK} off-by-one`, 'Take a wrong delivery out of the draft')
      .calls('controls.remove', { id: LIBRARY_ID, name: argument('<name>', 'as `control list` prints it', anyText) })
      .prints((_, { id, name }) => ({ json: { id, name }, lines: [`Removed ${name} from the draft.`] })),
  ]),
];
