import { CircleAlert, Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { BUILT_IN_DELIVERIES, DELIVERY_NAMES } from '../../../../src-main/features/tasks/shared/task';
import { count } from '../../../../src-main/lib/words';
import { Badge, ErrorNote } from '../../../ui/feedback';
import { scrollIntoView } from '../../../ui/VirtualList';
import { VerdictBadge, VerdictMark } from '../../grading/verdicts';
import type { OpenTask } from '../../tasks/useTask';
import { HiddenTests } from './HiddenTests';
import { ItemForm } from './ItemForm';
import { type ItemPart, toFieldText, toRawFields } from './raw-fields';
import { type CheckTrial, useTrial } from './useTrial';

interface ItemCardProps {
  task: OpenTask;
  item: ItemPart;
  open: boolean;
  onToggle: () => void;
  onRemove: () => void;
  onJump?: (request: number) => void;
  onOpenFile: (path: string, part?: string) => void;
}

function TrialMarks({ trial }: { trial: CheckTrial }): ReactNode {
  return (
    <span className="trials faint">
      {BUILT_IN_DELIVERIES.map((name) => {
        const verdict = trial.state === 'done' && trial.findings[name]?.verdict;
        if (verdict) return <VerdictMark key={name} verdict={verdict} on={DELIVERY_NAMES[name]} />;
        if (trial.state === 'waiting') return <Ellipsis key={name} role="img" aria-label="Being tried" />;
        if (trial.state === 'failed') return <CircleAlert key={name} role="img" aria-label="Could not be tried" />;
        return <span key={name}>·</span>;
      })}
    </span>
  );
}

function TrialEvidence({ trial, onOpenFile }: Pick<ItemCardProps, 'onOpenFile'> & { trial: CheckTrial }): ReactNode {
  if (trial.state === 'failed') return <ErrorNote error={trial.error} retry={trial.retry} />;
  if (trial.state !== 'done')
    return (
      <p className="faint">
        {trial.state === 'invalid' ? 'The check is tried once it is complete.' : 'Trying the check…'}
      </p>
    );
  return BUILT_IN_DELIVERIES.map((name) => {
    const finding = trial.findings[name];
    const file = finding?.file;
    return (
      finding && (
        <div key={name} className="finding" role="group" aria-label={DELIVERY_NAMES[name]}>
          <div className="row">
            <VerdictBadge verdict={finding.verdict} />
            <strong>{DELIVERY_NAMES[name]}</strong>
            <span className="grow" />
            {file !== undefined && (
              <button type="button" className="link mono truncate" onClick={() => onOpenFile(file, name)}>
                {file}
              </button>
            )}
          </div>
          <pre tabIndex={0}>{finding.evidence}</pre>
        </div>
      )
    );
  });
}

export function ItemCard({ task, item, open, onToggle, onRemove, onJump, onOpenFile }: ItemCardProps): ReactNode {
  const { text, source, dimension, check, when } = item.fields;
  const trial = useTrial(task.id, item.fields, open);
  const about = [source, dimension, toRawFields(check).kind, when === undefined ? '' : 'conditional'];

  return (
    <li ref={open ? scrollIntoView : undefined} className="item card">
      <button type="button" className="item-summary row" aria-expanded={open} onClick={onToggle}>
        <span className="grow">
          <span className="item-text">{toFieldText(text) || 'New item'}</span>
          <span className="row faint">
            {about.map(toFieldText).filter(Boolean).join(' · ')}
            {item.problems.length > 0 && <Badge tone="bad">{count(item.problems.length, 'problem')}</Badge>}
          </span>
        </span>
        <TrialMarks trial={trial} />
      </button>
      {open && (
        <div className="item-form stack">
          <ItemForm request={task.provenance.cut?.request} {...{ item, onRemove, onJump }}>
            {toRawFields(check).kind === 'tests' && task.pinned === undefined && <HiddenTests task={task} />}
            <section className="item-trials stack" aria-label="What the check gives">
              <TrialEvidence trial={trial} onOpenFile={onOpenFile} />
            </section>
          </ItemForm>
        </div>
      )}
    </li>
  );
}
