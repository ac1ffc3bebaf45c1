import fs from 'node:fs';
import path from 'node:path';
import { gradeItems } from '../../src-main/features/grading/grade';
import { Item } from '../../src-main/features/grading/shared/rubric';
import { toFileEntry, toFolder } from '../../src-main/platform/folders/folder';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { folderWith } from '../support/files';

export const link = (target) => ({ kind: 'link', target });

export function inMemory(files = {}) {
  return toFolder(Object.entries(files).map(([name, data]) => [name, data.kind ? data : toFileEntry(data)]));
}

export function onDisk(files = {}) {
  const entries = Object.entries(files);
  const root = folderWith(Object.fromEntries(entries.filter(([, data]) => !data.kind)));
  for (const [name, { target }] of entries.filter(([, data]) => data.kind)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.symlinkSync(target, path.join(root, name));
  }
  return scanFolder(root);
}

export const itemOf = (check, more) =>
  Item.parse({ id: 'a', text: 'It holds.', source: 'contract', dimension: 'correctness', check, ...more });

const asFolder = (given) => (given?.entries instanceof Map ? given : inMemory(given));

/** Folders are given as they are, or as their files by name. */
export async function gradeAll(items, files, { workspace, checks, reference, sandbox, progress, ...record } = {}) {
  const context = { workspace: asFolder(workspace), checks: asFolder(checks), sandbox: { hidden: [], ...sandbox } };
  return gradeItems(
    items,
    { files: asFolder(files), ...record },
    { ...context, reference: reference && asFolder(reference), progress },
  );
}

export async function grade(check, files, options) {
  const [graded] = await gradeAll([itemOf(check)], files, options);
  return graded;
}

export const verdictOf = async (...given) => (await grade(...given)).verdict;
