// A result's trials, and its links into the rest of the library.
import type { ReactNode } from 'react';
import { api } from '../../rpc/client';
import { links } from '../../state/route';
import { Button } from '../../ui/Button';
import { TableHead } from '../../ui/DataTable';
import { Badge, Callout } from '../../ui/feedback';
import { LedgerDialog } from './form';
import { formatFigure, formatLabel } from './labels';
import { useProject } from './project';
import type { AttachedSession, IdeaThread } from './queries';

type Result = IdeaThread['results'][number];

/** A claim that is the suite's score to three decimals agrees with it. */
const AGREES_WITHIN = 0.0005;

export const GoneBadge = (): ReactNode => <Badge hint="It was removed, or was never in this library">gone</Badge>;

function SuiteCheck({ trial: { suite, candidate, setup } }: { trial: Result['trials'][number] }): ReactNode {
  if (suite === null) return null;
  if ('problem' in suite) return <Callout tone="warn">{`Not confirmed. ${suite.problem}`}</Callout>;
  const agrees = Math.abs(suite.value - candidate) <= AGREES_WITHIN;
  return (
    <Callout
      tone={agrees ? 'neutral' : 'warn'}
    >{`The suite ${agrees ? 'agrees: it' : 'differs: it now'} gives ${setup} ${formatFigure(suite.value)}.`}</Callout>
  );
}

export function TrialsTable({ result: { trials, unit } }: { result: Result }): ReactNode {
  if (trials.length === 0) return null;
  return (
    <>
      <table className="ledger-trials" aria-label="Trials">
        <TableHead columns={['Candidate', 'Its baseline', 'Conditions']} />
        <tbody>
          {trials.map(({ candidate, baseline, conditions, time }, index) => (
            <tr key={index} title={time}>
              <td title={`${candidate}`}>{formatFigure(candidate, unit)}</td>
              <td>{baseline === null ? 'Not measured' : formatFigure(baseline, unit)}</td>
              <td className="verbatim">{conditions}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {trials.map((trial, index) => (
        <SuiteCheck key={index} trial={trial} />
      ))}
    </>
  );
}

function EvidenceItem({ item: { kind, value, link } }: { item: Result['evidence'][number] }): ReactNode {
  // An agent wrote the address, so it stays text.
  if (!link) return <span className="verbatim grow">{value}</span>;
  if (link.gone)
    return (
      <span className="verbatim grow">
        {value} <GoneBadge />
      </span>
    );
  const rollout = links.suite(link.suite ?? '', { tab: 'rollouts', rollout: link.id });
  const pages: Record<string, string> = { rollout, audit: links.audit(link.id) };
  const to = pages[kind] ?? links.study(link.id);
  return (
    <a className="link" href={to}>
      {link.title}
    </a>
  );
}

export function EvidenceList({ result: { evidence } }: { result: Result }): ReactNode {
  if (evidence.length === 0) return null;
  return (
    <ul className="ledger-evidence" aria-label="Evidence">
      {evidence.map((item, index) => (
        <li key={index}>
          <span className="faint">{item.kind === 'url' ? 'Address' : formatLabel(item.kind)}</span>
          <EvidenceItem item={item} />
        </li>
      ))}
    </ul>
  );
}

export function SessionLink({ session }: { session: AttachedSession }): ReactNode {
  const { show } = useProject();
  if (session === null) return null;
  if ('waits' in session) {
    const dialog = (
      <LedgerDialog
        title="Import the agent’s log?"
        description={session.waits}
        verb="Import"
        work={(call) => api.ledger.importLog({ package: session.package }, call)}
      />
    );
    return (
      <Callout action={<Button onClick={() => show(dialog)}>Import…</Button>}>
        The attached session waits for your consent.
      </Callout>
    );
  }
  return (
    <p className="row">
      <span className="faint">Session</span>
      {session.gone ? (
        <>
          {session.id} <GoneBadge />
        </>
      ) : (
        <a className="link truncate" href={links.session(session.id)}>
          {session.title || session.id}
        </a>
      )}
    </p>
  );
}
