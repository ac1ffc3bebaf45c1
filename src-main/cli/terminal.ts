// Everything that is printed passes through here, because logs, tasks and deliveries may hold terminal escapes.
import { isKnownTime } from '../lib/time';
import type { Progress } from '../lib/progress';

/** Control characters other than newline and tab, and Unicode's bidirectional overrides. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
const PROGRESS_AFTER_MS = 200;
const PROGRESS_EVERY_MS = 80;

/** Takes the progress line away, so that nothing is printed after it on the same line. */
let clearProgress: (() => void) | undefined;

const escapeChar = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, escapeChar);
}

/** Prints one line. The escapes are valid JSON, so the parsed value is unchanged. */
export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value).replace(UNSAFE, escapeChar)}\n`);
}

export function print(text: string): void {
  clearProgress?.();
  if (text !== '') process.stdout.write(printable(text.endsWith('\n') ? text : `${text}\n`));
}

export function printStderr(text: string): void {
  clearProgress?.();
  process.stderr.write(`${printable(text)}\n`);
}

/** Lays rows out as lines, with every column but the last padded to line up. */
export function table(rows: (string | number)[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell)).replace(/[\n\t]/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  return cells.map((row) =>
    row
      .map((cell, at) => (at < row.length - 1 ? cell.padEnd(widths[at] ?? 0) : cell))
      .join('  ')
      .trimEnd(),
  );
}

/** A table of labels and values, without the values that are empty. */
export function factTable(facts: Record<string, string | number | false | undefined>): string[] {
  return table(Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : [])));
}

export function indent(text: string, by = '    '): string {
  return text.trimEnd().replace(/^(?=.)/gm, by);
}

/** To the minute. */
export function localTime(time: number): string {
  const date = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return isKnownTime(date.getTime()) ? date.toISOString().slice(0, 16).replace('T', ' ') : '';
}

/** A throttled status line that overwrites itself. It shows only if standard error is a terminal. */
export function createProgressLine(): { report: Progress['report']; clear(): void } {
  let due = Date.now() + PROGRESS_AFTER_MS;
  let shown = false;
  let waiting: NodeJS.Timeout | undefined;
  const clear = (): void => {
    clearTimeout(waiting);
    if (shown) process.stderr.write('\r\u001b[K');
    shown = false;
  };
  const report: Progress['report'] = (detail, fraction) => {
    if (!process.stderr.isTTY) return;
    clearTimeout(waiting);
    // A report that comes early may be the last before a long step, so it is delayed, not dropped.
    if (Date.now() < due) return void (waiting = setTimeout(report, due - Date.now(), detail, fraction).unref());
    const [line = ''] = table([[detail, fraction === undefined ? '' : `${Math.floor(fraction * 100)}%`]]);
    clear();
    process.stderr.write(line.slice(0, (process.stderr.columns || 80) - 1));
    due = Date.now() + PROGRESS_EVERY_MS;
    shown = true;
  };
  clearProgress = clear;
  return { report, clear };
}
