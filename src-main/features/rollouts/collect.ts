// Collects what an agent left in its workspace as a delivery, coping with escaping links and huge or unreadable files.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { removeScratch } from '../../lib/node/disk';
import { sum } from '../../lib/statistics';
import { formatBytes, warningAbout } from '../../lib/words';
import {
  type Content,
  type Folder,
  followLinks,
  isLarge,
  isSameEntry,
  listNewFiles,
} from '../../platform/folders/folder';
import { type FolderScan, scanFolder, withGitFolder } from '../../platform/folders/scan';
import type { KeyMasker } from '../../platform/secrets/key-masker';
import type { SpareFiles } from '../grading/execution/spare-files';
import { relativizeLink } from '../grading/links';
import { type StagedWorkspace, unstage } from './staging';

/** How much new content one delivery may have. Past that, its largest files are dropped unread. */
const MAX_NEW_BYTES = 1024 ** 3;

function scanAll(root: string, workspace: Folder): FolderScan {
  const tracked = [...workspace.entries.keys()];
  const scan = withGitFolder(scanFolder(root, { tracked }));
  if (scan.unreadable.length === 0) return scan;
  execFileSync('chmod', ['-R', 'u+rwX', root], { env: { PATH: '/usr/bin:/bin' }, stdio: 'pipe' });
  return withGitFolder(scanFolder(root, { tracked }));
}

const isTooLarge = (added: Content[]): boolean =>
  added.some(isLarge) || sum(added.map(({ size }) => size)) > MAX_NEW_BYTES;

/** `cwd` is where the agent worked. It is moved to `root`, which frees that path for the checks' copies. */
export function collectDelivery(
  { cwd, root }: { cwd: string; root: string },
  {
    workspace,
    staged,
    keys,
    spare,
  }: { workspace: Folder; staged: StagedWorkspace; keys: KeyMasker; spare?: SpareFiles },
): { files: FolderScan; warnings: string[] } {
  if (!spare?.tryShelve(root)) fs.renameSync(cwd, root);
  const files = scanAll(root, workspace);
  // These need not be read to be compared.
  for (const [name, entry] of spare?.listUntouched() ?? [])
    if (files.entries.has(name)) files.entries.set(name, { ...entry });
  unstage(files, workspace, staged);

  const links = [...files.entries].filter(
    ([name, entry]) => entry.kind === 'link' && !isSameEntry(entry, workspace.entries.get(name)),
  );
  for (const [name, link] of links) files.entries.set(name, relativizeLink(cwd, name, link));
  const escaping = links.map(([name]) => name).filter((name) => followLinks(files.entries, name) === undefined);

  const added = listNewFiles(files, workspace).sort(([, a], [, b]) => a.size - b.size);
  const dropped: string[] = [];
  let bytesLeft = MAX_NEW_BYTES;
  for (const [name, content] of added) {
    if ((bytesLeft -= content.size) < 0) {
      dropped.push(`${name} (${formatBytes(content.size)})`);
      files.entries.delete(name);
      files.leftOut.push(name);
      removeScratch(path.join(root, name));
    }
  }
  const tooMuch = `The delivery has over ${formatBytes(MAX_NEW_BYTES)} of new files`;
  const warnings = [
    ...warningAbout('These links lead out of the workspace, and were not followed', escaping),
    ...warningAbout(`${tooMuch}, so these were neither kept nor shown to checks`, dropped),
    ...warningAbout('These could not be read', files.unreadable),
  ];
  if (files.git && isTooLarge(listNewFiles(files.git, workspace.git).map(([, content]) => content))) {
    files.git = undefined;
    warnings.push("The delivery's .git was not kept, because it is too large.");
  }
  return { files, warnings: warnings.map((warning) => keys.mask(warning)) };
}
