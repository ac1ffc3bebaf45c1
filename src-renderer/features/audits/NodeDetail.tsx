import { Pencil, Quote as QuoteIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { IndexedReport } from '../../../src-main/features/audits/shared/lists';
import {
  type AuditNode,
  describeChoice,
  isPointerField,
  NODE_FIELDS,
  type NodeField,
  nodeFields,
} from '../../../src-main/features/audits/shared/nodes';
import { useCommands } from '../../state/commands';
import { ActionButton } from '../../ui/Button';
import { Badge } from '../../ui/feedback';
import { CorrectDialog } from './CorrectDialog';
import { type QuoteField, selectNode } from './selection';

function Fact({ node, field, report }: { node: AuditNode; field: NodeField; report: IndexedReport }): ReactNode {
  const values = [node[field] ?? []].flat().map(String);
  if (values.length === 0) return null;
  const ground: QuoteField = field === 'outcome' || field === 'valence' ? 'reading' : field;
  const quote = node.grounds?.[ground];
  return (
    <div className="row">
      <dt className="faint">{NODE_FIELDS[field].label}</dt>
      <dd className="row">
        {values.map((value) =>
          isPointerField(field) && report.byId.has(value) ? (
            <button key={value} type="button" className="link" onClick={() => selectNode(value)}>
              {value}
            </button>
          ) : (
            describeChoice(value)
          ),
        )}
        {quote && (
          <button
            type="button"
            className="link"
            title={quote.text}
            aria-label={`Quote for ${NODE_FIELDS[field].label}`}
            onClick={() => selectNode(node.id, ground)}
          >
            <QuoteIcon />
          </button>
        )}
      </dd>
    </div>
  );
}

/** All that the judge said of a node. Each answer leads to its own quote. */
export function NodeDetail({ id, report, node }: { id: string; report: IndexedReport; node: AuditNode }): ReactNode {
  const [correcting, setCorrecting] = useState(false);
  const correct = { title: 'Correct this node…', icon: Pencil, keys: 'f', run: () => setCorrecting(true) };
  useCommands([correct]);
  return (
    <section className="audit-node row" aria-label="Node">
      <div className="grow">
        <h2 className="row">
          {node.id} <Badge>{node.kind}</Badge>
          {report.corrections.some((made) => made.node === node.id) && <Badge tone="accent">corrected</Badge>}
          <span className="faint truncate">{node.text}</span>
        </h2>
        <dl className="row wrap">
          {nodeFields(node).map((field) => (
            <Fact key={field} {...{ node, field, report }} />
          ))}
        </dl>
      </div>
      <ActionButton {...correct} title="Correct…" />
      {correcting && <CorrectDialog {...{ id, report, node }} onClose={() => setCorrecting(false)} />}
    </section>
  );
}
