import { type Command, Option } from 'commander';
import { describeRule, type Method, parseRule, type Rule } from '../../../model/effects';
import { CutpointError } from '../../../model/errors';
import { STUDY_FORMATS, type StudyFormat, type StudyReport } from '../../../model/study';
import { curvesTable } from '../../../model/study/tables';
import { count } from '../../../model/words';
import { takesLeaks } from '../access';
import { type JudgeOptions, judgesOf, takesJudges } from '../judging';
import { define, filled, wholeNumber } from '../options';
import { type Answer, EXIT, perform } from '../perform';
import { tableLines } from '../table-lines';
import { table } from '../terminal';
import { removalAnswer, type RemoveOptions, takesForever } from '../upkeep/removing';
import { addCreateCommand } from './create';
import { addBaselineCommand, addEpisodeCommands } from './episodes';
import { type FactOptions, factsOf, masksIn, onStudy, takesFacts, takesMethod } from './options';
import { studyAnswer } from './printing';

interface MeasureOptions extends JudgeOptions {
  parallel?: number;
  sandbox: boolean;
  allowLeaks?: boolean;
}

interface RunOptions extends MeasureOptions {
  budget?: number;
  method?: Method;
  repeats?: number;
  fresh?: boolean;
}

interface ExportOptions {
  out?: string;
  format?: StudyFormat;
  overwrite?: boolean;
  method?: Method;
}

const takesMeasuring = (command: Command): Command =>
  takesLeaks(takesJudges(command))
    .option('--parallel <n>', 'how many runs at once (default: 1 of a command, up to 4 of a suite)', wholeNumber)
    .option('--no-sandbox', 'measure with no sandbox, and so with all your rights');

const measuringOf = (options: MeasureOptions): object => ({
  ...judgesOf(options),
  parallel: options.parallel,
  noSandbox: !options.sandbox,
  allowLeaks: options.allowLeaks,
});

/** `masks` are the configurations that were asked for, by default all. */
function measuredAnswer(report: StudyReport, masks?: string[]): Answer {
  const asked = report.measurements.filter(({ mask }) => masks?.includes(mask) ?? true);
  const scoredNothing = asked.length > 0 && asked.every(({ value }) => value === undefined);
  return { ...studyAnswer(report), status: scoredNothing ? EXIT.ungraded : EXIT.done };
}

function addReadingCommands(effects: Command): void {
  define(effects, 'list', 'List the studies', 'effects list').action(
    perform(async ({ api }) => {
      const json = await api.studies.list();
      const rows = json.map(({ id, source, measured, options, episodes, name }) => [
        id,
        source.kind,
        `${measured} of ${2 ** options.length} measured`,
        count(episodes, 'episode'),
        name,
      ]);
      return {
        json,
        lines: rows.length > 0 ? table(rows) : ['There are no studies. `cutpoint effects create` makes one.'],
      };
    }),
  );

  takesMethod(
    onStudy(effects, 'show', 'Show the effects, the best configuration and the next one worth running'),
    'what predicts',
  )
    .option('--all', 'list every background and configuration')
    .action(
      perform(async ({ api }, study: string, { method, all }: { method?: Method; all?: boolean }) =>
        studyAnswer(await api.studies.get({ study, method }), all),
      ),
    );

  onStudy(effects, 'curves', 'Show how much each method would have recovered at each budget').action(
    perform(async ({ api }, study: string) => {
      const json = await api.studies.curves({ study });
      const lines =
        json.methods.length > 0
          ? tableLines(curvesTable(json)).slice(1)
          : ['This needs both anchors, and at least one measured effect.'];
      return { json, lines };
    }),
  );

  takesMethod(
    onStudy(effects, 'export', 'Write a study as CSV, JSON or one HTML file', '--out study.html'),
    'what predicts',
  )
    .option('--out <file>', 'a .html, .json or .csv file (default: print it)', filled)
    .addOption(
      new Option('--format <format>', 'of the file, or of what is printed (default: json)').choices(STUDY_FORMATS),
    )
    .option('--overwrite', 'replace the file if it exists')
    .action(
      perform(async ({ api }, study: string, { out, ...options }: ExportOptions) => {
        if (out === undefined) {
          const { warnings, ...json } = await api.studies.render({ study, format: 'json', ...options });
          return { json, lines: [json.text], warnings };
        }
        const { warnings, ...json } = await api.studies.save({ study, out, ...options });
        return { json, lines: [`Wrote ${json.file}.`], warnings };
      }),
    );
}

