// The transcript as the judge read it, with the chosen quote marked.
import { useQuery } from '@tanstack/react-query';
import { MessagesSquare, Scissors } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { type Audit, type AuditStep, STEP_FIELDS } from '../../../src-main/features/audits/shared/audit';
import type { AuditNode, StepQuote } from '../../../src-main/features/audits/shared/nodes';
import { locateQuote } from '../../../src-main/features/audits/shared/quotes';
import { useCommands } from '../../state/commands';
import { links, navigate } from '../../state/route';
import { Button, IconButton } from '../../ui/Button';
import { Badge, ErrorNote } from '../../ui/feedback';
import { VirtualList } from '../../ui/VirtualList';
import { CutDialog } from '../cutting/CutDialog';
import { NodeDetail } from './NodeDetail';
import { auditQueries } from './queries';
import { type AuditSelection, type AuditViewProps, selectNode, selectStep } from './selection';

const PAGE_SIZE = 200;
/** By then the list has scrolled to the step, and measured it. */
const SETTLE_MS = 120;

function useStep(id: string, n: number | undefined): { step?: AuditStep; error: unknown } {
  const first = PAGE_SIZE * Math.floor((n ?? 0) / PAGE_SIZE);
  const { data, error } = useQuery(auditQueries.steps({ id, first, last: first + PAGE_SIZE - 1 }));
  return { step: n === undefined ? undefined : data?.[n - first], error };
}

function Marked({ text, quote }: { text: string; quote: StepQuote }): ReactNode {
  const mark = useRef<HTMLElement>(null);
  const [start, end] = useMemo(() => locateQuote(quote.text, text) ?? [0, 0], [quote.text, text]);
  useEffect(() => {
    const timer = setTimeout(() => mark.current?.scrollIntoView({ block: 'nearest' }), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [start, end]);
  return (
    <>
      {text.slice(0, start)}
      <mark ref={mark}>{text.slice(start, end)}</mark>
      {text.slice(end)}
    </>
  );
}

interface StepRowProps {
  audit: Audit;
  n: number;
  nodes: AuditNode[];
  selection: AuditSelection;
  onCut: (request: number) => void;
}

function StepRow({ audit: { id, session }, n, nodes, selection, onCut }: StepRowProps): ReactNode {
  const { step, error } = useStep(id, n);
  if (!step)
    return (
      <div className="audit-step" data-waiting>
        <ErrorNote error={error} />
      </div>
    );
  const quote = selection.quote?.step === n ? selection.quote : undefined;
  return (
    <article className="audit-step" aria-label={`Step ${n}`} data-active={selection.step === n || undefined}>
      {step.asked && (
        <p className="audit-asked verbatim" tabIndex={0}>
          {step.asked}
        </p>
      )}
      <header className="row">
        <div className="row wrap grow">
          <button type="button" className="faint" onClick={() => selectStep(n)}>
            Step {n}
          </button>
          {step.agent && <Badge>sub-agent</Badge>}
          {step.forced && <Badge>makes no act</Badge>}
          {nodes.map((node) => (
            <button
              key={node.id}
              type="button"
              className="audit-chip"
              aria-pressed={node === selection.node}
              onClick={() => selectNode(node.id)}
            >
              {node.kind}
            </button>
          ))}
        </div>
        {session !== undefined && step.request > 0 && (
          <>
            <IconButton
              label="Open in the session"
              icon={MessagesSquare}
              onClick={() => navigate(links.session(session, { at: step.request, entry: step.key }))}
            />
            <Button
              variant="quiet"
              icon={Scissors}
              title={`Cut a task at request ${step.request}`}
              onClick={() => onCut(step.request)}
            >
              Cut here
            </Button>
          </>
        )}
      </header>
      {STEP_FIELDS.filter((field) => step[field]).map((field) => (
        <div key={field} className="audit-text verbatim" data-field={field} tabIndex={0}>
          {quote?.field === field ? <Marked text={step[field]} quote={quote} /> : step[field]}
        </div>
      ))}
    </article>
  );
}

export function StepsPane({ audit, report, selection }: AuditViewProps & { audit: Audit }): ReactNode {
  const { id, session, steps } = audit;
  const rows = useMemo(() => [...Array(steps).keys()], [steps]);
  const nodesAt = useMemo(() => {
    const lists = rows.map((): AuditNode[] => []);
    for (const node of report.nodes) if (node.kind !== 'idea') lists[node.step]?.push(node);
    return lists;
  }, [rows, report]);
  const [cutAt, setCutAt] = useState<number>();
  const { step } = useStep(id, selection.step);
  const reveal = useMemo(() => step && { index: step.n, align: 'start' as const }, [step]);
  const move = (by: number) => () => selectStep(Math.max(0, Math.min(steps - 1, (selection.step ?? -1) + by)));
  useCommands([
    { title: 'Next step', keys: 'ArrowRight', run: move(1) },
    { title: 'Previous step', keys: 'ArrowLeft', run: move(-1) },
    {
      title: 'Cut a task at this step’s request',
      keys: 'c',
      disabled: !session || !step?.request,
      run: () => setCutAt(step?.request),
    },
  ]);
  return (
    <>
      <VirtualList rows={rows} getKey={String} rowHeight={140} reveal={reveal}>
        {(n) => <StepRow {...{ audit, n, selection }} nodes={nodesAt[n] ?? []} onCut={setCutAt} />}
      </VirtualList>
      {selection.node && <NodeDetail id={id} report={report} node={selection.node} />}
      {session !== undefined && cutAt !== undefined && (
        <CutDialog
          cut={{ session, at: cutAt }}
          onOpenFile={(file) => navigate(links.session(session, { at: cutAt, file }))}
          onClose={() => setCutAt(undefined)}
        />
      )}
    </>
  );
}
