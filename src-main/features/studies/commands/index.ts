// `effects`: the commands that measure, read and change studies.
import { InvalidArgumentError } from 'commander';
import { command, EXIT, type Printed } from '../../../cli/command';
import { FOREVER, OVERWRITE, removalOutput } from '../../../cli/common';
import { argument, noFlag, option, repeatable, splitList, wholeNumber } from '../../../cli/params';
import { table } from '../../../cli/terminal';
import { notFound } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { JUDGE_PARAMS } from '../../models/commands';
import { reportTableLines } from '../../reports/commands/output';
import { ALLOW_LEAKS } from '../../rollouts/commands/params';
import { describeRule, parseRule } from '../shared/configurations';
import { STUDY_FORMATS, type StudyReport } from '../shared/study';
import { curvesTable } from '../shared/tables';
import { createStudyCommand } from './create';
import { EPISODE_COMMANDS } from './episodes';
import { studyOutput } from './output';
import { EXAMPLE_STUDY, methodOption, STUDY_FACT_PARAMS, STUDY_NAME } from './params';

const MEASURING_PARAMS = {
  ...JUDGE_PARAMS,
  allowLeaks: ALLOW_LEAKS,
  parallel: option(
    '--parallel <n>',
    'how many runs at once (default: 1 of a command, up to 4 of a suite)',
    wholeNumber,
  ),
  noSandbox: noFlag('--no-sandbox', 'measure with no sandbox, and so with all your rights'),
};

function parseFlag(text: string): [letter: string, flag: string] {
  if (text[1] === '=') return [text.charAt(0), text.slice(2)];
  throw new InvalidArgumentError("It must be LETTER=TEXT, such as 'A=--dropout 0.1'.");
}

/** `masks` are the configurations that were asked for, by default all. */
function measuredOutput(report: StudyReport, masks?: string[]): Printed {
  const asked = report.measurements.filter(({ mask }) => masks?.includes(mask) ?? true);
  const scoredNothing = asked.length > 0 && asked.every(({ value }) => value === undefined);
  return { ...studyOutput(report), status: scoredNothing ? EXIT.ungraded : EXIT.done };
}

export const effectsCommand = command(
  'effects create results.csv',
  'Find out what each change does, and whether an agent knows',
).groups([
  createStudyCommand,

  command(`run ${EXAMPLE_STUDY} --budget 8`, 'Measure the whole grid, some masks, or what a budget is best spent on')
    .calls('studies.run', {
      study: STUDY_NAME,
      masks: argument('[mask...]', 'only these configurations', splitList).map((lists) =>
        lists.length > 0 ? lists.flat() : undefined,
      ),
      budget: option('--budget <n>', 'stop once the study holds this many, besides the two anchors', wholeNumber),
      repeats: option('--repeats <n>', 'from now on, run each configuration this many times', wholeNumber),
      fresh: option('--fresh', 'run a command again even where it has a result'),
      method: methodOption('what chooses each next configuration'),
      ...MEASURING_PARAMS,
    })
    .prints((report, { masks }) => measuredOutput(report, masks)),

  command(`resume ${EXAMPLE_STUDY}`, 'Go on with a run that was stopped')
    .calls('studies.resume', { study: STUDY_NAME, ...MEASURING_PARAMS })
    .prints((report) => measuredOutput(report)),

  command(`stop ${EXAMPLE_STUDY}`, 'Stop its run and its episodes, wherever they were started')
    .calls('studies.stop', { study: STUDY_NAME })
    .prints(({ stopped }) => (stopped > 0 ? `Stopped ${count(stopped, 'job')}.` : 'It is not being run.')),

  command(`reload ${EXAMPLE_STUDY}`, "Read a study's surface file again")
    .calls('studies.reload', {
      study: STUDY_NAME,
      file: argument('[surface]', 'another file, with the same options'),
    })
    .prints((report) => studyOutput(report)),

  command('list', 'List the studies')
    .calls('studies.list', {})
    .prints((studies) => {
      const rows = studies.map(({ id, source, measured, options, episodes, name }) => {
        const progress = `${measured} of ${2 ** options.length} measured`;
        return [id, source.kind, progress, count(episodes, 'episode'), name];
      });
      return rows.length > 0 ? table(rows) : 'There are no studies. `cutpoint effects create` makes one.';
    }),

  command(`show ${EXAMPLE_STUDY}`, 'Show the effects, the best configuration and the next one worth running')
    .calls('studies.get', { study: STUDY_NAME, method: methodOption('what predicts') })
    .with({ all: option('--all', 'list every background and configuration') })
    .prints((report, { all }) => studyOutput(report, all)),

  command(`curves ${EXAMPLE_STUDY}`, 'Show how much each method would have recovered at each budget')
    .calls('studies.curves', { study: STUDY_NAME })
    .prints((curves) => {
      if (curves.methods.length === 0) return 'This needs both anchors, and at least one measured effect.';
      return reportTableLines(curvesTable(curves)).slice(1);
    }),

  command(`export ${EXAMPLE_STUDY} --out study.html`, 'Write a study as CSV, JSON or one HTML file')
    .takes({
      study: STUDY_NAME,
      method: methodOption('what predicts'),
      out: option('--out <file>', 'a .html, .json or .csv file (default: print it)'),
      format: option('--format <format>', 'of the file, or of what is printed (default: json)', STUDY_FORMATS),
      overwrite: OVERWRITE,
    })
    .runs(['studies.render', 'studies.save'], async ({ api }, { out, overwrite, ...input }) => {
      if (out === undefined) {
        const { warnings, ...json } = await api.studies.render({ format: 'json', ...input });
        return { json, lines: [json.text], warnings };
      }
      const { warnings, ...json } = await api.studies.save({ ...input, out, overwrite });
      return { json, lines: [`Wrote ${json.file}.`], warnings };
    }),

  ...EPISODE_COMMANDS,

  command(`edit ${EXAMPLE_STUDY} --rule "C=0 disables D"`, 'Change what is said of a study, its rules or its command')
    .takes({
      study: STUDY_NAME,
      ...STUDY_FACT_PARAMS,
      command: option('--command <cmd>', 'the command that it runs'),
      value: option('--value <name>', "the value's name in what the command prints"),
      output: option('--output <path>', 'the file to hash'),
      flags: repeatable('--flag <letter=text>', "an option's flag (repeatable)", parseFlag).map(
        (pairs) => pairs && Object.fromEntries(pairs),
      ),
      discard: option('--discard', 'drop the values that were measured before such a change'),
      dropped: repeatable('--drop-rule <rule>', 'take this rule away (repeatable)', parseRule),
    })
    .runs(['studies.get', 'studies.edit'], async ({ api }, { study, equivalences = [], dropped = [], ...facts }) => {
      const known = (await api.studies.get({ study })).study.equivalences;
      const rules = new Map([...known, ...equivalences].map((rule) => [describeRule(rule), rule]));
      for (const rule of dropped.map(describeRule)) {
        if (!rules.delete(rule)) throw notFound(`The study has no rule “${rule}”.`);
      }
      return studyOutput(await api.studies.edit({ study, ...facts, equivalences: [...rules.values()] }));
    }),

  command(`remove ${EXAMPLE_STUDY}`, 'Remove it, with its episodes and their logs. A suite with its rollouts stays')
    .calls('studies.remove', { study: STUDY_NAME, forever: FOREVER })
    .prints(removalOutput),
]);
