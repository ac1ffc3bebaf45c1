// Replaces the values in a task's untracked credential files with placeholders, there and wherever else they appear.
import { createHmac } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mapStrings } from '../../lib/json-strings';
import { decodeText } from '../../lib/node/text';
import { isWorkspacePath } from '../../lib/paths';
import { escapeRegExp, listSome } from '../../lib/words';
import {
  type Folder,
  type FolderEntry,
  hashContent,
  isLarge,
  sha256Hex,
  toContent,
  toFileEntry,
  toFolder,
} from '../../platform/folders/folder';
import { listCommittedPaths, readHistory } from '../../platform/git/history';
import { GitError } from '../../platform/git/run';
import {
  describeUndecided,
  findCredentials,
  isCredentialFile,
  isKeyStore,
} from '../../platform/secrets/credential-files';
import { isDistinctiveSecret } from '../../platform/secrets/file-secrets';
import { isFixture } from '../../platform/secrets/source-code';
import { createReplacer, markRedacted, replaceInEntry, type Replacement, replaceValues } from './replace-values';
import type { Redaction, TaskPart } from './shared/task';
import { type Task, type TaskDelivery, taskPart } from './task';

const PLACEHOLDER = 'REDACTED-VALUE-';
/** The checks are the author's own work, and no part of the project. */
const PARTS: TaskPart[] = ['workspace', 'attachments', 'original', 'reference', 'controls'];

const keyFingerprint = (key: string): string => sha256Hex([key]).slice(0, 8);

/**
 * Deterministic, so that a file which a delivery left alone stays equal to the workspace's, and one that it edited
 * does not. A value that could be guessed from its hash is hashed with the library's key.
 */
function placeholderFor(value: string, key: string): Pick<Redaction, 'placeholder' | 'keyedBy'> {
  const isLong = value.length >= 16 && isDistinctiveSecret(value);
  const hash = isLong ? sha256Hex([value]) : createHmac('sha256', key).update(value).digest('hex');
  return { placeholder: `${PLACEHOLDER}${hash.slice(0, 6)}`, ...(!isLong && { keyedBy: keyFingerprint(key) }) };
}

type RedactedValue = Replacement & Pick<Redaction, 'keyedBy'> & { isSecret: boolean };

/** Whether the value is replaced in other files too. */
const isRedactedEverywhere = ({ isSecret, value }: RedactedValue): boolean => isSecret && isDistinctiveSecret(value);

function redactEntry(
  path: string,
  entry: FolderEntry,
  key: string,
  shouldKeep: (found: RedactedValue) => boolean,
  replaced: RedactedValue[] = [],
): FolderEntry {
  if (entry.kind !== 'file') return entry;
  if (isKeyStore(path)) {
    if (entry.content.size === 0 || entry.content.read().includes(PLACEHOLDER)) return entry;
    const value = hashContent(entry.content);
    const found: RedactedValue = { kind: 'secret', value, isSecret: false, ...placeholderFor(value, key) };
    if (shouldKeep(found)) return entry;
    replaced.push(found);
    return { ...entry, content: toContent(`${found.placeholder}\n`) };
  }
  return replaceInEntry(path, entry, (text) =>
    findCredentials(path, text).reduceRight((changed, { start, end, isSecret }) => {
      const value = text.slice(start, end);
      const found: RedactedValue = { kind: 'secret', value, isSecret, ...placeholderFor(value, key) };
      if (shouldKeep(found)) return changed;
      replaced.push(found);
      return `${changed.slice(0, start)}${found.placeholder}${changed.slice(end)}`;
    }, text),
  );
}

const credentialPaths = ({ entries }: Folder): string[] =>
  [...entries.keys()].filter((path) => isCredentialFile(path) || (isKeyStore(path) && !isFixture(path)));

export const hasCredentialFiles = ({ parts }: Task): boolean =>
  Object.values(parts).some((part) => part && credentialPaths(part).length > 0);

