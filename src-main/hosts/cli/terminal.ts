// Everything that is printed passes through here, because logs, tasks and deliveries may hold terminal escapes.
import type { Progress } from '../../model/job';
import type { FileView } from '../../model/workspace';
import { byteSize } from '../../model/words';

/** Control characters but for newline and tab, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
const PROGRESS_AFTER_MS = 200;
const PROGRESS_EVERY_MS = 80;

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, escaped);
}

/** On one line. The escapes are JSON's own, so the value is unchanged. */
export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value).replace(UNSAFE, escaped)}\n`);
}

export function print(text: string): void {
  if (text !== '') process.stdout.write(printable(text.endsWith('\n') ? text : `${text}\n`));
}

export function printAside(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Columns are padded to line up, but for the last. */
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

export function indent(text: string, by = '    '): string {
  return text.trimEnd().replace(/^(?=.)/gm, by);
}

/** Local time, to the minute. */
export function when(time: number): string {
  const date = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return Number.isNaN(date.getTime()) ? '' : date.toISOString().slice(0, 16).replace('T', ' ');
}

export function describeView(view: FileView): string {
  switch (view.form) {
    case 'text':
      return view.text;
    case 'absent':
      return '(no such file)';
    case 'unknown':
      return '(its content is unknown)';
    case 'link':
      return `(a link to ${view.target})`;
    case 'huge':
      return `(a file of ${byteSize(view.size)}${view.canOpen ? '; --whole prints it' : ''})`;
    case 'image':
    case 'binary':
      return `(${view.form === 'image' ? 'an image' : 'a binary file'} of ${byteSize(view.size)})`;
  }
}

/** One line that is written over. Where standard error is no terminal, nothing is shown. */
export function progressLine(): { report: Progress['report']; clear(): void } {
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
    // A report that comes early may be the last before a long step, so it is put off and not dropped.
    if (Date.now() < due) return void (waiting = setTimeout(report, due - Date.now(), detail, fraction).unref());
    const [line = ''] = table([[detail, fraction === undefined ? '' : `${Math.floor(fraction * 100)}%`]]);
    clear();
    process.stderr.write(line.slice(0, (process.stderr.columns || 80) - 1));
    due = Date.now() + PROGRESS_EVERY_MS;
    shown = true;
  };
  return { report, clear };
}
