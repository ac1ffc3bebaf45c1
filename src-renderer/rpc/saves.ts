// Autosave: edits that are not yet in the library. They are kept outside React, so leaving a screen loses nothing.
import { ORPCError } from '@orpc/client';
import { create } from 'zustand';
import { errorMessage } from '../../src-main/lib/errors';

const SAVE_AFTER_MS = 250;

/** Whose change stays, where two cannot be merged. */
export type ConflictChoice = 'mine' | 'theirs';

interface PendingEdit {
  /** What the screen shows until the library has it. */
  value: unknown;
  /** What the library had when this edit began, so that it can be merged with another editor's. */
  base?: unknown;
  send: (keep?: ConflictChoice) => Promise<void>;
}

interface Saves {
  unsaved: ReadonlyMap<string, PendingEdit>;
  failure?: string;
  /** The failure is that another editor changed the same text. */
  conflict?: boolean;
}

export const useSaves = create<Saves>(() => ({ unsaved: new Map() }));

let timer: number | undefined;
let sending: Promise<void> = Promise.resolve();

/** Replaces any earlier edit under the same key. */
export function saveSoon(key: string, edit: PendingEdit): void {
  useSaves.setState(({ unsaved }) => ({ unsaved: new Map(unsaved).set(key, edit) }));
  timer ??= window.setTimeout(retrySaves, SAVE_AFTER_MS);
}

/** An edit that was typed while an earlier one was on its way begins where that one ended. */
export function setEditBase(key: string, base: unknown): void {
  const edit = useSaves.getState().unsaved.get(key);
  if (edit) edit.base = base;
}

export const getEditBase = (key: string): unknown => useSaves.getState().unsaved.get(key)?.base;

async function sendAll(keep?: ConflictChoice): Promise<void> {
  let failure: string | undefined;
  let conflict = false;
  for (const edit of useSaves.getState().unsaved.values()) {
    try {
      await edit.send(keep);
      // A newer edit under the same key stays, and goes next.
      useSaves.setState(({ unsaved }) => ({ unsaved: new Map([...unsaved].filter(([, other]) => other !== edit)) }));
    } catch (error) {
      conflict ||= error instanceof ORPCError && error.code === 'conflict';
      failure ??= `Your latest edits are not saved. ${errorMessage(error)}`;
    }
  }
  useSaves.setState({ failure, conflict });
  if (failure) throw new Error(failure);
}

/** Resolves once the library holds everything typed so far. Call it before any work that reads the draft. */
export function saveNow(): Promise<void> {
  return saveResolvingConflict();
}

export function saveResolvingConflict(keep?: ConflictChoice): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  const send = (): Promise<void> => sendAll(keep);
  return (sending = sending.then(send, send));
}

/** A failure is not thrown: it shows in the window until a save succeeds. */
export function retrySaves(): void {
  saveNow().catch(() => undefined);
}

export function discardSaves(): void {
  useSaves.setState({ unsaved: new Map(), failure: undefined });
}

addEventListener('beforeunload', (event) => {
  if (useSaves.getState().unsaved.size === 0) return;
  retrySaves();
  event.preventDefault();
});
