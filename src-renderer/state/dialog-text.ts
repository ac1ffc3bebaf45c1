// A copy of what is typed into dialogs. One can go without being answered: with its page, its screen or its subject.
import { type DOMAttributes, useEffect, useId, useRef } from 'react';
import { create } from 'zustand';

export interface DialogText {
  title: string;
  fields: { label: string; text: string }[];
}

/** `left` is from dialogs that have gone, and stays until the user discards it. */
export const useDialogTexts = create<{ open: Record<string, DialogText>; left: DialogText[] }>(() => ({
  open: {},
  left: [],
}));

/** Never a password, since the copy is written to the browser's storage. */
const KEPT_FIELDS = '.control:is(textarea, input:not([type=password]))';

/** Gives the handlers for a dialog's form. `hasFailed` says that its last submit saved nothing. */
export function useDialogText(title: string, hasFailed: boolean): DOMAttributes<HTMLFormElement> {
  const id = useId();
  const typedInto = useRef(new WeakSet<EventTarget>());
  /** A press of one of its buttons explains why it closes. */
  const isAnswered = useRef(false);
  useEffect(() => {
    if (hasFailed) isAnswered.current = false;
  }, [hasFailed]);
  useEffect(
    () => () =>
      useDialogTexts.setState(({ open: { [id]: own, ...open }, left }) => ({
        open,
        left: own?.fields.length && !isAnswered.current ? [...left, own] : left,
      })),
    [id],
  );
  return {
    onClickCapture({ target }) {
      if ((target as Element).closest('button, a')) isAnswered.current = true;
    },
    onChange({ target, currentTarget }) {
      if (!currentTarget.contains(target)) return;
      isAnswered.current = false;
      typedInto.current.add(target);
      const fields = [...currentTarget.querySelectorAll<HTMLInputElement>(KEPT_FIELDS)]
        .filter((field) => typedInto.current.has(field) && field.value.trim())
        .map(({ labels, ariaLabel, value }) => ({ label: labels?.[0]?.textContent ?? ariaLabel ?? '', text: value }));
      useDialogTexts.setState(({ open }) => ({ open: { ...open, [id]: { title, fields } } }));
    },
  };
}
