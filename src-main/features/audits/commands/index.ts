// The commands that run, read, correct and compare audits.
import { command } from '../../../cli/command';
import { FOREVER, OVERWRITE, removalOutput } from '../../../cli/common';
import { anyText, argument, combine, option, repeatable, wholeNumber } from '../../../cli/params';
import { indent, printStderr, table } from '../../../cli/terminal';
import { badInput, notFound } from '../../../lib/errors';
import { count, oneLine } from '../../../lib/words';
import { describeUsage } from '../../../platform/llm/shared/settings';
import { type Audit, AUDIT_FORMATS, describeAuditEstimate, STEP_FIELDS } from '../shared/audit';
import { AXIS_WORDS, describeMeasure, SCORES } from '../shared/measures';
import { auditGroupLines, auditNodeLines, auditOutput, varianceSplitLines } from './output';
import { AUDIT_TARGET_PARAMS, LOGGED_RESULTS, RUN_LABELS } from './params';

const AUDIT = 'a-1a2b3c4d5e';
const ID = argument('<audit>', "an audit's id", anyText);
const TARGET_ROUTES = ['audits.targets', 'audits.estimate'] as const;

function parseChange(pair: string): [string, string] {
  const [, field, value = ''] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
  if (field === undefined) throw badInput(`Write a change as FIELD=VALUE, not “${pair}”.`);
  return [field, value];
}

