// Undoing the drop of an attachment or a check script. Its bytes stay in the library until space is reclaimed.
import { z } from 'zod';
import { CutpointError } from '../../model/errors';
import { contentOf, folderOf } from '../../platform/folder';
import type { Library } from '../../platform/library/library';
import { checkDecision } from '../../replay/decisions';
import { changeTask } from '../../tasks/store';

export const DroppedFile = z.object({
  id: z.string(),
  part: z.enum(['attachments', 'checks']),
  path: z.string(),
  oid: z.hash('sha1'),
  executable: z.boolean(),
});
export type DroppedFile = z.infer<typeof DroppedFile>;

export async function restoreDropped(
  library: Library,
  { id, part, path, oid, executable }: DroppedFile,
): Promise<void> {
  if (!library.objects.has(oid)) {
    throw new CutpointError('not-found', `${path} cannot be restored: the library's space has been reclaimed since.`);
  }
  const supplied = { kind: 'file', content: contentOf(library.objects.readBlob(oid)), executable } as const;
  await changeTask(library, id, (task) => {
    const { entries } = (task.parts[part] ??= folderOf());
    if (entries.has(path))
      throw new CutpointError('bad-input', `${path} cannot be restored: another file has taken its name.`);
    checkDecision({ path, supplied, note: '' }, [...entries.keys()]);
    entries.set(path, supplied);
  });
}
