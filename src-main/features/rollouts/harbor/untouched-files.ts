// An agent's folder also holds staged files and the set-up command's output. What it left alone is not its work.
import fs from 'node:fs';
import path from 'node:path';
import type { Folder } from '../../../platform/folders/folder';
import type { TaskEnvironment } from '../../../platform/sandbox/environment';
import { unstage } from '../staging';
import type { VerifierTask } from './contract';

/** Those of the `staged` paths that the agent left alone. */
export function listUntouchedStaged(delivery: Folder, workspace: Folder, staged: VerifierTask['staged']): string[] {
  const unstaged = { ...delivery, entries: new Map(delivery.entries) };
  unstage(unstaged, workspace, { stamps: new Map(staged.map(({ path, stamp }) => [path, stamp])), warnings: [] });
  return staged.map(({ path }) => path).filter((name) => unstaged.entries.get(name) !== delivery.entries.get(name));
}

/** The set-up command's files that the delivery holds unchanged. For the agent, it ran in the folder `ranIn`. */
export function listUntouchedSetupFiles({ entries }: Folder, environment: TaskEnvironment, ranIn: string): string[] {
  const moved = (text: string): string => text.replaceAll(environment.origin, () => ranIn);
  return environment.files.filter((name) => {
    const entry = entries.get(name);
    const made = path.join(environment.folder, 'files', name);
    if (fs.lstatSync(made).isSymbolicLink())
      return entry?.kind === 'link' && entry.target === moved(fs.readlinkSync(made));
    return entry?.kind === 'file' && entry.content.read().toString('latin1') === moved(fs.readFileSync(made, 'latin1'));
  });
}

/** The delivery with these paths as the workspace has them. */
export function withRestoredPaths<Delivery extends Folder>(
  delivery: Delivery,
  names: string[],
  workspace: Folder,
): Delivery {
  const entries = new Map(delivery.entries);
  for (const name of names) {
    const original = workspace.entries.get(name);
    if (original) entries.set(name, original);
    else entries.delete(name);
  }
  return { ...delivery, entries };
}