export const auditCommand = command('audit run s-1a2b3c4d5e', 'Audit how an agent did its research').groups([
  command('estimate s-1a2b3c4d5e --cheap', 'Say what an audit will cost, without asking a model')
    .takes(AUDIT_TARGET_PARAMS)
    .runs(TARGET_ROUTES, async ({ api }, { names, ...judging }) => {
      const { targets, warnings } = await api.audits.targets({ names });
      const json = [];
      for (const target of targets) json.push({ target, ...(await api.audits.estimate({ target, ...judging })) });
      return { json, lines: table(json.map((row) => [row.target, describeAuditEstimate(row)])), warnings };
    }),

  command(
    'run s-1a2b3c4d5e --results scores.csv --better higher',
    'Audit sessions or rollouts, or go on with an audit that stopped',
  )
    .takes({ ...AUDIT_TARGET_PARAMS, labels: RUN_LABELS, results: LOGGED_RESULTS })
    .runs([...TARGET_ROUTES, 'audits.run'], async ({ api }, { names, labels, results, ...judging }) => {
      const { targets, warnings: leftOut } = await api.audits.targets({ names });
      if (results?.file !== undefined && targets.length > 1)
        throw badInput('A file of results belongs to one run. Add each with `cutpoint audit set`, or use --pattern.');
      const audits: Audit[] = [];
      for (const target of targets) {
        printStderr(`note: ${describeAuditEstimate(await api.audits.estimate({ target, ...judging }))}`);
        audits.push(await api.audits.run({ target, ...judging, results, labels }));
      }
      const own = audits.flatMap((audit) =>
        audit.warnings.map((text) => (audits.length > 1 ? `${audit.id}: ${text}` : text)),
      );
      return {
        json: audits,
        lines: audits.flatMap((audit) => [...auditOutput(audit).lines, '']),
        warnings: [...leftOut, ...own],
        notes: audits.flatMap(({ id, report }) => (report ? `${id} took ${describeUsage(report.usage)}.` : [])),
      };
    }),

  command('list', "List the library's audits, newest first")
    .calls('audits.list', {})
    .prints((audits) => {
      const scores = SCORES.map((score) => AXIS_WORDS[score].label.toLowerCase());
      const rows = audits.map(({ id, state, model, judge, cheap, values, title }) => {
        const figures = SCORES.map((score) => (values ? describeMeasure(values[score]) : ''));
        return [id, state, model, `${judge}${cheap ? ' (cheap)' : ''}`, ...figures, oneLine(title, 60)];
      });
      return {
        lines: rows.length > 0 ? table([['audit', 'state', 'model', 'judge', ...scores, 'title'], ...rows]) : [],
        ifEmpty: 'The library has no audit. `cutpoint audit run` makes one, and `cutpoint sample` has one.',
      };
    }),

  command(`show ${AUDIT} --all`, "Show an audit's scores, habits and findings")
    .calls('audits.get', { id: ID })
    .with({ all: option('--all', 'list what is behind every number') })
    .prints((audit, { all }) => auditOutput(audit, all)),

  command(`nodes ${AUDIT}`, 'List the ideas, acts and stances that the judge found')
    .calls('audits.get', { id: ID })
    .prints(({ report, state }, { id }) => {
      if (!report) throw badInput(`The audit ${id} is ${state}, and has no nodes yet.`);
      return { json: report.nodes, lines: auditNodeLines(report.nodes) };
    }),

  command(`steps ${AUDIT} 4 6`, 'Print the steps as the judge read them, each with the request that led to it')
    .takes({
      id: ID,
      first: argument('[first]', 'a step, numbered from 0 (default: all)', wholeNumber),
      last: argument('[last]', 'the last one to print (default: the first)', wholeNumber),
    })
    .runs(['audits.steps'], async ({ api }, { id, first, last = first }) => {
      const steps = await api.audits.steps({ id, first, last });
      if (steps.length === 0) throw notFound(`The audit ${id} has no such step, or is not finished.`);
      const lines = steps.flatMap((step) => [
        `Step ${step.n}, after request ${step.request}`,
        ...STEP_FIELDS.flatMap((field) => (step[field] ? [`  ${field}`, indent(step[field])] : [])),
      ]);
      return { json: steps, lines };
    }),

  command(`export ${AUDIT} --out audit.html`, 'Write an audit, with its transcript, as one HTML or JSON file')
    .calls('audits.save', {
      id: ID,
      out: option('--out <file>', 'a .html or .json file').required(),
      format: option('--format <format>', 'if the name does not tell it', AUDIT_FORMATS),
      overwrite: OVERWRITE,
    })
    .prints(({ file }) => ({
      lines: [`Wrote ${file}.`],
      notes: ['It holds the transcript, with secrets masked. Read it before you share it.'],
    })),

  command(
    `set ${AUDIT} --pattern 'loss ([\\d.]+)' --better lower`,
    "Give an audit its run's logged results, or labels. No model is asked",
  )
    .takes({
      id: ID,
      labels: RUN_LABELS,
      results: LOGGED_RESULTS,
      clear: option('--clear', 'first take away its results and labels'),
    })
    .runs(['audits.get', 'audits.setResults', 'audits.setLabels'], async ({ api }, { id, labels, clear, ...input }) => {
      const results = input.results ?? (clear ? null : undefined);
      const before = await (results === undefined ? api.audits.get({ id }) : api.audits.setResults({ id, results }));
      if (results === undefined && Object.keys(labels).length === 0)
        throw badInput('Give results, a label or --clear. --help lists them.');
      const audit = await api.audits.setLabels({ id, labels: clear ? labels : { ...before.labels, ...labels } });
      const notes = labels.submission ? ['The judge learns of the submission’s path at the next `audit run`.'] : [];
      return { ...auditOutput(audit), notes };
    }),

  command(
    `correct ${AUDIT} S4 evidence=unshown --reason 'Only two rates were tried'`,
    'Correct a node. The numbers follow, and the correction is recorded',
  )
    .calls('audits.correct', {
      id: ID,
      node: argument('<node>', 'its id, from `audit nodes`', anyText),
      changes: combine({
        pairs: argument('[changes...]', 'each FIELD=VALUE; no value empties the field', anyText),
        remove: option('--remove', 'take the node out of every count'),
      }).map(({ pairs, remove }) => {
        if (pairs.length === 0 && !remove) throw badInput('Give a change as FIELD=VALUE, or --remove.');
        return { ...Object.fromEntries(pairs.map(parseChange)), ...(remove && { removed: '' }) };
      }),
      reason: option('--reason <text>', 'why', anyText),
    })
    .prints((audit) => auditOutput(audit)),

  command(`undo ${AUDIT} 3`, 'Take a correction back')
    .calls('audits.undoCorrection', {
      id: ID,
      correction: argument('<correction>', 'its number, from `audit show`', wholeNumber),
    })
    .prints((audit) => auditOutput(audit)),

  command(`remove ${AUDIT}`, 'Move an audit to the trash')
    .calls('audits.remove', { id: ID, forever: FOREVER })
    .prints(removalOutput),

  command('cards nightly', 'Show a card for each model, with the ranking and the split, for each suite and judge')
    .calls('audits.groups', {
      suite: argument('[suite]', 'an id or a name (default: all, and the sessions outside any)'),
    })
    .prints((groups) => ({
      lines: groups.flatMap(auditGroupLines),
      warnings: groups.flatMap(({ warnings }) => warnings),
      ifEmpty: 'There is no finished audit to make a card of. `cutpoint audit run` makes one.',
    })),

  command('compare --runs runs.csv', 'Split each habit of a table of runs into model, task and rest')
    .calls('audits.compare', {
      runs: option('--runs <file>', 'a table with the columns run, model, task and one for each habit').required(),
      habits: repeatable(
        '--habit <column>',
        'read this column as a habit (repeatable; default: all that hold numbers)',
      ),
    })
    .prints((split) => ({
      lines: [count(split.runs, 'run'), ...varianceSplitLines(split)],
      warnings: [
        ...split.warnings,
        ...split.habits.flatMap(({ name, reason }) => (reason ? `${name}: ${reason}` : [])),
      ],
    })),
]);
