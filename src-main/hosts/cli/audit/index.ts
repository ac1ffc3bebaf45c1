import fs from 'node:fs';
import { type Command, Option } from 'commander';
import {
  type Audit,
  AUDIT_FORMATS,
  type AuditFormat,
  describeAuditEstimate,
  type RunLabels,
  STEP_FIELDS,
} from '../../../model/audit';
import { AXIS_WORDS, describeMeasure, SCORES } from '../../../model/audit/measures';
import { CutpointError } from '../../../model/errors';
import { describeUsage } from '../../../model/models';
import { count, oneLine } from '../../../model/words';
import { define, filled, repeated, wholeNumber } from '../options';
import { type Call, perform } from '../perform';
import { indent, printAside, table } from '../terminal';
import { removalAnswer, type RemoveOptions, takesForever } from '../upkeep/removing';
import { auditAnswer, groupLines, nodeLines, splitLines } from './lines';
import {
  labelsOf,
  type ReadingOptions,
  resultsOf,
  type ResultsOptions,
  takesLabels,
  takesReading,
  takesResults,
} from './options';

const AUDIT = 'a-1a2b3c4d5e';

async function targetsIn({ api }: Call, names: string[]): Promise<{ targets: string[]; warnings: string[] }> {
  const isSuite = async (name: string): Promise<boolean> =>
    /^u-[\da-f]+$/.test(name) ||
    (!/^[so]-[\da-f]+$|[\\/]/.test(name) &&
      !fs.existsSync(name) &&
      (await api.suites.list()).some((one) => one.name === name));
  const found = [];
  for (const name of names)
    found.push((await isSuite(name)) ? await api.audits.targets({ suite: name }) : { targets: [name], warnings: [] });
  return {
    targets: [...new Set(found.flatMap(({ targets }) => targets))],
    warnings: found.flatMap(({ warnings }) => warnings),
  };
}

function addReadingCommands(group: Command): void {
  takesReading(
    define(
      group,
      'estimate',
      'Say what an audit will cost, without asking a model',
      'audit estimate s-1a2b3c4d5e --cheap',
    ),
  ).action(
    perform(async (call, names: string[], { judge, cheap }: ReadingOptions) => {
      const estimates = [];
      const { targets, warnings } = await targetsIn(call, names);
      for (const target of targets) {
        estimates.push({ target, ...(await call.api.audits.estimate({ target, judge, cheap })) });
      }
      return {
        json: estimates,
        lines: table(estimates.map((one) => [one.target, describeAuditEstimate(one)])),
        warnings,
      };
    }),
  );

  const run = define(
    group,
    'run',
    'Audit sessions or rollouts, or go on with an audit that stopped',
    'audit run s-1a2b3c4d5e --results scores.csv --better higher',
  );
  takesResults(takesLabels(takesReading(run))).action(
    perform(async (call, names: string[], options: ReadingOptions & RunLabels & ResultsOptions) => {
      const { judge, cheap } = options;
      const results = resultsOf(options);
      const { targets, warnings: leftOut } = await targetsIn(call, names);
      if (results?.file !== undefined && targets.length > 1) {
        throw new CutpointError(
          'bad-input',
          'A file of results belongs to one run. Add each with `cutpoint audit set`, or use --pattern.',
        );
      }
      const audits: Audit[] = [];
      for (const target of targets) {
        printAside(`note: ${describeAuditEstimate(await call.api.audits.estimate({ target, judge, cheap }))}`);
        audits.push(await call.api.audits.run({ target, judge, cheap, results, labels: labelsOf(options) }));
      }
      return {
        json: audits,
        lines: audits.flatMap((audit) => [...auditAnswer(audit).lines, '']),
        warnings: [
          ...leftOut,
          ...audits.flatMap(({ id, warnings }) =>
            warnings.map((text) => (audits.length > 1 ? `${id}: ${text}` : text)),
          ),
        ],
        notes: audits.flatMap(({ id, report }) => (report ? `${id} took ${describeUsage(report.usage)}.` : [])),
      };
    }),
  );
}