function tryReadHistory<T>({ git }: Folder, read: (dotGit: Folder) => T): T | undefined {
  try {
    return git && read(git);
  } catch (error) {
    // `check` reports that the history cannot be read, and the privacy gate blocks the export.
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

function isInHistory(folder: Folder, replacements: Replacement[]): boolean {
  const containsValue = (dotGit: Folder): boolean => {
    for (const { bytes } of readHistory(dotGit))
      if (replacements.some(({ value }) => bytes?.includes(value))) return true;
    return false;
  };
  return replacements.length > 0 && (tryReadHistory(folder, containsValue) ?? false);
}

/** Whether the author supplied the file in the library, in which case it is left as it is. */
function isSupplied({ provenance }: Omit<Task, 'id'>, path: string): boolean {
  const last = provenance.decisions.findLast((decision) => decision.path === path);
  return last?.decision === 'supplied' && !last.note.endsWith('the task folder');
}

interface RedactOptions {
  /** Values that must not be replaced. */
  kept?: Set<string>;
  /** The folders that a new delivery came from. It may bring back values that were redacted from the task. */
  sources?: Folder[];
}

/** Changes the task in place, and records that in its provenance. `key` is from `loadLocalKey`. Returns warnings. */
export function replaceCredentials(
  task: Omit<Task, 'id'>,
  key: string,
  { kept, sources }: RedactOptions = {},
): string[] {
  const { workspace } = task.parts;
  const all = new Map<string, RedactedValue>();
  const paths = new Set<string>();
  const redactions = new Map<string, Redaction>();
  for (const found of sources ? recoverRedactedValues(task, key, sources) : []) all.set(found.value, found);
  // A setting that the request names is part of the work.
  const asked = new Set(`${task.text.inReplyTo} ${task.text.request}`.split(/[\s"'`=,]+|\.(?!\S)/));
  const shouldKeep = ({ value, isSecret }: RedactedValue): boolean =>
    kept?.has(value) || (!isSecret && asked.has(value));
  let tracked: Set<string> | undefined;
  for (const part of PARTS) {
    const folder = task.parts[part];
    for (const path of folder ? credentialPaths(folder) : []) {
      tracked ??= (workspace && tryReadHistory(workspace, listCommittedPaths)) ?? new Set();
      const entry = folder?.entries.get(path);
      const replaced: RedactedValue[] = [];
      const file = part === 'controls' ? path.slice(path.indexOf('/') + 1) : path;
      if (!entry || (part !== 'attachments' && (tracked.has(file) || isSupplied(task, file)))) continue;
      folder?.entries.set(path, redactEntry(path, entry, key, shouldKeep, replaced));
      if (replaced.length === 0) continue;
      paths.add(file);
      if (part === 'workspace') markRedacted(task, path, 'It is a credential file, and its values were replaced.');
      for (const found of replaced) {
        const { kind, placeholder, value, keyedBy } = found;
        if (isRedactedEverywhere(found) && !all.has(value)) all.set(value, found);
        const was =
          redactions.get(placeholder) ?? task.provenance.redactions?.find((other) => other.placeholder === placeholder);
        const parts = [...new Set([...(was?.parts ?? []), part])];
        redactions.set(placeholder, { kind, placeholder, parts, file: was?.file ?? file, ...(keyedBy && { keyedBy }) });
      }
    }
  }

  // Once a value is gone from the credential file, nothing would show that a copy of it elsewhere is a secret.
  const copies = [...all.values()];
  const inHistory = PARTS.some((part) => task.parts[part] && isInHistory(task.parts[part], copies));
  replaceValues(task, copies, inHistory);
  if (paths.size === 0) return [];
  const { provenance } = task;
  const earlier = (provenance.redactions ?? []).filter(({ placeholder }) => !redactions.has(placeholder));
  const warning = `The values in these credential files were replaced with placeholders: ${listSome([...paths], 20)}.`;
  provenance.redactions = [...earlier, ...redactions.values()];
  provenance.warnings = [...new Set([...provenance.warnings, warning])];
  return [warning];
}

/** The credential files of these folders on disk, under the names by which the task knows such files. */
function readCredentialFiles({ provenance }: Omit<Task, 'id'>, roots: (string | undefined)[]): Folder[] {
  const names = new Set((provenance.redactions ?? []).flatMap(({ file }) => file ?? []).filter(isWorkspacePath));
  const read = (root: string, name: string): [string, FolderEntry][] => {
    try {
      const file = join(root, name);
      return statSync(file).isFile() ? [[name, toFileEntry(readFileSync(file))]] : [];
    } catch {
      // The project may be gone, or on another machine.
      return [];
    }
  };
  return roots.flatMap((root) => (root === undefined ? [] : toFolder([...names].flatMap((name) => read(root, name)))));
}

const listPlaceholders = ({ provenance }: Omit<Task, 'id'>): Set<string> =>
  new Set(provenance.redactions?.map(({ placeholder }) => placeholder));

/** The redacted values. The task does not store them, so they are found again in `sources` and in its project. */
function recoverRedactedValues(task: Omit<Task, 'id'>, key: string, sources: Folder[]): RedactedValue[] {
  const known = listPlaceholders(task);
  const found: RedactedValue[] = [];
  if (known.size === 0) return [];
  const roots = [task.provenance.project, ...sources.map(({ root }) => root)];
  for (const folder of [...sources, ...readCredentialFiles(task, roots)])
    for (const path of credentialPaths(folder)) {
      const entry = folder.entries.get(path);
      if (entry) redactEntry(path, entry, key, ({ placeholder }) => !known.has(placeholder), found);
    }
  return found.filter(isRedactedEverywhere);
}

const readText = (entry: FolderEntry | undefined): string | undefined =>
  entry?.kind === 'file' && !isLarge(entry.content) ? decodeText(entry.content.read()) : undefined;

/** Whether `now` differs from `was` only where one of the `placeholders` stands. */
function differsOnlyAt(was: string, now: string, placeholders: string[]): boolean {
  if (placeholders.length === 0 || was === now) return false;
  const between = was.split(new RegExp(placeholders.map(escapeRegExp).join('|')));
  return new RegExp(`^${between.map(escapeRegExp).join('.+')}$`).test(now);
}

/**
 * A delivery made in the real project has the real values. Those that were redacted from the task become its
 * placeholders, in the delivery's files and texts. `undecided` names the files where that cannot be determined.
 */
export function redactDelivery<Delivery extends TaskDelivery>(task: Task, delivery: Delivery, key: string): Delivery {
  const known = listPlaceholders(task);
  if (known.size === 0) return delivery;
  const { files, label, warnings, ...words } = delivery;
  const entries = new Map(files.entries);
  const copies = recoverRedactedValues(task, key, [files]);
  const change = createReplacer(copies);
  const foreign = (task.provenance.redactions ?? []).flatMap(({ placeholder, keyedBy }) =>
    keyedBy === undefined || keyedBy === keyFingerprint(key) ? [] : placeholder,
  );
  const ownText = (path: string): string | undefined => readText(taskPart(task, 'workspace').entries.get(path));
  const paths = new Set(credentialPaths(files));
  for (const [path, entry] of entries) {
    const own = paths.has(path) ? ownText(path) : undefined;
    const shouldKeep = ({ placeholder }: RedactedValue): boolean =>
      !(own?.includes(placeholder) ?? known.has(placeholder));
    const next = paths.has(path) ? redactEntry(path, entry, key, shouldKeep) : entry;
    entries.set(path, copies.length > 0 ? replaceInEntry(path, next, change) : next);
  }
  const undecided = [...paths].filter((path) =>
    differsOnlyAt(ownText(path) ?? '', readText(entries.get(path)) ?? '', foreign),
  );
  return {
    ...delivery,
    ...(copies.length > 0 ? mapStrings(words, (text) => change(text, '')) : {}),
    label,
    files: { ...files, entries, undecided },
    warnings: [...warnings, ...(undecided.length > 0 ? [describeUndecided(undecided)] : [])],
  };
}
