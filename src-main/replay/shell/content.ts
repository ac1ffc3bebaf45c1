// Turns a redirect or an in-place edit into an action that can be applied to a file's content, and undone.
import { LIMITS } from '../../model/limits';
import { escapeRegExp } from '../../model/words';
import { contentOf, isLarge } from '../../platform/folder';
import { Body } from '../body';
import type { Places } from '../places';
import type { Action, Read, Version } from '../steps';
import { bytesOf, type Effect, hasHole, HOLE, isLiteral, type Piece, textOf } from './effects';
import { bounded } from './sed';

function toVersion(pieces: Piece[], read: Read, before?: Body): Version | undefined {
  const bytes = bytesOf(pieces, read);
  if (bytes && before && before.content.size + bytes.length > LIMITS.storedFileBytes) return undefined;
  const whole = bytes && before ? Buffer.concat([before.content.read(), bytes]) : bytes;
  return (
    whole && { body: Body.of(contentOf(whole)), exact: pieces.every(({ text, lossy }) => text !== undefined && !lossy) }
  );
}

/** Removes appended text again. A hole in it matches part of one line, such as a date. */
function withoutSuffix(body: Body, pieces: Piece[]): Version | undefined {
  const text = body.text;
  const suffix = textOf(pieces);
  if (suffix === '') return { body, exact: false };
  if (text === undefined || suffix === undefined) return undefined;
  let start = text.endsWith(suffix) ? text.length - suffix.length : -1;
  if (hasHole(suffix) && suffix.length < 2000 && suffix.split(HOLE).length < 6) {
    const tail = text.split('\n').slice(-suffix.split('\n').length).join('\n');
    if (tail.length < 4000 && new RegExp(`^${suffix.split(HOLE).map(escapeRegExp).join('.*')}$`).test(tail))
      start = text.length - tail.length;
  }
  const exact = isLiteral(suffix) && pieces.every(({ lossy }) => !lossy);
  return start < 0 ? undefined : { body: Body.ofText(text.slice(0, start)), exact };
}

export function contentAction(effect: Effect & { kind: 'write' | 'rewrite' }, pathIndex: Places): Action {
  if (effect.kind === 'write') {
    const { pieces, append } = effect;
    const recorded =
      (read: Read): Read =>
      (path) =>
        read(pathIndex.throughLinks(pathIndex.nameFor(path)));
    if (!append) return { kind: 'write', make: (read) => toVersion(pieces, recorded(read)) };
    return {
      kind: 'edit',
      creates: true,
      apply: (body, read) => toVersion(pieces, recorded(read), body),
      undo: (body) => withoutSuffix(body, pieces),
    };
  }
  const rewritten = (body: Body, rewrite: (text: string) => string | undefined): Version | undefined => {
    const { text, content } = body;
    // These programs work on bytes, so a file in another encoding passes through them as Latin-1.
    const result =
      text === undefined && isLarge(content) ? undefined : rewrite(text ?? content.read().toString('latin1'));
    if (result === undefined) return undefined;
    return {
      body: text === undefined ? Body.of(contentOf(Buffer.from(result, 'latin1'))) : Body.ofText(result),
      exact: false,
    };
  };
  const apply = bounded((text) => effect.apply(text));
  const undo = bounded((text) => {
    const before = effect.undo?.(text);
    return before !== undefined && effect.apply(before) === text ? before : undefined;
  });
  return {
    kind: 'edit',
    optional: !isLiteral(effect.path),
    apply: (body) => rewritten(body, apply),
    undo: (body) => rewritten(body, undo),
  };
}
