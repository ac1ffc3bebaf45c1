import { diffWordsWithSpace } from 'diff';
import { type ComponentProps, type ReactNode, type SyntheticEvent, useLayoutEffect, useRef } from 'react';

const DIFF_TIMEOUT_MS = 100;

/** Where an offset of one text lies in a later version of it. */
function moveOffset(offset: number, before: string, after: string): number {
  let old = 0;
  let moved = offset;
  for (const { value, added, removed } of diffWordsWithSpace(before, after, { timeout: DIFF_TIMEOUT_MS }) ?? []) {
    if (old >= offset) break;
    if (added) moved += value.length;
    else if (removed) moved -= Math.min(value.length, offset - old);
    if (!added) old += value.length;
  }
  return moved;
}

/** A textarea whose caret stays with its text when another editor changes the rest. A plain one's jumps to the end. */
export function TextArea({ value, onChange, ...rest }: ComponentProps<'textarea'> & { value: string }): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const last = useRef({ text: value, start: 0, end: 0 });
  function remember({ currentTarget: area }: SyntheticEvent<HTMLTextAreaElement>): void {
    last.current = { text: area.value, start: area.selectionStart, end: area.selectionEnd };
  }
  useLayoutEffect(() => {
    const area = box.current;
    const { text, start, end } = last.current;
    if (!area || area !== document.activeElement || text === area.value) return;
    area.setSelectionRange(moveOffset(start, text, area.value), moveOffset(end, text, area.value));
    last.current = { text: area.value, start: area.selectionStart, end: area.selectionEnd };
  }, [value]);
  return (
    <textarea
      {...rest}
      ref={box}
      value={value}
      onSelect={remember}
      onChange={(event) => {
        remember(event);
        onChange?.(event);
      }}
    />
  );
}
