// Attaches a file or folder that the recorded agent read from outside its workspace.
import { badInput } from '../../lib/errors';
import { baseName, isWorkspacePath, parentPath } from '../../lib/paths';
import { escapeRegExp } from '../../lib/words';
import { type Folder, type FolderEntry, toFileEntry, toFolder } from '../../platform/folders/folder';
import { isCredentialFile, isKeyStore } from '../../platform/secrets/credential-files';
import type { Session } from '../sessions/shared/session';
import { renderInstruction } from '../tasks/shared/instruction';
import type { Task } from '../tasks/task';
import { createPathFinder } from './mentions';
import { findOutsideContent } from './session-evidence';

const ISSUE_LIST = /\bhttps?:\/\/\S+\/issues\/?(?![\w/])/;

/** Adds an attachment for the outside path or URL `place`, and says so in the instruction. Returns its name. */
export function addAttachment(task: Omit<Task, 'id'>, place: string, content: FolderEntry | Folder): string {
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

function isNamedIn(instruction: string, place: string): boolean {
  const has = (pattern: string): boolean => new RegExp(pattern).test(instruction);
  if (/^g(?:h|lab) /.test(place)) {
    const repository = /(?:repo view |repos\/(?=\S+\/(?:readme|contents)\b))([\w.-]+\/[\w.-]+)/.exec(place)?.[1];
    if (repository) return instruction.includes(repository);
    const number = /(?<=[ /#])\d+\b/.exec(place)?.[0];
    if (/\bissues?\b/.test(place) && ISSUE_LIST.test(instruction)) return true;
    return number !== undefined && has(`(?<![\\w.])${number}(?!\\w|\\.\\d)`);
  }
  const name = baseName(place);
  if (name !== '' && has(`(?<![\\w-])${escapeRegExp(name)}(?![\\w-])`)) return true;
  return place.startsWith('/') && has(`${escapeRegExp(parentPath(place))}/?(?![\\w/-]|\\.\\w)`);
}

/** What the instruction points to outside the project, such as an issue, is part of what was asked. */
export function attachWhatIsNamed(task: Omit<Task, 'id'>, session: Session, n: number): void {
  const instruction = renderInstruction(task.text);
  for (const { place } of task.provenance.outside ?? []) {
    // Out of its folder, a file such as `.aws/credentials` would no longer be known for what it is.
    if (isCredentialFile(place) || isKeyStore(place) || !isNamedIn(instruction, place)) continue;
    const content = findOutsideContent(session, n, place);
    if (content !== undefined) addAttachment(task, place, toFileEntry(content));
  }
}
