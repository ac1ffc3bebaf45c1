// A credential file that git does not track enters a task with its values replaced.
import type { Redaction, TaskPart } from '../model/task';
import { listSome } from '../model/words';
import { credentialsIn, isCredentialFile, isKeyStore } from '../platform/credential-files';
import { isDistinctive } from '../platform/file-secrets';
import { contentOf, type Folder, type FolderEntry, hashContent, sameEntry, sha256Of } from '../platform/folder';
import { committedPaths, readHistory } from '../platform/git/history';
import { GitError } from '../platform/git/run';
import { isFixture } from '../platform/source-code';
import { changeEntry, changeFor, noteReplaced, type Replacement, replaceValues } from './replace-values';
import { partOf, type Task } from './task';

const PLACEHOLDER = 'REDACTED-VALUE-';
/** The checks are the author's own work, and no part of the project. */
const PARTS: TaskPart[] = ['workspace', 'attachments', 'original', 'reference'];

/**
 * The same for the same value, so that a file which a delivery left alone stays equal to the workspace's. A value that
 * could be guessed from its hash is known by its variable instead.
 */
function placeholderFor(name: string, value: string): string {
  return `${PLACEHOLDER}${sha256Of([value.length >= 16 && isDistinctive(value) ? value : name]).slice(0, 6)}`;
}

type Replaced = Replacement & { isSecret: boolean };

/** Whether the value is replaced in other files too. */
const isCopied = ({ isSecret, value }: Replaced): boolean => isSecret && isDistinctive(value);

function withoutValues(
  path: string,
  entry: FolderEntry,
  stays: (found: Replaced) => boolean,
  replaced: Replaced[] = [],
): FolderEntry {
  if (entry.kind !== 'file') return entry;
  if (isKeyStore(path)) {
    if (entry.content.size === 0 || entry.content.read().includes(PLACEHOLDER)) return entry;
    const placeholder = placeholderFor(path, hashContent(entry.content));
    replaced.push({ kind: 'secret', value: '', placeholder, isSecret: false });
    return { ...entry, content: contentOf(`${placeholder}\n`) };
  }
  return changeEntry(path, entry, (text) =>
    credentialsIn(path, text).reduceRight((changed, { name, start, end, isSecret }) => {
      const value = text.slice(start, end);
      const placeholder = placeholderFor(name, value);
      const found: Replaced = { kind: 'secret', value, placeholder, isSecret };
      if (stays(found)) return changed;
      replaced.push(found);
      return `${changed.slice(0, start)}${placeholder}${changed.slice(end)}`;
    }, text),
  );
}

const credentialPaths = ({ entries }: Folder): string[] =>
  [...entries.keys()].filter((path) => isCredentialFile(path) || (isKeyStore(path) && !isFixture(path)));

function fromHistory<T>({ git }: Folder, read: (dotGit: Folder) => T): T | undefined {
  try {
    return git && read(git);
  } catch (error) {
    // `check` says that the history cannot be read, and the gate stops it.
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

function historyHolds(folder: Folder, replacements: Replacement[]): boolean {
  const holds = (dotGit: Folder): boolean => {
    for (const { bytes } of readHistory(dotGit))
      if (replacements.some(({ value }) => bytes?.includes(value))) return true;
    return false;
  };
  return replacements.length > 0 && (fromHistory(folder, holds) ?? false);
}

/** What the author supplied in the library is meant to be as it is. */
function isSupplied({ provenance }: Omit<Task, 'id'>, path: string): boolean {
  const last = provenance.decisions.findLast((decision) => decision.path === path);
  return last?.decision === 'supplied' && !last.note.endsWith('the task folder');
}

/** Changes the task in place, and records that in its provenance. The values in `kept` stay. Returns warnings. */
export function replaceCredentials(task: Omit<Task, 'id'>, kept?: Set<string>): string[] {
  const { workspace } = task.parts;
  const [all, paths, redactions] = [new Map<string, Replaced>(), new Set<string>(), new Map<string, Redaction>()];
  // A setting that the request names is part of the work.
  const asked = new Set(`${task.text.inReplyTo} ${task.text.request}`.split(/[\s"'`=,]+|\.(?!\S)/));
  const stays = ({ value, isSecret }: Replaced): boolean => kept?.has(value) || (!isSecret && asked.has(value));
  let tracked: Set<string> | undefined;
  for (const part of PARTS) {
    const folder = task.parts[part];
    for (const path of folder ? credentialPaths(folder) : []) {
      tracked ??= (workspace && fromHistory(workspace, committedPaths)) ?? new Set();
      const [entry, replaced] = [folder?.entries.get(path), [] as Replaced[]];
      if (!entry || (part !== 'attachments' && (tracked.has(path) || isSupplied(task, path)))) continue;
      folder?.entries.set(path, withoutValues(path, entry, stays, replaced));
      if (replaced.length === 0) continue;
      paths.add(path);
      if (part === 'workspace') noteReplaced(task, path, 'It is a credential file, and its values were replaced.');
      for (const one of replaced) {
        const { kind, placeholder, value } = one;
        if (isCopied(one) && !all.has(value)) all.set(value, one);
        const parts = [...new Set([...(redactions.get(placeholder)?.parts ?? []), part])];
        redactions.set(placeholder, { kind, placeholder, parts, file: path });
      }
    }
  }
  if (paths.size === 0) return [];

  // Once the file has lost it, nothing would tell that a copy of the value elsewhere is a secret.
  const copies = [...all.values()];
  const inHistory = PARTS.some((part) => task.parts[part] && historyHolds(task.parts[part], copies));
  replaceValues(task, copies, inHistory);
  const { provenance } = task;
  const earlier = (provenance.redactions ?? []).filter(({ placeholder }) => !redactions.has(placeholder));
  const warning = `The values in these credential files were replaced with placeholders: ${listSome([...paths], 20)}.`;
  provenance.redactions = [...earlier, ...redactions.values()];
  provenance.warnings = [...new Set([...provenance.warnings, warning])];
  return [warning];
}

/** A delivery made in the real project has the real values. Where it left a file alone, it is given the task's. */
export function withTaskCredentials<Delivery extends Folder>(task: Task, delivery: Delivery): Delivery {
  const [entries, replaced] = [new Map(delivery.entries), [] as Replaced[]];
  const workspace = partOf(task, 'workspace').entries;
  const takeOwn = (path: string, entry: FolderEntry): void => {
    const own = workspace.get(path);
    if (own && sameEntry(entry, own)) entries.set(path, own);
  };
  for (const path of credentialPaths(delivery)) {
    const [entry, own] = [entries.get(path), workspace.get(path)];
    if (own?.kind !== 'file' || entry?.kind !== 'file' || entry.content.read().includes(PLACEHOLDER)) continue;
    const stays = ({ placeholder }: Replaced): boolean => !own.content.read().includes(placeholder);
    takeOwn(path, withoutValues(path, entry, stays, replaced));
  }
  const copies = replaced.filter(isCopied);
  for (const { path, certainty } of copies.length > 0 ? task.provenance.files : []) {
    const entry = entries.get(path);
    if (entry && certainty === 'inferred') takeOwn(path, changeEntry(path, entry, changeFor(copies)));
  }
  return { ...delivery, entries };
}
