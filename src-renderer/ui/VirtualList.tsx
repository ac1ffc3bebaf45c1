import { useVirtualizer } from '@tanstack/react-virtual';
import { type HTMLAttributes, type ReactNode, useCallback, useEffect, useMemo, useRef } from 'react';

/** A row to bring into view. A new object scrolls again, even to the same row. */
interface Reveal {
  index: number;
  align: 'start' | 'center' | 'auto';
}

/** Keeps a row in view. Memoised, or the list would scroll back to it at every render. */
export const useReveal = (index: number): Reveal => useMemo(() => ({ index, align: 'auto' }), [index]);

/** A `ref` that scrolls its element into view when it is attached. */
export const scrollIntoView = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: 'nearest' });

interface VirtualListProps<Row> extends Omit<HTMLAttributes<HTMLDivElement>, 'children'> {
  rows: readonly Row[];
  /** Must keep its identity between renders, or every row is measured again. */
  getKey: (row: Row) => string;
  /** A first guess. Each row is measured once it is shown. */
  rowHeight: number;
  reveal?: Reveal;
  /** Room left above a row that is revealed at the start. */
  headroom?: number;
  children: (row: Row, index: number) => ReactNode;
}

export function VirtualList<Row>(props: VirtualListProps<Row>): ReactNode {
  const { rows, getKey, rowHeight, reveal, headroom, children, className = '', ...rest } = props;
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- Nothing that it returns leaves this component.
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => getKey(rows[index] as Row), [rows, getKey]),
    estimateSize: () => rowHeight,
    scrollPaddingStart: headroom,
    overscan: 6,
    useFlushSync: false,
  });
  useEffect(() => {
    if (reveal && reveal.index >= 0) virtualizer.scrollToIndex(reveal.index, { align: reveal.align });
  }, [reveal, virtualizer]);

  return (
    <div ref={scroller} className={`scroll ${className}`} {...rest}>
      <div style={{ height: virtualizer.getTotalSize(), position: 'relative' }}>
        {virtualizer.getVirtualItems().map(({ key, index, start }) => (
          <div
            key={key}
            ref={virtualizer.measureElement}
            data-index={index}
            style={{ position: 'absolute', top: start, width: '100%' }}
          >
            {children(rows[index] as Row, index)}
          </div>
        ))}
      </div>
    </div>
  );
}
