// The commands for a person's blind review of judged items, and for how far judges agree with it.
import { command, gradingStatus } from '../../../cli/command';
import { anyText, argument, option, wholeNumber } from '../../../cli/params';
import { indent, table } from '../../../cli/terminal';
import { count, oneLine } from '../../../lib/words';
import { describeUsage } from '../../../platform/llm/shared/settings';
import { JUDGE_PARAMS } from '../../models/commands';
import { changeLines } from '../../workspaces/commands/output';
import { type AgreementBreakdown, describeAgreement, NOT_BLIND } from '../shared/agreement';

const ENTRY = 'r-1a2b3c4d5e plot-is-clear';
const ENTRY_PARAMS = {
  result: argument('<result>', 'a result id', anyText),
  item: argument('<item>', "the item's id", anyText),
};

export const REVIEW_COMMANDS = [
  command('review queue', "Decide judged items without seeing the judge's verdict").groups([
    command('queue --limit 20', 'List the items that wait for a person')
      .calls('review.queue', {
        task: argument('[task]', 'only those of this task', anyText),
        limit: option('--limit <n>', 'only the first n', wholeNumber),
      })
      .prints(({ entries, total, decided }) => ({
        lines: table(
          entries.map(({ result, item, text, seen }) => [result, item, seen ? `${text} (verdict seen)` : text]),
        ),
        notes: [`${count(total, 'item')} waiting, ${decided} decided.`],
      })),

    command(`show ${ENTRY}`, 'Print an item and the delivery, with no verdict')
      .calls('review.get', ENTRY_PARAMS)
      .with({ log: option('--log', "print the agent's log too") })
      .prints((entry, { result, log }) => {
        const sections = {
          Instruction: entry.instruction,
          Changes: changeLines(entry.changes).join('\n') || 'None.',
          'Closing message': entry.message ?? 'None was recorded.',
          ...(log ? { Log: entry.log ?? 'None was recorded.' } : {}),
          Item: entry.item.text,
        };
        const lines = Object.entries(sections).flatMap(([title, text]) => [title, indent(text), '']);
        return { lines, notes: [`\`cutpoint result file ${result} PATH\` prints a file.`] };
      }),

    command(`decide ${ENTRY} pass`, "Give your verdict. It counts in place of the judge's")
      .takes({
        ...ENTRY_PARAMS,
        verdict: argument('<verdict>', 'yours', ['pass', 'fail', 'not-applicable']),
        reason: option('--reason <text>', 'why', anyText),
      })
      .runs(['review.decide', 'review.queue'], async ({ api }, { reason, ...decision }) => {
        const { blind } = await api.review.decide({ ...decision, reason });
        const { entries, total } = await api.review.queue({ limit: 1 });
        const [next] = entries;
        const line = next && `${count(total, 'item')} waiting. Next: ${next.result} ${next.item}`;
        return {
          json: { ...decision, blind, next },
          lines: [line ?? 'No item is waiting.'],
          notes: blind ? [] : [NOT_BLIND],
        };
      }),
  ]),

  command('agreement', 'Show how far judges agree with you and with each other')
    .calls('review.agreement', {
      task: argument('[task]', 'only on this task', anyText),
      withOverrides: option('--with-overrides', 'also count decisions that were made in sight of the verdict'),
    })
    .prints((comparisons) => ({
      lines: comparisons.flatMap(({ first, second, notApplicable, ...breakdown }) => [
        `${first} against ${second ?? 'a person'}`,
        indent(breakdownLines(breakdown, second ? 'first' : 'judge', second ? 'second' : 'person').join('\n')),
        ...(notApplicable > 0 ? [indent(`Left out as not applicable: ${count(notApplicable, 'item')}.`)] : []),
        '',
      ]),
      ifEmpty: 'No item has two opinions yet. Use `cutpoint review`, or `cutpoint result regrade --scope opinion`.',
    })),
];

export const evalJudgeCommand = command('eval cases/*.yaml', 'Score the judge on items with known answers')
  .calls('models.evaluate', { files: argument('<cases...>', 'YAML files', anyText), ...JUDGE_PARAMS })
  .prints((score) => {
    const misses = score.items.filter(({ verdict, answer }) => verdict !== answer);
    const shares = {
      Right: score.right,
      Ungraded: score.ungraded,
      'False passes': score.falsePasses,
      '  of the tempting': score.temptingPassed,
      'False fails': score.falseFails,
    };
    const lines = [
      ...misses.flatMap(({ id, verdict, answer, evidence }) => [
        `${id}: ${verdict}, but should ${answer}`,
        indent(oneLine(evidence, 200)),
      ]),
      ...(misses.length > 0 ? [''] : []),
      ...table(Object.entries(shares).map(([name, share]) => [name, `${share.count} of ${share.of}`])),
      '',
      ...breakdownLines(score.agreement, 'judge', 'label'),
    ];
    const notes = score.usage && [`Used ${describeUsage(score.usage)}.`];
    return { lines, notes, status: gradingStatus(0, score.ungraded.count) };
  });

/** A table of how far two graders agree, overall and by the items' source and dimension. */
function breakdownLines({ all, source, dimension }: AgreementBreakdown, first: string, second: string): string[] {
  const rows = Object.entries({ all, ...source, ...dimension })
    .filter(([name, { items }]) => name === 'all' || items > 0)
    .map(([name, row]) => {
      const { items, bothPass, bothFail, onlyFirst, onlySecond } = row;
      return [name, items, ...describeAgreement(row), bothPass, bothFail, onlyFirst, onlySecond];
    });
  const counts = ['both pass', 'both fail', `only ${first} passes`, `only ${second} passes`];
  return table([['', 'items', 'agreement', 'kappa', ...counts], ...rows]);
}
