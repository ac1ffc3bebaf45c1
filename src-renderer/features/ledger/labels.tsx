// How the ledger's words look. Green and the merge icon are for adoption alone, so accepted never looks adopted.
import { Check, CirclePause, GitMerge, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { ACTORS } from '../../../src-main/model/ledger';
import { Badge, type Tone } from '../../ui/feedback';
import { describeAge } from '../../lib/time';
import { useHere, useProject } from './project';

const LOOKS: Record<string, { tone: Tone; icon?: LucideIcon; hint?: string }> = {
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
export const capitalized = (name: string): string => inWords(name).replace(/^./, (letter) => letter.toUpperCase());

export function State({ is }: { is: string }): ReactNode {
  return <Badge {...LOOKS[is]}>{inWords(is)}</Badge>;
}

/** `submitted` is also an outcome, so a result in that state goes by another word. */
export function WorkState({ is }: { is: string }): ReactNode {
  return <State is={is === 'submitted' ? 'unreviewed' : is} />;
}

export function Held({ hold }: { hold: string | null }): ReactNode {
  if (hold === null) return null;
  return (
    <Badge tone="warn" icon={CirclePause} hint={hold}>
      on hold
    </Badge>
  );
}

export function Who({ id }: { id: string }): ReactNode {
  const name = useProject().names[id];
  return name ?? (id === ACTORS.anonymous ? 'no valid token' : id);
}

export function When({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={time}>
      {describeAge(Date.parse(time))}
    </time>
  );
}

const FIGURE = new Intl.NumberFormat('en', { maximumSignificantDigits: 6 });

export function figure(value: number, unit = ''): string {
  const size = Math.abs(value);
  return `${size >= 1e15 || (size > 0 && size < 1e-6) ? value.toExponential(3) : size >= 1e6 ? Math.round(value).toLocaleString('en') : FIGURE.format(value)} ${unit}`.trim();
}

export const canOpen = (id: string | null | undefined): id is string => /^(hyp|res|rev|cs|pkg)-\d+$/.test(id ?? '');

/** A record's id, which opens it beside the list if it has a page there. */
export function Ref({ id }: { id: string | null }): ReactNode {
  const here = useHere();
  if (!canOpen(id)) return <span className="mono">{id}</span>;
  return (
    <a className="mono link" href={here({ open: id })}>
      {id}
    </a>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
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
