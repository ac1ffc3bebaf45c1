import { type ReactNode, useRef } from 'react';
import { useCommands } from '../state/commands';
import { useEntered } from '../state/entered';
import { navigate } from '../state/route';
import { useReveal, VirtualList } from './VirtualList';

export interface RowChoice {
  label: string;
  checked: boolean;
  toggle: () => void;
}

export interface ListRow {
  key: string;
  content: () => ReactNode;
  /** A link or an action. A row with neither is a heading. */
  open?: string | (() => void);
  /** A checkbox at its start. */
  choice?: RowChoice;
}

const getKey = (row: ListRow): string => row.key;

/** The list of a whole screen: J and K move, and Enter opens. It comes back at the row where it was left. */
export function RowList({ label, rows }: { label: string; rows: ListRow[] }): ReactNode {
  const [activeKey, setActiveKey] = useEntered<string | undefined>(`active row of ${label}`, undefined);
  const index = rows.findIndex(({ key }) => key === activeKey);
  const reveal = useReveal(index);
  // The focus follows the active row, or Enter would go elsewhere. Only once, since scrolling remounts a row.
  const pendingFocus = useRef<string>(undefined);
  const move = (to: ListRow | undefined): void => setActiveKey((pendingFocus.current = to?.key ?? activeKey));
  const focusIfPending = (key: string) => (row: HTMLElement | null) => {
    if (!row || pendingFocus.current !== key) return;
    pendingFocus.current = undefined;
    row.focus({ preventScroll: true });
  };
  const opening = rows[index]?.open;
  const choice = rows[index]?.choice;
  useCommands([
    { title: 'Choose the row', keys: 'x', disabled: !choice, run: () => choice?.toggle() },
    { title: 'Next row', keys: 'j', run: () => move(rows.find((row, at) => at > index && row.open)) },
    { title: 'Previous row', keys: 'k', run: () => move(rows.findLast((row, at) => at < index && row.open)) },
    {
      title: 'Open the row',
      keys: 'Enter',
      disabled: !opening,
      run: () => (typeof opening === 'string' ? navigate(opening) : opening?.()),
    },
  ]);

  function renderRow({ key, content, open }: ListRow): ReactNode {
    if (!open) return <div className="list-heading row">{content()}</div>;
    const shared = {
      className: 'list-row row',
      'data-active': key === activeKey || undefined,
      ref: focusIfPending(key),
      onFocus: () => setActiveKey(key),
      children: content(),
    };
    return typeof open === 'string' ? (
      <a {...shared} href={open} />
    ) : (
      <button {...shared} type="button" onClick={open} />
    );
  }

  return (
    <VirtualList role="region" aria-label={label} rowHeight={38} {...{ rows, getKey, reveal }}>
      {(row) => (
        <>
          {row.choice && (
            <label className="list-choice">
              <input
                type="checkbox"
                aria-label={row.choice.label}
                checked={row.choice.checked}
                onChange={row.choice.toggle}
              />
            </label>
          )}
          {renderRow(row)}
        </>
      )}
    </VirtualList>
  );
}

/** A column of fixed width, so that rows line up. */
export function ListCell({ width, end, children }: { width: number; end?: boolean; children?: ReactNode }): ReactNode {
  return (
    <span className="list-cell faint truncate" style={{ width, textAlign: end ? 'right' : undefined }}>
      {children}
    </span>
  );
}
