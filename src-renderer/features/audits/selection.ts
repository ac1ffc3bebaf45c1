// The address holds which list is open, and which node or step the transcript shows.
import type { IndexedReport } from '../../../src-main/features/audits/shared/lists';
import type { AuditNode, NodeField, StepQuote } from '../../../src-main/features/audits/shared/nodes';
import { setParams, useParam } from '../../state/route';

export type QuoteField = NodeField | 'reading';

export interface AuditSelection {
  node?: AuditNode;
  quote?: StepQuote;
  step?: number;
}

export interface AuditViewProps {
  report: IndexedReport;
  selection: AuditSelection;
}

export const openList = (list: string): void => setParams({ list });
/** With `ground`, the quote that supports that field is shown in place of the node's own. */
export const selectNode = (node: string, ground?: QuoteField): void => setParams({ node, ground, step: undefined });
export const selectStep = (step: number): void => setParams({ step, node: undefined, ground: undefined });

export const useOpenList = (): string => useParam('list') ?? 'ideas';

export function useSelection({ byId }: IndexedReport): AuditSelection {
  const node = byId.get(useParam('node') ?? '');
  const ground = useParam('ground');
  const step = Number(useParam('step'));
  const quote = node?.grounds?.[ground as QuoteField] ?? node?.quote;
  return { node, quote, step: quote?.step ?? (Number.isInteger(step) ? step : undefined) };
}
