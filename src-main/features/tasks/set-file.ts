// Supplying or dropping one file of a draft, and undoing a drop, which works until garbage collection removes its bytes.
import { z } from 'zod';
import { badInput, notFound } from '../../lib/errors';
import { isWorkspacePath } from '../../lib/paths';
import { toContent, toFolder } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import { IdInput } from '../../rpc/procedure';
import { checkDecision } from '../replay/store/decisions';
import { resolveSupply, SupplyInput } from '../workspaces/supply';
import { decideTaskFile } from './repair';
import { changeTask } from './store';
import { taskPart } from './task';

export const DroppedFile = z.object({
  id: z.string(),
  part: z.enum(['attachments', 'checks']),
  path: z.string(),
  oid: z.hash('sha1'),
  executable: z.boolean(),
});
export type DroppedFile = z.infer<typeof DroppedFile>;

export const SetFileInput = IdInput.extend({
  part: z.enum(['workspace', 'attachments', 'checks']),
  ...SupplyInput.omit({ baseText: true }).shape,
  base: SupplyInput.shape.baseText,
});

export async function setTaskFile(
  library: Library,
  input: z.infer<typeof SetFileInput>,
): Promise<DroppedFile | undefined> {
  const { id, part, path, base } = input;
  if (!isWorkspacePath(path)) throw badInput(`${path} is not a path inside the task.`);
  return changeTask(library, id, (task): DroppedFile | undefined => {
    const was = taskPart(task, part).entries.get(path);
    const decision = resolveSupply({ ...input, baseText: base }, was);
    if (!decision) return undefined;
    if (part === 'workspace') return void decideTaskFile(task, decision);
    const { entries } = (task.parts[part] ??= toFolder());
    checkDecision(decision, [...entries.keys()]);
    if (decision.supplied) return void entries.set(path, decision.supplied);
    entries.delete(path);
    const oid = was?.kind === 'file' && was.content.oid;
    return oid ? { id, part, path, oid, executable: was.executable } : undefined;
  });
}

export async function restoreDroppedFile(
  library: Library,
  { id, part, path, oid, executable }: DroppedFile,
): Promise<void> {
  if (!library.objects.has(oid)) {
    throw notFound(`${path} cannot be restored: the library's space has been reclaimed since.`);
  }
  const supplied = { kind: 'file', content: toContent(library.objects.readBlob(oid)), executable } as const;
  await changeTask(library, id, (task) => {
    const { entries } = (task.parts[part] ??= toFolder());
    if (entries.has(path)) throw badInput(`${path} cannot be restored: another file has taken its name.`);
    checkDecision({ path, supplied, note: '' }, [...entries.keys()]);
    entries.set(path, supplied);
  });
}
