// A screen declares each command once. The palette lists it and its key runs it.
import { useEffect, useRef } from 'react';

export interface Command {
  title: string;
  /** A `KeyboardEvent.key`, perhaps after `Mod+` for ⌘ or Ctrl. */
  keys?: string;
  /** Offered on every screen, and so listed after the screen's own. */
  everywhere?: boolean;
  disabled?: boolean;
  /** It decides on something and moves on, so a key that is held down runs it only once. */
  once?: boolean;
  run: () => void;
}

const declared = new Set<{ current: Command[] }>();

/** Offers the commands for as long as the component is shown. */
export function useCommands(commands: Command[]): void {
  const latest = useRef(commands);
  useEffect(() => {
    latest.current = commands;
  });
  useEffect(() => {
    declared.add(latest);
    return () => void declared.delete(latest);
  }, []);
}

/** Declares J and K, which move to the next and the previous `noun`. */
export function useStepCommands(noun: string, step: (by: 1 | -1) => void): void {
  useCommands([
    { title: `Next ${noun}`, keys: 'j', run: () => step(1) },
    { title: `Previous ${noun}`, keys: 'k', run: () => step(-1) },
  ]);
}

export function availableCommands(): Command[] {
  return [...declared].flatMap(({ current }) => current).filter(({ disabled }) => !disabled);
}

const TYPING = 'input:not([type=checkbox], [type=radio]), textarea, select, .monaco-editor';
const MODAL = '[role=dialog], [role=menu]';

export function runCommandForKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.altKey || event.isComposing) return;
  const within = (selector: string): boolean => event.target instanceof Element && !!event.target.closest(selector);
  const modified = event.metaKey || event.ctrlKey;
  if (within(MODAL)) return;
  // Escape gives the keys back to the screen, and leaves an editor that captures Tab. A search box clears first.
  if (event.key === 'Escape' && within(TYPING) && !within('[type=search]')) (event.target as HTMLElement).blur();
  if (!modified && within(TYPING)) return;
  // Enter belongs to whichever button or link has the focus.
  if (event.key === 'Enter' && !modified && within('button, a, summary')) return;
  const keys = modified ? `Mod+${event.key}` : event.key;
  const command = availableCommands().find((candidate) => candidate.keys === keys);
  if (!command) return;
  event.preventDefault();
  if (!(event.repeat && command.once)) command.run();
}

const SYMBOLS: Record<string, string> = {
  Mod: navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl',
  ArrowLeft: '←',
  ArrowRight: '→',
  Enter: '↵',
};

export function describeKeys(keys: string): string {
  return keys
    .split('+')
    .map((key) => SYMBOLS[key] ?? (key.length === 1 ? key.toUpperCase() : key))
    .join(' ');
}
