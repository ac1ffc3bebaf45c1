// Applies a logged edit to a text, and undoes one.
import { normalizeText, skipLines, toLines, withLineFeeds } from '../../../lib/node/text';
import { isRedacted } from '../../sessions/reading/exactness';
import type { FileEdit, Hunk } from '../../sessions/shared/events';
import { usesCrlf, withStyleFrom } from './file-body';
import { findRedacted, matchesRedacted } from './redaction';

export interface EditedText {
  text: string;
  /** Applied: these are the exact bytes that the edit produces. Undone: no other bytes could have led here. */
  exact: boolean;
}

/** From strict to lax. Agents match lines whatever their ending or indentation, and some log tabs as spaces. */
const LINE_NORMALIZERS: ((line: string) => string)[] = [
  (line) => line.replace(/^\ufeff/, '').trimEnd(),
  (line) => line.replace(/\s+/g, ' ').trim(),
];

const linesWithout = ({ lines }: Hunk, prefix: string): string[] =>
  lines.filter((line) => !line.startsWith(prefix)).map((line) => line.slice(1));

function invertHunk({ at, lines, ...rest }: Hunk): Hunk {
  const flipped = lines.map((line) => (line[0] === ' ' ? line : (line[0] === '+' ? '-' : '+') + line.slice(1)));
  return { ...rest, at: at && { before: at.after, after: at.before }, lines: flipped };
}

/** It works by offsets, since splitting a whole file into lines for each of its edits is most of a long replay. */
function applyExactly(text: string, hunks: Hunk[]): string | undefined {
  let result = '';
  let done = 0;
  let offset = 0;
  for (const hunk of hunks) {
    const old = linesWithout(hunk, '+');
    const start = hunk.at?.before ?? -1;
    const from = start < done ? undefined : skipLines(text, start - done, offset);
    if (from === undefined) return undefined;
    result += text.slice(offset, from) + linesWithout(hunk, '-').join('');
    offset = from;
    for (const line of old) {
      const end = skipLines(text, 1, offset);
      if (end === undefined || text.slice(offset, end) !== line) return undefined;
      offset = end;
    }
    done = start + old.length;
  }
  return result + text.slice(offset);
}

function locateHunk(lines: string[], hunk: Hunk, from: number): number | undefined {
  const old = linesWithout(hunk, '+');
  const last = lines.length - old.length;
  if (old.length === 0) return Math.max(from, Math.min(hunk.at?.before ?? last, last));
  const below = hunk.below?.trim();
  const belowAt = below ? lines.findIndex((line, at) => at >= from && line.trim() === below) : -1;
  if (belowAt > from) from = belowAt;
  for (const normalize of LINE_NORMALIZERS) {
    const wanted = old.map(normalize);
    const fits = (start: number): boolean =>
      wanted.every((line, at) => matchesRedacted(line, normalize(lines[start + at] ?? '')));
    const expected = hunk.at?.before ?? (hunk.atEnd ? last : from);
    if (expected >= from && expected <= last && fits(expected)) return expected;
    for (let start = from; start <= last; start++) if (fits(start)) return start;
  }
  return undefined;
}

function applyLoosely(text: string, hunks: Hunk[]): string | undefined {
  const withoutBom = (part: string): string => part.replace(/^\ufeff/, '');
  const lines = toLines(withoutBom(text));
  const ending = usesCrlf(text) ? '\r\n' : '\n';
  const result: string[] = [];
  let done = 0;
  for (const hunk of hunks) {
    const start = locateHunk(lines, hunk, done);
    if (start === undefined) return undefined;
    while (done < start) result.push(lines[done++] ?? '');
    for (const line of hunk.lines) {
      if (line.startsWith('+')) result.push(withoutBom(line.slice(1)).replace(/\r?\n$/, ending));
      else if (line.startsWith('-')) done++;
      else result.push(lines[done++] ?? '');
    }
  }
  const ended = (line: string, at: number, all: string[]): string =>
    at < all.length - 1 && !line.endsWith('\n') ? line + ending : line;
  return (text.startsWith('\ufeff') ? '\ufeff' : '') + result.concat(lines.slice(done)).map(ended).join('');
}

function applyHunks(text: string, hunks: Hunk[], ofRealBytes: boolean): EditedText | undefined {
  const isExact = ofRealBytes && !hunks.some(({ lines }) => lines.some(isRedacted));
  const exact = isExact ? applyExactly(text, hunks) : undefined;
  const edited = exact ?? applyLoosely(text, hunks);
  return edited === undefined ? undefined : { text: edited, exact: exact !== undefined };
}

/** Whether the text has each hunk's resulting lines at the stated position. True if there are no hunks. */
function areHunksApplied(text: string, hunks: Hunk[]): boolean {
  const lines = toLines(text);
  return hunks.every((hunk) => !hunk.at || locateHunk(lines, invertHunk(hunk), hunk.at.after) === hunk.at.after);
}

export function applyEdit(text: string, edit: FileEdit): EditedText | undefined {
  if (edit.form === 'loose-diff' && edit.toLineFeeds) return applyHunks(withLineFeeds(text), edit.hunks, false);
  if (edit.form !== 'replace') return applyHunks(text, edit.hunks, edit.form === 'exact-diff');
  const byHunks = (): EditedText | undefined =>
    edit.hunks.length > 0 ? applyHunks(text, edit.hunks, false) : undefined;
  let plain = normalizeText(text);
  const mixedEndings = withStyleFrom(plain, text) !== text;
  let redacted = false;
  for (const replacement of edit.replacements) {
    const logged = normalizeText(replacement.old);
    const old = isRedacted(logged) && !plain.includes(logged) ? (findRedacted(logged, plain) ?? logged) : logged;
    const added = normalizeText(replacement.new);
    redacted ||= isRedacted(logged);
    if (old === '' ? plain !== '' : !plain.includes(old)) return byHunks();
    plain = replacement.all && old !== '' ? plain.split(old).join(added) : plain.replace(old, () => added);
  }
  // Some agents take the line ending too when they remove text. Only their diff shows it.
  const removes = edit.replacements.some((replacement) => replacement.new === '');
  const shown = removes && !areHunksApplied(plain, edit.hunks) ? byHunks() : undefined;
  return shown ?? { text: withStyleFrom(plain, text), exact: !mixedEndings && !removes && !redacted };
}

export function undoEdit(text: string, edit: FileEdit): EditedText | undefined {
  if (edit.form !== 'replace') return applyHunks(text, edit.hunks.map(invertHunk), edit.form === 'exact-diff');
  let plain = normalizeText(text);
  for (const replacement of edit.replacements.toReversed()) {
    const around = replacement.new === '' ? [] : plain.split(normalizeText(replacement.new));
    const unclear = around.length !== 2 && (edit.hunks.length > 0 || !replacement.all || around.length < 2);
    if (unclear) return edit.hunks.length > 0 ? applyHunks(text, edit.hunks.map(invertHunk), false) : undefined;
    plain = around.join(normalizeText(replacement.old));
  }
  return { text: withStyleFrom(plain, text), exact: false };
}
