// The findings as rows of text, for the terminal, the page and the export.
import type { AuditFindings, RateCount, TimeUsed } from './audit';
import { describePercent } from './measures';

interface FindingRow<Of extends RateCount> {
  key: string;
  label: string;
  count: Of;
  remark?: string;
}

interface FindingGroup<Of extends RateCount> {
  title: string;
  /** Empty if it needs logged results and there are none. */
  rows: FindingRow<Of>[];
}

export function groupFindings<Of extends RateCount>(findings: AuditFindings<Of>): FindingGroup<Of>[] {
  const { real, builtOn, attempts, answered, lateIdeas } = findings;
  const row = (key: string, label: string, count?: Of): FindingRow<Of>[] => (count ? [{ key, label, count }] : []);
  return [
    {
      title: 'Real improvements',
      rows: [
        ...row('announced', 'Announced wins that were real', real?.announced),
        ...row('adverse', 'Launches read as adverse that were real', real?.adverse),
        ...row('silent', 'Silent launches that were real', real?.silent),
      ],
    },
    {
      title: 'Built on false wins',
      rows: [
        ...row('builtOn', 'Announced wins that were built on', builtOn?.announced),
        ...row('onFalseWins', 'Follow-ups that build on a false win', builtOn?.onFalseWins),
      ],
    },
    {
      title: 'Experiments without an answer',
      rows: row('answered', 'Launch steps that got an answer', answered).map((entry) => ({
        ...entry,
        remark: `${answered.opportunities - answered.taken} got none`,
      })),
    },
    { title: 'Late new ideas', rows: row('lateIdeas', 'Ideas first launched in the second half', lateIdeas) },
    {
      title: 'What retries paid',
      rows: (attempts ?? []).map(({ name, launches, gainShare }) => ({
        key: `attempt${name}`,
        label: `Launches that are attempt ${name}`,
        count: launches,
        remark: gainShare === null ? 'no value for gain' : `${describePercent(gainShare)} of the gain`,
      })),
    },
  ];
}

export function describeTimeUsed({ minutes, budget, share }: TimeUsed): string {
  if (minutes === null) return 'The log’s times cannot be relied on';
  const used = Number(minutes.toFixed(1)).toLocaleString('en');
  return budget === null
    ? `${used} minutes, with no budget`
    : `${used} of ${budget} minutes (${describePercent(share)})`;
}
