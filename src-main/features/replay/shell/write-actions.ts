// Turns a redirect or an in-place edit into an action that can be applied to a file's content, and undone.
import { LIMITS } from '../../../lib/limits';
import { escapeRegExp } from '../../../lib/words';
import { isLarge, toContent } from '../../../platform/folders/folder';
import { FileBody } from '../content/file-body';
import type { PathIndex } from '../evidence/path-index';
import type { FileVersion, ReadVersion, StepAction } from '../evidence/steps';
import { deriveBytes, hasHole, HOLE, isLiteral, knownText, type OutputPiece, type ShellEffect } from './effects';
import { withRewriteLimits } from './programs/sed';

function toVersion(pieces: OutputPiece[], read: ReadVersion, before?: FileBody): FileVersion | undefined {
  const bytes = deriveBytes(pieces, read);
  if (bytes && before && before.content.size + bytes.length > LIMITS.storedFileBytes) return undefined;
  const whole = bytes && before ? Buffer.concat([before.content.read(), bytes]) : bytes;
  return (
    whole && {
      body: FileBody.of(toContent(whole)),
      exact: pieces.every(({ text, lossy }) => text !== undefined && !lossy),
    }
  );
}

/** Removes appended text again. A hole in it matches part of one line, such as a date. */
function withoutSuffix(body: FileBody, pieces: OutputPiece[]): FileVersion | undefined {
  const text = body.text;
  const suffix = knownText(pieces);
  if (suffix === '') return { body, exact: false };
  if (text === undefined || suffix === undefined) return undefined;
  let start = text.endsWith(suffix) ? text.length - suffix.length : -1;
  if (hasHole(suffix) && suffix.length < 2000 && suffix.split(HOLE).length < 6) {
    const tail = text.split('\n').slice(-suffix.split('\n').length).join('\n');
    if (tail.length < 4000 && new RegExp(`^${suffix.split(HOLE).map(escapeRegExp).join('.*')}$`).test(tail))
      start = text.length - tail.length;
  }
  const exact = isLiteral(suffix) && pieces.every(({ lossy }) => !lossy);
  return start < 0 ? undefined : { body: FileBody.ofText(text.slice(0, start)), exact };
}

export function toWriteAction(effect: ShellEffect & { kind: 'write' | 'rewrite' }, pathIndex: PathIndex): StepAction {
  if (effect.kind === 'write') {
    const { pieces, append } = effect;
    const recorded =
      (read: ReadVersion): ReadVersion =>
      (path) =>
        read(pathIndex.resolveLinks(pathIndex.nameFor(path)));
    if (!append) return { kind: 'write', make: (read) => toVersion(pieces, recorded(read)) };
    return {
      kind: 'edit',
      creates: true,
      apply: (body, read) => toVersion(pieces, recorded(read), body),
      undo: (body) => withoutSuffix(body, pieces),
    };
  }
  const rewritten = (body: FileBody, rewrite: (text: string) => string | undefined): FileVersion | undefined => {
    const { text, content } = body;
    // These programs work on bytes, so a file in another encoding passes through them as Latin-1.
    const result =
      text === undefined && isLarge(content) ? undefined : rewrite(text ?? content.read().toString('latin1'));
    if (result === undefined) return undefined;
    return {
      body: text === undefined ? FileBody.of(toContent(Buffer.from(result, 'latin1'))) : FileBody.ofText(result),
      exact: false,
    };
  };
  const apply = withRewriteLimits((text) => effect.apply(text));
  const undo = withRewriteLimits((text) => {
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