function addMeasuringCommands(effects: Command): void {
  const run = onStudy(
    effects,
    'run',
    'Measure the whole grid, some masks, or what a budget is best spent on',
    '--budget 8',
  )
    .argument('[mask...]', 'only these configurations')
    .option('--budget <n>', 'stop once the study holds this many, besides the two anchors', wholeNumber)
    .option('--repeats <n>', 'from now on, run each configuration this many times', wholeNumber)
    .option('--fresh', 'run a command again even where it has a result');
  takesMeasuring(takesMethod(run, 'what chooses each next configuration')).action(
    perform(async ({ api }, study: string, given: string[], options: RunOptions) => {
      const { budget, method, repeats, fresh } = options;
      const masks = given.length > 0 ? given.flatMap(masksIn) : undefined;
      return measuredAnswer(
        await api.studies.run({ study, masks, budget, method, repeats, fresh, ...measuringOf(options) }),
        masks,
      );
    }),
  );

  takesMeasuring(onStudy(effects, 'resume', 'Go on with a run that was stopped')).action(
    perform(async ({ api }, study: string, options: MeasureOptions) =>
      measuredAnswer(await api.studies.resume({ study, ...measuringOf(options) })),
    ),
  );

  onStudy(effects, 'stop', 'Stop its run and its episodes, wherever they were started').action(
    perform(async ({ api }, study: string) => {
      const json = await api.studies.stop({ study });
      return { json, lines: [json.stopped > 0 ? `Stopped ${count(json.stopped, 'job')}.` : 'It is not being run.'] };
    }),
  );

  onStudy(effects, 'reload', "Read a study's surface file again")
    .argument('[surface]', 'another file, with the same options', filled)
    .action(
      perform(async ({ api }, study: string, file: string | undefined) =>
        studyAnswer(await api.studies.reload({ study, file })),
      ),
    );
}

function addKeepingCommands(effects: Command): void {
  takesFacts(onStudy(effects, 'edit', 'Change what is said of a study, or its rules', '--rule "C=0 disables D"'))
    .option('--drop-rule <rule>', 'take this rule away (repeatable)', (text, earlier: Rule[] = []) => [
      ...earlier,
      parseRule(text),
    ])
    .action(
      perform(async ({ api }, study: string, options: FactOptions & { dropRule?: Rule[] }) => {
        const { equivalences: known } = (await api.studies.get({ study })).study;
        const rules = new Map([...known, ...(options.rule ?? [])].map((rule) => [describeRule(rule), rule]));
        for (const rule of options.dropRule?.map(describeRule) ?? []) {
          if (!rules.delete(rule)) throw new CutpointError('not-found', `The study has no rule “${rule}”.`);
        }
        return studyAnswer(await api.studies.edit({ study, ...factsOf(options), equivalences: [...rules.values()] }));
      }),
    );

  takesForever(
    onStudy(effects, 'remove', 'Remove it, with its episodes and their logs. A suite with its rollouts stays'),
  ).action(
    perform(async ({ api }, study: string, { forever }: RemoveOptions) =>
      removalAnswer(await api.studies.remove({ study, forever })),
    ),
  );
}

function addEffectsCommands(program: Command): void {
  program.commandsGroup('Studies:');
  const effects = define(
    program,
    'effects',
    'Find out what each change does, and whether an agent knows',
    'effects create results.csv',
  );
  for (const add of [
    addCreateCommand,
    addMeasuringCommands,
    addReadingCommands,
    addBaselineCommand,
    addEpisodeCommands,
    addKeepingCommands,
  ])
    add(effects);
}

export const EFFECTS_COMMANDS: ((program: Command) => void)[] = [addEffectsCommands];