function addLookingCommands(group: Command): void {
  define(group, 'list', "List the library's audits, newest first", 'audit list').action(
    perform(async ({ api }) => {
      const audits = await api.audits.list();
      const rows = audits.map(({ id, state, model, judge, cheap, values, title }) => [
        ...[id, state, model, `${judge}${cheap ? ' (cheap)' : ''}`],
        ...SCORES.map((score) => (values ? describeMeasure(values[score]) : '')),
        oneLine(title, 60),
      ]);
      const header = [
        'audit',
        'state',
        'model',
        'judge',
        ...SCORES.map((score) => AXIS_WORDS[score].label.toLowerCase()),
        'title',
      ];
      const notes =
        rows.length > 0
          ? []
          : ['The library has no audit. `cutpoint audit run` makes one, and `cutpoint sample` has one.'];
      return { json: audits, lines: rows.length > 0 ? table([header, ...rows]) : [], notes };
    }),
  );

  define(group, 'show', "Show an audit's scores, habits and findings", `audit show ${AUDIT} --all`)
    .argument('<audit>', "an audit's id")
    .option('--all', 'list what is behind every number')
    .action(
      perform(async ({ api }, id: string, { all }: { all?: boolean }) =>
        auditAnswer(await api.audits.get({ id }), all),
      ),
    );

  define(group, 'nodes', 'List the ideas, acts and stances that the judge found', `audit nodes ${AUDIT}`)
    .argument('<audit>', "an audit's id")
    .action(
      perform(async ({ api }, id: string) => {
        const audit = await api.audits.get({ id });
        if (!audit.report)
          throw new CutpointError('bad-input', `The audit ${id} is ${audit.state}, and has no nodes yet.`);
        return { json: audit.report.nodes, lines: nodeLines(audit.report.nodes) };
      }),
    );

  define(
    group,
    'steps',
    'Print the steps as the judge read them, each with the request that led to it',
    `audit steps ${AUDIT} 4 6`,
  )
    .argument('<audit>', "an audit's id")
    .argument('[first]', 'a step, numbered from 0 (default: all)', wholeNumber)
    .argument('[last]', 'the last one to print (default: the first)', wholeNumber)
    .action(
      perform(async ({ api }, id: string, first: number | undefined, last: number | undefined) => {
        const steps = await api.audits.steps({ id, first, last: last ?? first });
        if (steps.length === 0)
          throw new CutpointError('not-found', `The audit ${id} has no such step, or is not finished.`);
        const lines = steps.flatMap((step) => [
          `Step ${step.n}, after request ${step.request}`,
          ...STEP_FIELDS.flatMap((field) => (step[field] ? [`  ${field}`, indent(step[field])] : [])),
        ]);
        return { json: steps, lines };
      }),
    );

  define(
    group,
    'export',
    'Write an audit, with its transcript, as one HTML or JSON file',
    `audit export ${AUDIT} --out audit.html`,
  )
    .argument('<audit>', "an audit's id")
    .requiredOption('--out <file>', 'a .html or .json file', filled)
    .addOption(new Option('--format <format>', 'if the name does not tell it').choices(AUDIT_FORMATS))
    .option('--overwrite', 'replace the file if it exists')
    .action(
      perform(async ({ api }, id: string, options: { out: string; format?: AuditFormat; overwrite?: boolean }) => {
        const saved = await api.audits.save({ id, ...options });
        return {
          json: saved,
          lines: [`Wrote ${saved.file}.`],
          notes: ['It holds the transcript, with secrets masked. Read it before you share it.'],
        };
      }),
    );
}

function changesIn(pairs: string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, field, value = ''] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
      if (field === undefined) throw new CutpointError('bad-input', `Write a change as FIELD=VALUE, not “${pair}”.`);
      return [field, value];
    }),
  );
}

