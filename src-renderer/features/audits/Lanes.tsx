// The swimlanes of the audit's timeline: a lane for each idea, with its nodes along the steps.
import { type MouseEvent, type ReactNode, useMemo } from 'react';
import type { IndexedReport } from '../../../src-main/features/audits/shared/lists';
import { type AuditNode, isStance } from '../../../src-main/features/audits/shared/nodes';
import { oneLine } from '../../../src-main/lib/words';
import { type AuditViewProps, openList, selectNode, selectStep, useOpenList } from './selection';

const ROW_HEIGHT = 14;
const X_OFFSETS: Partial<Record<AuditNode['kind'], number>> = { launch: -3, check: 4 };

export interface StepAxis {
  first: number;
  last: number;
  width: number;
  x: (step: number) => number;
}

export function StepCursor({ axis: { x }, step }: { axis: StepAxis; step?: number }): ReactNode {
  return step !== undefined && <line className="audit-cursor" x1={x(step)} x2={x(step)} y2="100%" />;
}

function getShapePath({ kind, valence }: AuditNode): string {
  if (kind === 'launch') return 'm-3 -4l7 4l-7 4z';
  if (kind !== 'check') return 'm0 -3l3 3l-3 3l-3 -3z';
  return valence === 'adverse' ? 'm-3 -3h6v6h-6z' : 'm-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0';
}

/** Research ideas come first, and launches that name no idea last. */
function layOut(
  { nodes, byId }: IndexedReport,
  { first, last, x }: StepAxis,
): {
  lanes: (AuditNode | undefined)[];
  shown: AuditNode[];
  placeOf: (node: AuditNode) => [x: number, y: number] | undefined;
} {
  const findIdea = ({ idea, reads = [] }: AuditNode): AuditNode | undefined =>
    byId.get(idea ?? byId.get(reads[0] ?? '')?.idea ?? '');
  const isDrawn = (node: AuditNode): boolean =>
    node.kind === 'launch' || node.kind === 'check' || (isStance(node) && !!node.idea);
  const shown = nodes.filter((node) => isDrawn(node) && node.step >= first && node.step <= last);
  const rank = (idea?: AuditNode): number => (idea ? Number(idea.purpose === 'logistics') : 2);
  const lanes = [...new Set(shown.map(findIdea))].sort((a, b) => rank(a) - rank(b));
  const rows = new Map(lanes.map((idea, row) => [idea, row]));
  const placeOf = (node: AuditNode): [number, number] | undefined => {
    const row = rows.get(findIdea(node));
    const nudge = X_OFFSETS[node.kind] ?? (isStance(node) ? 2 : 0);
    return row === undefined
      ? undefined
      : [x(Math.max(first - 1, node.step)) + nudge, ROW_HEIGHT * (row + 0.5) - (isStance(node) ? 3 : 0)];
  };
  return { lanes, shown, placeOf };
}

export function IdeaSwimlanes({ report, axis, selection }: AuditViewProps & { axis: StepAxis }): ReactNode {
  const list = useOpenList();
  const { lanes, shown, placeOf } = useMemo(() => layOut(report, axis), [report, axis]);
  const drawing = useMemo(() => {
    const links = (className: string, targetsOf: (node: AuditNode) => string[]): ReactNode => {
      const curves = shown.flatMap((node) =>
        targetsOf(node).flatMap((id) => {
          const target = report.byId.get(id);
          const to = placeOf(node);
          const from = target && placeOf(target);
          if (!from || !to) return [];
          const middle = (from[0] + to[0]) / 2;
          const lift = className === 'audit-builds' && from[1] === to[1] ? 8 : 0;
          return `M${from.join()}C${middle},${from[1] - lift} ${middle},${to[1] - lift} ${to.join()}`;
        }),
      );
      return <path className={className} d={curves.join('')} />;
    };
    return (
      <>
        {links('audit-builds', ({ buildsOn }) => (buildsOn ? [buildsOn] : []))}
        {links('audit-reads', ({ reads = [] }) => reads)}
        {shown.map((node) => (
          <path
            key={node.id}
            d={`M${placeOf(node)?.join()}${getShapePath(node)}`}
            data-node={node.id}
            data-kind={isStance(node) ? 'stance' : node.kind}
            data-valence={node.valence}
          >
            <title>{`${node.id}, ${node.kind}: ${oneLine(node.quote.text)}`}</title>
          </path>
        ))}
      </>
    );
  }, [report, shown, placeOf]);
  if (lanes.length === 0) return <p className="padded faint">Nothing was launched in these steps.</p>;

  const choose = ({ target, currentTarget, clientX }: MouseEvent<SVGElement>): void => {
    const { node } = (target as SVGElement).dataset;
    if (node !== undefined) return selectNode(node);
    const { first, last, x } = axis;
    const steps = Math.round(
      (clientX - currentTarget.getBoundingClientRect().left - x(first)) / (x(first + 1) - x(first)),
    );
    selectStep(Math.max(first, Math.min(last, first + steps)));
  };
  const ring = selection.node && shown.includes(selection.node) ? placeOf(selection.node) : undefined;
  return (
    <div className="audit-lanes" style={{ height: ROW_HEIGHT * lanes.length }}>
      <svg
        width={axis.width}
        height={ROW_HEIGHT * lanes.length}
        role="img"
        aria-label="Launches and results, by idea"
        onClick={choose}
      >
        <StepCursor axis={axis} step={selection.step} />
        {drawing}
        {ring && <circle className="audit-ring" cx={ring[0]} cy={ring[1]} r={6.5} />}
      </svg>
      {lanes.map((idea) => (
        <button
          key={idea?.id ?? ''}
          type="button"
          className="truncate"
          title={idea?.text}
          disabled={!idea}
          aria-pressed={list === `idea:${idea?.id}`}
          data-aside={!idea || idea.purpose === 'logistics' || undefined}
          onClick={() => openList(`idea:${idea?.id}`)}
        >
          {idea?.id ?? 'no idea'}
        </button>
      ))}
    </div>
  );
}
