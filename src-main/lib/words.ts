// Formats counts, sizes, lists and long texts for messages.

/** `count(2, 'file')` is "2 files". */
export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n.toLocaleString('en')} ${n === 1 ? noun : plural}`;
}

/** Drops half a surrogate pair that slicing left at either end. */
function trimSurrogates(text: string): string {
  return text.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
}

/** The text on one line, shortened to `length` characters. */
export function oneLine(text: string, length = 80): string {
  if (text.length <= length) return text.trim().replace(/\s+/g, ' ').toWellFormed();
  let line = '';
  for (const [word] of text.matchAll(/\S+/g)) {
    line += line === '' ? word : ` ${word}`;
    if (line.length > length) return `${trimSurrogates(line.slice(0, length - 1))}…`.toWellFormed();
  }
  return line.toWellFormed();
}

/** Keeps the start and end of a long text, and says how much is left out between them. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  const start = trimSurrogates(text.slice(0, half));
  const end = trimSurrogates(text.slice(text.length - half));
  return `${start}\n[… ${count(text.length - start.length - end.length, 'character')} left out …]\n${end}`;
}

export function listSome(names: readonly string[], max = 8): string {
  const rest = names.length - max;
  return names.slice(0, max).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export function formatBytes(bytes: number): string {
  if (bytes === 1) return '1 byte';
  const units = ['bytes', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(bytes || 1) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** One warning that lists `names` after `text`, or none if there are no names. */
export const warningAbout = (text: string, names: string[]): string[] =>
  names.length > 0 ? [`${text}: ${listSome(names)}.`] : [];
