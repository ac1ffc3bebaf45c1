// A copy of what is typed into dialogs. One can go without being answered: with its page, its screen or its subject.
import { type DOMAttributes, type SyntheticEvent, useEffect, useId, useRef, useState } from 'react';
import { create } from 'zustand';
import { countHistoryMoves } from './route';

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

interface DialogState {
  title: string;
  isBusy: boolean;
  /** Its last submit saved nothing. */
  hasFailed: boolean;
  /** What was typed into a code editor, which is no form field. */
  code?: DialogText['fields'][number];
}

/** Gives the handlers for a dialog's form. */
export function useDialogText({ title, isBusy, hasFailed, code }: DialogState): DOMAttributes<HTMLFormElement> {
  const id = useId();
  const typedInto = useRef(new WeakSet<EventTarget>());
  const [typed, setTyped] = useState<DialogText['fields']>([]);
  /** Says whether the user's last act explains why the dialog closes. */
  const isAnswered = useRef<() => boolean>(() => false);
  const { label, text } = code ?? {};
  useEffect(() => {
    const fields = label && text ? [...typed, { label, text }] : typed;
    useDialogTexts.setState(({ open }) => ({ open: { ...open, [id]: { title, fields } } }));
  }, [id, title, typed, label, text]);
  useEffect(() => {
    const moves = countHistoryMoves();
    // Back aborts a save that is under way.
    if (isBusy || hasFailed) isAnswered.current = () => isBusy && countHistoryMoves() === moves;
  }, [isBusy, hasFailed]);
  useEffect(
    () => () =>
      useDialogTexts.setState(({ open: { [id]: own, ...open }, left }) => ({
        open,
        left: own?.fields.length && !isAnswered.current() ? [...left, own] : left,
      })),
    [id],
  );
  function onPress({ target, nativeEvent }: SyntheticEvent): void {
    if (!(target as Element).closest('button')) return;
    const wasAnswered = isAnswered.current;
    // Only a button that closes the dialog at once answers it. "Browse…" does not.
    isAnswered.current = () => nativeEvent.eventPhase !== Event.NONE || wasAnswered();
  }
  return {
    onClickCapture: onPress,
    onDoubleClickCapture: onPress,
    onSubmitCapture({ target, currentTarget }) {
      // A form that only marks a field has sent nothing.
      if (target === currentTarget) isAnswered.current = () => !currentTarget.querySelector('[aria-invalid=true]');
    },
    onChange({ target, currentTarget }) {
      if (!currentTarget.contains(target)) return;
      isAnswered.current = () => false;
      typedInto.current.add(target);
      setTyped(
        [...currentTarget.querySelectorAll<HTMLInputElement>(KEPT_FIELDS)]
          .filter((field) => typedInto.current.has(field) && field.value.trim())
          .map(({ labels, ariaLabel, value }) => ({ label: labels?.[0]?.textContent ?? ariaLabel ?? '', text: value })),
      );
    },
  };
}
