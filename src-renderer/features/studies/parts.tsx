// The small things that every tab of a study shows in the same way.
import type { ReactNode } from 'react';
import type { ReportTable } from '../../../src-main/features/reports/shared/report-tables';
import { contrastTone } from '../../../src-main/features/studies/shared/charts';
import type { Contrast, Study, StudyFigure } from '../../../src-main/features/studies/shared/study';
import { describeChange, describeOptionsOn, describeValue } from '../../../src-main/features/studies/shared/tables';
import { DataTable } from '../../ui/DataTable';
import { Section } from '../../ui/layout';

/** A letter for each option, filled where it is on. `changing` is the place of one that is being turned on. */
export function OptionMask({ study, mask, changing }: { study: Study; mask: string; changing?: number }): ReactNode {
  const toState = (index: number): string => (mask[index] === '1' ? 'on' : 'off');
  return (
    <span className="study-mask" role="img" aria-label={mask} title={`${mask}: ${describeOptionsOn(study, mask)}`}>
      {study.options.map(({ id }, index) => (
        <i key={id} data-state={index === changing ? 'changing' : toState(index)}>
          {id}
        </i>
      ))}
    </span>
  );
}

export function StudyValue({ figure }: { figure: StudyFigure }): ReactNode {
  return (
    <span className="study-figure" data-basis={figure.basis} title={`${figure.value}, ${figure.basis}`}>
      {describeValue(figure)}
    </span>
  );
}

export function StudyChange({ study, contrast }: { study: Study; contrast: Contrast }): ReactNode {
  return (
    <span
      className="study-figure toned"
      data-basis={contrast.basis}
      data-tone={contrastTone(study, contrast)}
      title={`${contrast.value}, ${contrast.basis}`}
    >
      {describeChange(contrast)}
    </span>
  );
}

/** Shows nothing for a table without rows. */
export function TableSection({
  table,
  words,
  children,
}: {
  table: ReportTable;
  words?: number;
  children?: ReactNode;
}): ReactNode {
  const { title, note, header, rows, findings = [] } = table;
  if (rows.length === 0) return null;
  return (
    <Section title={title} hint={[note, ...findings].join(' ')}>
      {children}
      <DataTable label={title} {...{ header, rows, words }} cells={(row) => row} />
    </Section>
  );
}
