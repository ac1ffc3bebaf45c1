// Applies a logged edit to a text, and undoes one.
import type { Edit, Hunk } from '../model/events';
import { withLineFeeds } from '../platform/text';
import { isRedacted } from '../sessions/exactness';
import { linesOf, plainText, styledLike, usesCrlf } from './body';
import { findRedacted, readsAs } from './redaction';

export interface Edited {
  text: string;
  /** Forward: these are the very bytes that the edit makes. Backward: no other bytes could have led here. */
  exact: boolean;
}

/** From strict to lax. Agents match lines whatever their ending or indentation, and some log tabs as spaces. */
const LIKENESSES: ((line: string) => string)[] = [
  (line) => line.replace(/^\ufeff/, '').trimEnd(),
  (line) => line.replace(/\s+/g, ' ').trim(),
];

const sideOf = ({ lines }: Hunk, other: string): string[] =>
  lines.flatMap((line) => (line.startsWith(other) ? [] : line.slice(1)));

function inverse({ at, lines, ...rest }: Hunk): Hunk {
  const flipped = lines.map((line) => (line[0] === ' ' ? line : (line[0] === '+' ? '-' : '+') + line.slice(1)));
  return { ...rest, at: at && { before: at.after, after: at.before }, lines: flipped };
}

function applyExactly(lines: string[], hunks: Hunk[]): string | undefined {
  let result = '';
  let done = 0;
  for (const hunk of hunks) {
    const old = sideOf(hunk, '+');
    const start = hunk.at?.before ?? -1;
    if (start < done || start > lines.length || old.some((line, at) => lines[start + at] !== line)) return undefined;
    result += lines.slice(done, start).join('') + sideOf(hunk, '-').join('');
    done = start + old.length;
  }
  return result + lines.slice(done).join('');
}

function locate(lines: string[], hunk: Hunk, from: number): number | undefined {
  const old = sideOf(hunk, '+');
  const last = lines.length - old.length;
  if (old.length === 0) return Math.max(from, Math.min(hunk.at?.before ?? last, last));
  const below = hunk.below?.trim();
  if (below)
    from = Math.max(
      from,
      lines.findIndex((line, at) => at >= from && line.trim() === below),
    );
  for (const likeness of LIKENESSES) {
    const wanted = old.map(likeness);
    const fits = (start: number): boolean =>
      wanted.every((line, at) => readsAs(line, likeness(lines[start + at] ?? '')));
    const expected = hunk.at?.before ?? (hunk.atEnd ? last : from);
    if (expected >= from && expected <= last && fits(expected)) return expected;
    for (let start = from; start <= last; start++) if (fits(start)) return start;
  }
  return undefined;
}

function applyLoosely(text: string, hunks: Hunk[]): string | undefined {
  const lines = linesOf(text.replace(/^\ufeff/, ''));
  const ending = usesCrlf(text) ? '\r\n' : '\n';
  const result: string[] = [];
  let done = 0;
  for (const hunk of hunks) {
    const start = locate(lines, hunk, done);
    if (start === undefined) return undefined;
    while (done < start) result.push(lines[done++] ?? '');
    for (const line of hunk.lines) {
      if (line.startsWith('+'))
        result.push(
          line
            .slice(1)
            .replace(/^\ufeff/, '')
            .replace(/\r?\n$/, ending),
        );
      else if (line.startsWith('-')) done++;
      else result.push(lines[done++] ?? '');
    }
  }
  const ended = (line: string, at: number, all: string[]): string =>
    at < all.length - 1 && !line.endsWith('\n') ? line + ending : line;
  return (text.startsWith('\ufeff') ? '\ufeff' : '') + result.concat(lines.slice(done)).map(ended).join('');
}

function applyHunks(text: string, hunks: Hunk[], ofRealBytes: boolean): Edited | undefined {
  const isExact = ofRealBytes && !hunks.some(({ lines }) => lines.some(isRedacted));
  const exact = isExact ? applyExactly(linesOf(text), hunks) : undefined;
  const edited = exact ?? applyLoosely(text, hunks);
  return edited === undefined ? undefined : { text: edited, exact: exact !== undefined };
}

/** Whether the lines that the hunks leave behind stand where they say. True if there are no hunks. */
function landed(text: string, hunks: Hunk[]): boolean {
  const lines = linesOf(text);
  return hunks.every((hunk) => !hunk.at || locate(lines, inverse(hunk), hunk.at.after) === hunk.at.after);
}

export function applyEdit(text: string, edit: Edit): Edited | undefined {
  if (edit.form === 'loose-diff' && edit.toLineFeeds) return applyHunks(withLineFeeds(text), edit.hunks, false);
  if (edit.form !== 'replace') return applyHunks(text, edit.hunks, edit.form === 'exact-diff');
  const byHunks = (): Edited | undefined => (edit.hunks.length > 0 ? applyHunks(text, edit.hunks, false) : undefined);
  let plain = plainText(text);
  const mixedEndings = styledLike(plain, text) !== text;
  let redacted = false;
  for (const replacement of edit.replacements) {
    const logged = plainText(replacement.old);
    const old = isRedacted(logged) && !plain.includes(logged) ? (findRedacted(logged, plain) ?? logged) : logged;
    const added = plainText(replacement.new);
    redacted ||= isRedacted(logged);
    if (old === '' ? plain !== '' : !plain.includes(old)) return byHunks();
    plain = replacement.all && old !== '' ? plain.split(old).join(added) : plain.replace(old, () => added);
  }
  // Some agents take the line ending too when they remove text. Only their diff shows it.
  const removes = edit.replacements.some((replacement) => replacement.new === '');
  const shown = removes && !landed(plain, edit.hunks) ? byHunks() : undefined;
  return shown ?? { text: styledLike(plain, text), exact: !mixedEndings && !removes && !redacted };
}

export function undoEdit(text: string, edit: Edit): Edited | undefined {
  if (edit.form !== 'replace') return applyHunks(text, edit.hunks.map(inverse), edit.form === 'exact-diff');
  let plain = plainText(text);
  for (const replacement of edit.replacements.toReversed()) {
    const around = replacement.new === '' ? [] : plain.split(plainText(replacement.new));
    const unclear = around.length !== 2 && (edit.hunks.length > 0 || !replacement.all || around.length < 2);
    if (unclear) return edit.hunks.length > 0 ? applyHunks(text, edit.hunks.map(inverse), false) : undefined;
    plain = around.join(plainText(replacement.old));
  }
  return { text: styledLike(plain, text), exact: false };
}
