// The hidden half of a card: what speaks against the task, what grades it, and how that was validated.
import type { ReactNode } from 'react';
import type { Item } from '../../../../src-main/features/grading/shared/rubric';
import { describeStrength, type ReviewCard } from '../../../../src-main/features/mining/shared/mining';
import type { MiningRecord } from '../../../../src-main/features/tasks/shared/mined';
import { count, listSome } from '../../../../src-main/lib/words';
import { Warnings } from '../../../ui/dialogs';
import { Badge, Callout, withCode } from '../../../ui/feedback';
import { Section } from '../../../ui/layout';
import { VerdictBadge } from '../../grading/verdicts';

/** A longer list starts folded, so that the rest of the card stays in view. */
const MAX_OPEN_LINES = 6;

function Lines({ summary, lines, open }: { summary: string; lines: ReactNode[]; open?: boolean }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <details open={open && lines.length <= MAX_OPEN_LINES}>
      <summary className="faint">{summary}</summary>
      <ul>
        {lines.map((line, index) => (
          <li key={index}>{line}</li>
        ))}
      </ul>
    </details>
  );
}

function ItemRow({ item: { text, source, basis, check } }: { item: Item }): ReactNode {
  const tests = check.kind === 'tests' ? [check.expect ?? []].flat() : [];
  return (
    <li>
      <div className="row">
        <span className="grow">{withCode(text)}</span>
        <Badge>{source}</Badge>
      </div>
      {basis?.quote && <p className="faint">{`${basis.file ?? `Request ${basis.request}`}: “${basis.quote}”`}</p>}
      {check.kind === 'command' && <pre>{check.run}</pre>}
      <Lines summary={count(tests.length, 'test')} lines={tests} open={source !== 'norm'} />
    </li>
  );
}

function Strength({ mined }: { mined: MiningRecord }): ReactNode {
  const missed = mined.nearMisses.filter(({ caught }) => !caught);
  const marks = mined.nearMisses.length > 0 && (
    <span className="share-bar" aria-hidden>
      {mined.nearMisses
        .toSorted((a, b) => Number(b.caught) - Number(a.caught))
        .map(({ caught }, index) => (
          <span key={index} style={{ flex: 1, background: `var(--${caught ? 'good' : 'warn'}-solid)` }} />
        ))}
    </span>
  );
  return (
    <Section title="Strength" hint={describeStrength(mined)} tools={marks}>
      <Lines
        summary="With the work at these places undone, the tests still pass"
        lines={missed.map(({ path, line }) => `${path}:${line}`)}
        open
      />
    </Section>
  );
}

function Controls({ controls }: Pick<MiningRecord, 'controls'>): ReactNode {
  return (
    <Section title="Controls" hint="Deliveries whose right verdict is known. Each got it.">
      <ul className="card">
        {controls.map(({ label, shouldPass, runs, failed }, index) => (
          <li key={index} className="row">
            <span className="grow">
              {label} <span className="faint">{listSome(failed, 3)}</span>
            </span>
            <span className="faint">{count(runs, 'run')}</span>
            <VerdictBadge verdict={shouldPass ? 'pass' : 'fail'} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Evidence({ card: { items, tests, mined, edited } }: { card: ReviewCard }): ReactNode {
  const { concerns, dropped, author } = mined;
  return (
    <div className="mined-evidence scroll stack loose" tabIndex={0}>
      {edited && (
        <Callout tone="accent">
          It was edited since. The strength and the controls are from before, and approving grades the controls again.
        </Callout>
      )}
      <Section
        title="Concerns"
        hint={concerns.length > 0 ? 'To approve the task is to accept them.' : 'None was found.'}
      >
        <Warnings warnings={concerns} />
      </Section>
      <Strength mined={mined} />
      <Section title="Tests and rules" hint={author && `The tests were written by ${author}.`}>
        <ul className="card">
          {items.map((item) => (
            <ItemRow key={item.id} item={item} />
          ))}
        </ul>
        <Lines summary={count(tests.length, 'hidden file')} lines={tests} />
        <Lines
          summary={`${count(dropped.length, 'test')} left out as unfair`}
          lines={dropped.map(({ test, reason, inPart }) => withCode(`${test}${inPart ? ', in part' : ''}: ${reason}`))}
        />
      </Section>
      <Controls controls={mined.controls} />
    </div>
  );
}
