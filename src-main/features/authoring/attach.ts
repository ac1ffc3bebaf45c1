// Attaches a file or folder that the recorded agent read from outside its workspace.
import { badInput } from '../../lib/errors';
import { isWorkspacePath } from '../../lib/paths';
import { type Folder, type FolderEntry, toFolder } from '../../platform/folders/folder';
import type { Task } from '../tasks/task';
import { createPathFinder } from './mentions';

/** Adds an attachment for the outside path or URL `place`, and says so in the instruction. Returns its name. */
export function addAttachment(task: Task, place: string, content: FolderEntry | Folder): string {
  const attachments = (task.parts.attachments ??= toFolder());
  const lastSegment =
    place
      .replace(/[?#].*|[\\/]+$/g, '')
      .split(/[\\/]/)
      .at(-1) ?? '';
  const wanted = isWorkspacePath(lastSegment) ? lastSegment : 'attachment';
  const find = createPathFinder(attachments);
  let name = wanted;
  for (let n = 2; find(name).includes(name); n++) name = `${n}-${wanted}`;

  const entries =
    'kind' in content
      ? [[name, content] as const]
      : [...content.entries].map(([path, entry]) => [`${name}/${path}`, entry] as const);
  if (entries.length === 0) throw badInput(`The folder given for ${place} holds no file.`);
  for (const [path, entry] of entries) attachments.entries.set(path, entry);

  const { provenance, text } = task;
  provenance.outside = [
    ...(provenance.outside ?? []).filter((other) => other.place !== place),
    { place, attached: name },
  ];
  text.environment = `${text.environment.trimEnd()}\n\nA copy of ${place} is at attachments/${name}.`.trimStart();
  return name;
}
