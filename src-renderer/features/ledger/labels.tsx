// The ledger's badges and labels. Only adoption is green with a merge icon, so accepted never looks adopted.
import { Check, CirclePause, GitMerge, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { BUILT_IN_ACTORS } from '../../../src-main/features/ledger/shared/records';
import { describeAge } from '../../lib/time';
import { Badge, type Tone } from '../../ui/feedback';
import { useHere, useProject } from './project';

const STYLES: Record<string, { tone: Tone; icon?: LucideIcon; hint?: string }> = {
  adopted: { tone: 'good', icon: GitMerge, hint: 'The target project took the change' },
  'partially-adopted': { tone: 'good', hint: 'The target project took some of the change' },
  accepted: { tone: 'accent', icon: Check, hint: 'A review found it good evidence. That does not mean adopted' },
  leased: { tone: 'accent' },
  'not-reported': { tone: 'neutral', hint: 'Nobody has reported what the target project did' },
  unknown: { tone: 'neutral', hint: 'It was reported that the outcome is not known' },
  ...Object.fromEntries(
    ['proposed', 'unreviewed', 'changes-requested', 'paused', 'expired', 'conflict'].map((state) => [
      state,
      { tone: 'warn' },
    ]),
  ),
  ...Object.fromEntries(
    ['rejected', 'failed', 'declined', 'revoked', 'denied', 'invalid'].map((state) => [state, { tone: 'bad' }]),
  ),
};

export const inWords = (name: string): string => name.replaceAll('-', ' ');
export const formatLabel = (name: string): string => inWords(name).replace(/^./, (letter) => letter.toUpperCase());

export function RecordState({ is }: { is: string }): ReactNode {
  return <Badge {...STYLES[is]}>{inWords(is)}</Badge>;
}

/** `submitted` is also an outcome, so a result in that state goes by another word. */
export function WorkState({ is }: { is: string }): ReactNode {
  return <RecordState is={is === 'submitted' ? 'unreviewed' : is} />;
}

export function HoldBadge({ hold }: { hold: string | null }): ReactNode {
  if (hold === null) return null;
  return (
    <Badge tone="warn" icon={CirclePause} hint={hold}>
      on hold
    </Badge>
  );
}

export function ActorName({ id }: { id: string }): ReactNode {
  const name = useProject().names[id];
  return name ?? (id === BUILT_IN_ACTORS.anonymous ? 'no valid token' : id);
}

export function ObjectiveName({ id }: { id: string }): ReactNode {
  return useProject().objectives.find((objective) => objective.id === id)?.name;
}

export function RelativeTime({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={time}>
      {describeAge(Date.parse(time))}
    </time>
  );
}

const FIGURE = new Intl.NumberFormat('en', { maximumSignificantDigits: 6 });

function formatMagnitude(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-6)) return value.toExponential(3);
  return size >= 1e6 ? Math.round(value).toLocaleString('en') : FIGURE.format(value);
}

export const formatFigure = (value: number, unit = ''): string => `${formatMagnitude(value)} ${unit}`.trim();

export const canOpen = (id: string | null | undefined): id is string => /^(hyp|res|rev|cs|pkg)-\d+$/.test(id ?? '');

/** A record's id, which opens it beside the list if it has a page there. */
export function RecordLink({ id }: { id: string | null }): ReactNode {
  const here = useHere();
  if (!canOpen(id)) return <span className="mono">{id}</span>;
  return (
    <a className="mono link" href={here({ open: id })}>
      {id}
    </a>
  );
}

export function FactList({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const given = Object.entries(facts).filter(
    ([, value]) => value !== null && value !== undefined && value !== '' && value !== false,
  );
  return (
    <dl className="ledger-facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt className="faint">{name}</dt>
          <dd className="verbatim">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
