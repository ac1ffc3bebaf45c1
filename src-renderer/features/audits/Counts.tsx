import type { ReactNode } from 'react';
import type { AuditFindings, RateCount } from '../../../src-main/features/audits/shared/audit';
import { groupFindings } from '../../../src-main/features/audits/shared/findings';
import { describeRateCount } from '../../../src-main/features/audits/shared/measures';

interface CountRow {
  key: string;
  label: string;
  figure: string | number;
  remark?: string;
}

export const toFindingRows = (findings: AuditFindings<RateCount>): CountRow[] =>
  groupFindings(findings).flatMap(({ rows }) =>
    rows.map(({ count, ...row }) => ({ ...row, figure: describeRateCount(count) })),
  );

interface CountsProps {
  rows: CountRow[];
  selected?: string;
  onOpen: (key: string) => void;
  children?: ReactNode;
}

/** Rows of counts, each of which opens the list behind it. */
export function CountList({ rows, selected, onOpen, children }: CountsProps): ReactNode {
  return (
    <div className="audit-counts">
      {rows.map(({ key, label, figure, remark }) => (
        <button key={key} type="button" aria-pressed={key === selected} onClick={() => onOpen(key)}>
          <span className="grow">
            {label}
            {remark && <span className="faint"> · {remark}</span>}
          </span>
          <strong>{figure}</strong>
        </button>
      ))}
      {children}
    </div>
  );
}
