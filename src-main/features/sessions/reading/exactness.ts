// Text in a log is not always the bytes that were on disk. This keeps such text from passing as exact.
import type { SessionEvent } from '../shared/events';

/** What publishers of logs put in place of anything that looks like a secret. */
export const REDACTED = 'REDACTED';

export const isRedacted = (text: string): boolean => text.includes(REDACTED);

const isUtf8Text = (text: string): boolean => text.isWellFormed() && !text.includes('\ufffd');

/** False for text that was decoded from something other than UTF-8, or that a publisher blanked in part. */
export function isExactText(text: string): boolean {
  return isUtf8Text(text) && !isRedacted(text);
}

/** The event, plus a barrier if its text lost bytes in decoding. Redacted text is left for replay to repair. */
export function guardInexactText(event: SessionEvent): SessionEvent[] {
  if (event.kind !== 'write' && event.kind !== 'edit') return [event];
  const { path, end } = event;
  const what = 'a change whose text the log does not hold exactly';
  const barrier: SessionEvent = { kind: 'barrier', start: end, end, what, paths: [path], gap: false };
  if (event.kind === 'write') return isUtf8Text(event.text) ? [event] : [event, barrier];
  const { edit } = event;
  const texts =
    edit.form === 'replace' ? edit.replacements.map((change) => change.new) : edit.hunks.flatMap(({ lines }) => lines);
  if (texts.every(isUtf8Text)) return [event];
  return [edit.form === 'exact-diff' ? { ...event, edit: { ...edit, form: 'loose-diff' } } : event, barrier];
}
