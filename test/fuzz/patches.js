import { createPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { applyEdit, undoEdit } from '../../src-main/features/replay/content/edits';
import { hunksBetween, parseHunks } from '../../src-main/features/sessions/tools/hunks';
import { parsePatchText } from '../../src-main/features/sessions/tools/patch-text';
import { damaged, ending, joined, oneOf, textWith } from './support.js';

const SYNTAX = [
  ...['@@ -1 +1 @@', '@@', '--- a', '+++ b', '-- ', '\\ No newline at end of file', '\n+', '\n-', '\n '],
  ...['*** Begin Patch', '*** End Patch', '*** Add File: b', '*** Delete File: b', '*** End of File', '*** Move to: b'],
];
const SPAN = { start: 1, end: 2 };

const line = textWith(SYNTAX, { maxLength: 3 }).map((text) => text.replaceAll('\n', ''));
const lines = fc.array(fc.oneof(line, oneOf(['', 'same'])), { maxLength: 30, size: 'max' });
const ended = (list) => list.map((text) => `${text}\n`).join('');

/** A file, and the same with a few lines changed. Either may lack its last line feed. */
const versions = fc
  .tuple(
    lines,
    fc.array(fc.tuple(fc.nat(30), fc.nat(2), fc.array(line, { maxLength: 2 })), { maxLength: 3 }),
    line,
    line,
  )
  .map(([before, splices, last, newLast]) => {
    const after = splices.reduce((list, [at, length, put]) => list.toSpliced(at, length, ...put), before);
    return [ended(before) + last, ended(after) + newLast];
  });

const diffOf = ([before, after], context = 3) => createPatch('f', before, after, '', '', { context });
const isChange = (text) => /^[+-]/.test(text);

function expectBothWays(hunks, [before, after]) {
  expect(applyEdit(before, { form: 'exact-diff', hunks })).toEqual({ text: after, exact: true });
  expect(undoEdit(after, { form: 'exact-diff', hunks })).toEqual({ text: before, exact: true });
}

export function fuzzPatches(holds) {
  describe('a unified diff', () => {
    holds('leads from one text to the other, and back', 100, [versions, fc.nat(4)], (texts, context) => {
      fc.pre(texts[0] !== texts[1]);
      expectBothWays(parseHunks(diffOf(texts, context)), texts);
      expectBothWays(hunksBetween(...texts), texts);
    });

    const diffs = versions.map((texts) => diffOf(texts).split('\n').slice(4).join('\n'));
    holds(
      'is refused, or keeps every changed line, when damaged',
      200,
      [damaged(diffs, SYNTAX), lines],
      (diff, file) => {
        const hunks = ending(() => parseHunks(diff));
        if (!hunks) return;
        const written = diff.split('\n').filter((text) => isChange(text) && !/^(---|\+\+\+) /.test(text));
        const kept = hunks
          .flatMap((hunk) => hunk.lines)
          .filter((text) => isChange(text) && !/^(---|\+\+\+) /.test(text));
        expect(kept.map((text) => text.replace(/\n$/, ''))).toEqual(written);
        for (const form of ['exact-diff', 'loose-diff']) ending(() => applyEdit(ended(file), { form, hunks }));
      },
    );
  });

  describe('a patch between `*** Begin Patch` and `*** End Patch`', () => {
    const plain = fc.array(line.map((text) => text.replace(/[\r\ufeff]/g, '')));
    const marked = (mark, list) => list.map((text) => mark + text);
    const patchOf = ([added, old, now]) =>
      ended([
        ...['*** Begin Patch', '*** Add File: new', ...marked('+', added)],
        ...['*** Update File: f', '@@', ' top', ...marked('-', old), ...marked('+', now)],
        ...['*** Delete File: old', '*** End Patch'],
      ]);
    const parts = fc.tuple(plain, plain, plain);

    holds('gives the files that it holds', 100, [parts], ([added, old, now]) => {
      const { whole, events } = parsePatchText(patchOf([added, old, now]), '/p', SPAN);
      expect({ whole, events }).toMatchObject({
        whole: true,
        events: [{ path: '/p/new', text: ended(added) }, { path: '/p/f' }, { kind: 'delete', path: '/p/old' }],
      });
      expect(applyEdit(ended(['top', ...old]), events[1].edit).text).toBe(ended(['top', ...now]));
    });

    const patches = fc.oneof(damaged(parts.map(patchOf), SYNTAX), joined(oneOf(SYNTAX), { by: '\n' }));
    holds('is not whole, or keeps every added line, when damaged', 200, [patches], (text) => {
      const { whole, events } = ending(() => parsePatchText(text, '/p', SPAN));
      if (!whole) return;
      const kept = events.flatMap(({ kind, text: content, edit }) => {
        if (kind === 'write') return content.split('\n').slice(0, -1);
        return edit?.hunks.flatMap((hunk) => hunk.lines.filter((one) => one.startsWith('+'))) ?? [];
      });
      const body = text.slice(text.indexOf('*** Begin Patch'), text.lastIndexOf('\n*** End Patch'));
      expect(kept.length).toBe(body.split('\n').filter((one) => one.startsWith('+')).length);
      const hunkLines = events.flatMap(({ edit }) => edit?.hunks.flatMap((hunk) => hunk.lines) ?? []);
      expect(hunkLines.filter((one) => !/^[ +-]/.test(one))).toEqual([]);
    });
  });
}