function addChangingCommands(group: Command): void {
  const set = define(
    group,
    'set',
    "Give an audit its run's logged results, or labels. No model is asked",
    `audit set ${AUDIT} --pattern 'loss ([\\d.]+)' --better lower`,
  );
  takesResults(takesLabels(set.argument('<audit>', "an audit's id")))
    .option('--clear', 'first take away its results and labels')
    .action(
      perform(async ({ api }, id: string, options: RunLabels & ResultsOptions & { clear?: boolean }) => {
        const results = resultsOf(options) ?? (options.clear ? null : undefined);
        const { labels } = await (results === undefined
          ? api.audits.get({ id })
          : api.audits.setResults({ id, results }));
        const given = labelsOf(options);
        if (results === undefined && Object.keys(given).length === 0)
          throw new CutpointError('bad-input', 'Give results, a label or --clear. --help lists them.');
        const audit = await api.audits.setLabels({ id, labels: { ...(options.clear ? {} : labels), ...given } });
        const notes = given.submission ? ['The judge learns of the submission’s path at the next `audit run`.'] : [];
        return { ...auditAnswer(audit), notes };
      }),
    );

  define(
    group,
    'correct',
    'Correct a node. The numbers follow, and the correction is recorded',
    `audit correct ${AUDIT} S4 evidence=unshown --reason 'Only two rates were tried'`,
  )
    .argument('<audit>', "an audit's id")
    .argument('<node>', 'its id, from `audit nodes`')
    .argument('[changes...]', 'each FIELD=VALUE; no value empties the field')
    .option('--remove', 'take the node out of every count')
    .option('--reason <text>', 'why')
    .action(
      perform(
        async (
          { api },
          id: string,
          node: string,
          pairs: string[],
          { remove, reason }: { remove?: boolean; reason?: string },
        ) => {
          if (pairs.length === 0 && !remove)
            throw new CutpointError('bad-input', 'Give a change as FIELD=VALUE, or --remove.');
          return auditAnswer(
            await api.audits.correct({
              id,
              node,
              reason,
              changes: { ...changesIn(pairs), ...(remove && { removed: '' }) },
            }),
          );
        },
      ),
    );

  define(group, 'undo', 'Take a correction back', `audit undo ${AUDIT} 3`)
    .argument('<audit>', "an audit's id")
    .argument('<correction>', 'its number, from `audit show`', wholeNumber)
    .action(
      perform(async ({ api }, id: string, correction: number) =>
        auditAnswer(await api.audits.undoCorrection({ id, correction })),
      ),
    );

  takesForever(
    define(group, 'remove', 'Move an audit to the trash', `audit remove ${AUDIT}`).argument('<audit>', "an audit's id"),
  ).action(
    perform(async ({ api }, id: string, { forever }: RemoveOptions) =>
      removalAnswer(await api.audits.remove({ id, forever })),
    ),
  );
}

function addComparingCommands(group: Command): void {
  define(
    group,
    'cards',
    'Show a card for each model, with the ranking and the split, for each suite and judge',
    'audit cards nightly',
  )
    .argument('[suite]', 'an id or a name (default: all, and the sessions outside any)', filled)
    .action(
      perform(async ({ api }, suite: string | undefined) => {
        const groups = await api.audits.groups({ suite });
        const notes =
          groups.length > 0 ? [] : ['There is no finished audit to make a card of. `cutpoint audit run` makes one.'];
        return {
          json: groups,
          lines: groups.flatMap(groupLines),
          warnings: groups.flatMap(({ warnings }) => warnings),
          notes,
        };
      }),
    );

  define(
    group,
    'compare',
    'Split each habit of a table of runs into model, task and rest',
    'audit compare --runs runs.csv',
  )
    .requiredOption('--runs <file>', 'a table with the columns run, model, task and one for each habit', filled)
    .option('--habit <column>', 'read this column as a habit (repeatable; default: all that hold numbers)', repeated)
    .action(
      perform(async ({ api }, { runs, habit }: { runs: string; habit?: string[] }) => {
        const split = await api.audits.compare({ runs, habits: habit });
        const reasons = split.habits.flatMap(({ name, reason }) => (reason ? `${name}: ${reason}` : []));
        return {
          json: split,
          lines: [count(split.runs, 'run'), ...splitLines(split)],
          warnings: [...split.warnings, ...reasons],
        };
      }),
    );
}

function addAuditCommands(program: Command): void {
  program.commandsGroup('Audits:');
  const group = define(program, 'audit', 'Audit how an agent did its research', 'audit run s-1a2b3c4d5e');
  for (const add of [addReadingCommands, addLookingCommands, addChangingCommands, addComparingCommands]) add(group);
}

export const AUDIT_COMMANDS: ((program: Command) => void)[] = [addAuditCommands];
