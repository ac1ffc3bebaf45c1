// The list of the nodes or cases behind one of an audit's figures.
import { useMutation } from '@tanstack/react-query';
import { Undo2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type AuditListEntry, describeEntryLink, findAuditList } from '../../../src-main/features/audits/shared/lists';
import { api } from '../../rpc/client';
import { useStepCommands } from '../../state/commands';
import { IconButton } from '../../ui/Button';
import { ErrorNote } from '../../ui/feedback';
import { useReveal, VirtualList } from '../../ui/VirtualList';
import { type AuditViewProps, selectNode, selectStep, useOpenList } from './selection';

type ListEntry = AuditListEntry & { key: string; isHeading?: true };

const getKey = ({ key }: ListEntry): string => key;
const hasTarget = ({ node, step }: AuditListEntry): boolean => node !== undefined || step !== undefined;

function Mark({ mark }: Pick<AuditListEntry, 'mark'>): ReactNode {
  if (typeof mark !== 'boolean') return mark && <strong>{mark}</strong>;
  return <span className="audit-taken" role="img" aria-label={mark ? 'yes' : 'no'} data-taken={mark || undefined} />;
}

export function AuditListPane({ id, report, selection }: AuditViewProps & { id: string }): ReactNode {
  const name = useOpenList();
  const { title, figure, about, rows } = useMemo(() => {
    const { parts, ...list } = findAuditList(report, name);
    // A plain list's own title says all that the heading of its one part would.
    const isPlain = parts.length === 1 && parts[0]?.note === undefined && list.figure === undefined;
    const entries = parts.flatMap(({ title: text, figure: mark, note, entries: own }) =>
      isPlain ? own : [{ isHeading: true as const, text, mark, note }, ...own],
    );
    return { ...list, rows: entries.map((entry, place): ListEntry => ({ ...entry, key: `${name} ${place}` })) };
  }, [report, name]);
  const undo = useMutation({ mutationFn: (correction: number) => api.audits.undoCorrection({ id, correction }) });

  // One node can stand in a list twice, so the row that was chosen is remembered too.
  const [chosen, setChosen] = useState<string>();
  const shows = (row: ListEntry): boolean =>
    hasTarget(row) && row.node === selection.node?.id && (row.node !== undefined || row.step === selection.step);
  const exact = rows.findIndex((row) => row.key === chosen && shows(row));
  const index = exact >= 0 ? exact : rows.findIndex(shows);
  const reveal = useReveal(index);
  const open = (row?: ListEntry): void => {
    setChosen(row?.key ?? chosen);
    if (row?.node !== undefined) selectNode(row.node);
    else if (row?.step !== undefined) selectStep(row.step);
  };
  const next = (): ListEntry | undefined => rows.find((row, at) => at > index && hasTarget(row));
  const previous = (): ListEntry | undefined => rows.findLast((row, at) => at < index && hasTarget(row));
  useStepCommands('entry', (by) => open(by > 0 ? next() : previous()));

  function show(row: ListEntry, place: number): ReactNode {
    const { isHeading, text, note, mark, correction } = row;
    if (isHeading) {
      return (
        <div className="audit-heading row">
          <div className="grow">
            <h3>{text}</h3>
            <p className="faint">{note}</p>
          </div>
          <Mark mark={mark} />
        </div>
      );
    }
    return (
      <div className="audit-entry row" data-active={place === index || undefined}>
        <button type="button" className="row grow" disabled={!hasTarget(row)} onClick={() => open(row)}>
          <Mark mark={mark} />
          <span className="grow">
            <span className="truncate">{text}</span>
            <span className="faint truncate">{[describeEntryLink(row), note].filter(Boolean).join(' · ')}</span>
          </span>
        </button>
        {correction && (
          <IconButton label="Undo this correction" icon={Undo2} onClick={() => undo.mutate(correction.id)} />
        )}
      </div>
    );
  }

  return (
    <>
      <header className="audit-list-head">
        <h2 className="row">
          <span className="grow truncate">{title}</span>
          {figure}
        </h2>
        {about && <p className="faint">{about}</p>}
      </header>
      <ErrorNote error={undo.error} />
      {rows.length === 0 && <p className="padded faint">There are none.</p>}
      <VirtualList key={name} rowHeight={42} {...{ rows, getKey, reveal }}>
        {show}
      </VirtualList>
    </>
  );
}
