// What `apply_patch` changed, according to its structured record.
import { resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, string } from '../../files/json';
import type { Span } from '../../shared/events';
import { parseHunks } from '../../tools/hunks';
import type { ParsedPatch } from '../../tools/patch-text';
import { toPreImage, toSeenBytes } from '../../tools/seen-content';

export function parsePatchRecord(changes: JsonFields, cwd: string, span: Span): ParsedPatch {
  const patch: ParsedPatch = { events: [], paths: [], whole: Object.keys(changes).length > 0, shown: '' };
  for (const [name, value] of Object.entries(changes)) {
    const path = resolveRecorded(cwd, name);
    const change = fields(value);
    const text = string(change.content);
    const diff = string(change.unified_diff);
    const moveTo = string(change.move_path);
    const hunks = diff === undefined ? undefined : parseHunks(diff.replace(/\n\nMoved to: .*$/, '\n'));
    const to = moveTo === undefined ? undefined : resolveRecorded(cwd, moveTo);
    patch.paths.push(path, ...(to ? [to] : []));
    patch.shown += `${string(change.type)} ${name}${moveTo ? ` → ${moveTo}` : ''}\n${diff ?? text ?? ''}\n`;

    if (change.type === 'add' && text !== undefined)
      patch.events.push({ kind: 'write', ...span, path, text, probablyNew: true });
    else if (change.type === 'delete') {
      // An empty text may stand for a file that was not UTF-8.
      const seen = text ? toSeenBytes(text) : { form: 'present' as const };
      patch.events.push(toPreImage(path, span, seen), { kind: 'delete', ...span, path });
    } else if (change.type === 'update' && hunks) {
      if (hunks.length > 0) patch.events.push({ kind: 'edit', ...span, path, edit: { form: 'exact-diff', hunks } });
      if (to && to !== path) patch.events.push({ kind: 'move', ...span, path, to });
    } else patch.whole = false;
  }
  return patch;
}
