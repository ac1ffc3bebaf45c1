// Autosave: edits that are not yet in the library. They are kept outside React, so leaving a screen loses nothing.
import { ORPCError } from '@orpc/client';
import { create } from 'zustand';
import { errorMessage } from '../../src-main/lib/errors';
import { type ConflictReport, type Merge, type MergeSide, runMerge } from '../../src-main/lib/merge';

const SAVE_AFTER_MS = 250;

/** Whose change stays, where two cannot be merged. */
export type ConflictChoice = MergeSide;

/** It is plain data, so that it can outlive the page. */
export interface PendingEdit<Target = unknown, Value = unknown> {
  kind: string;
  target: Target;
  /** What the library had when this edit began, so that it can be merged with another editor's. */
  base: Value;
  /** What the screen shows until the library has it. */
  value: Value;
}

interface Saver<Target = unknown, Value = unknown> {
  /** The merge that the engine does when it is sent such an edit. */
  merge: (target: Target) => Merge<Value>;
  send: (edit: PendingEdit<Target, Value>) => Promise<void>;
}

interface Saves {
  unsaved: ReadonlyMap<string, PendingEdit>;
  failure?: string;
  /** Set if the failure is that another editor changed the same text as the edit under `key`. */
  conflict?: ConflictReport & { key: string };
}

export const useSaves = create<Saves>(() => ({ unsaved: new Map() }));

const savers = new Map<string, Saver>();
let timer: number | undefined;
let sending: Promise<void> = Promise.resolve();

const getKey = ({ kind, target }: Pick<PendingEdit, 'kind' | 'target'>): string => JSON.stringify([kind, target]);
const findEdit = (key: string): PendingEdit | undefined => useSaves.getState().unsaved.get(key);

function setEdit(key: string, edit: PendingEdit | undefined): void {
  const unsaved = new Map(useSaves.getState().unsaved);
  if (edit) unsaved.set(key, edit);
  else unsaved.delete(key);
  useSaves.setState({ unsaved });
}

export const isConflict = (error: unknown): error is ORPCError<'conflict', unknown> =>
  error instanceof ORPCError && error.code === 'conflict';

export const readConflict = <Value>(error: unknown): ConflictReport<Value> | undefined =>
  isConflict(error) ? (error.data as ConflictReport<Value>) : undefined;

export interface Autosave<Target, Value> {
  /** `shown` is what the screen showed when the person made the change. */
  edit: (target: Target, shown: Value, change: (value: Value) => Value) => void;
  /** A selector for `useSaves`: what was typed and is not saved yet. */
  selectUnsaved: (target: Target) => (saves: Saves) => Value | undefined;
}

export function defineAutosave<Target, Value>(kind: string, saver: Saver<Target, Value>): Autosave<Target, Value> {
  savers.set(kind, saver as Saver);
  return {
    edit(target, shown, change) {
      const key = getKey({ kind, target });
      const { base, value } = findEdit(key) ?? { base: shown, value: shown };
      setEdit(key, { kind, target, base, value: change(value as Value) });
      timer ??= window.setTimeout(retrySaves, SAVE_AFTER_MS);
    },
    selectUnsaved: (target) => (saves) => saves.unsaved.get(getKey({ kind, target }))?.value as Value | undefined,
  };
}

/** Takes over an edit that an earlier page could not save. False while this page has one of its own for that text. */
export function adoptEdit(edit: PendingEdit): boolean {
  const isFree = savers.has(edit.kind) && !findEdit(getKey(edit));
  if (isFree) setEdit(getKey(edit), edit);
  return isFree;
}

async function sendAll(): Promise<void> {
  let failure: string | undefined;
  let conflict: Saves['conflict'];
  for (const key of useSaves.getState().unsaved.keys()) {
    const edit = findEdit(key);
    if (!edit) continue;
    try {
      await savers.get(edit.kind)?.send(edit);
      // An edit that was typed while this one was on its way begins where this one ended, and goes next.
      const newer = findEdit(key);
      setEdit(key, newer && newer !== edit ? { ...newer, base: edit.value } : undefined);
    } catch (error) {
      const report = !conflict && readConflict(error);
      if (report) conflict = { ...report, key };
      if (report || !failure) failure = `Your latest edits are not saved. ${errorMessage(error)}`;
    }
  }
  useSaves.setState({ failure, conflict });
  if (failure) throw new Error(failure);
}

function enqueue(send: () => Promise<void>): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  return (sending = sending.then(send, send));
}

/** Resolves once the library holds everything typed so far. Call it before any work that reads the draft. */
export const saveNow = (): Promise<void> => enqueue(sendAll);

/** Settles only the conflicts that are on screen. Whatever has been saved since is merged, or asked about again. */
export function saveResolvingConflict(keep: ConflictChoice): Promise<void> {
  const { conflict } = useSaves.getState();
  const shown = conflict && findEdit(conflict.key);
  return enqueue(() => {
    const edit = conflict && findEdit(conflict.key);
    const merge = edit && savers.get(edit.kind)?.merge(edit.target);
    // With another base, the edit was saved or settled while this waited.
    if (merge && edit.base === shown?.base) {
      const { theirs } = conflict;
      const value = runMerge(merge, { base: edit.base, mine: edit.value, theirs }, keep);
      setEdit(conflict.key, { ...edit, base: theirs, value });
    }
    return sendAll();
  });
}

/** A failure is not thrown: it shows in the window until a save succeeds. */
export function retrySaves(): void {
  saveNow().catch(() => undefined);
}

export function discardSaves(): void {
  useSaves.setState({ unsaved: new Map(), failure: undefined, conflict: undefined });
}

addEventListener('beforeunload', (event) => {
  if (useSaves.getState().unsaved.size === 0) return;
  retrySaves();
  event.preventDefault();
});
