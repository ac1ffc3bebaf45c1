// Takes what a pack holds of a session through the gate.
import fs from 'node:fs';
import path from 'node:path';
import { nameOf } from '../../model/paths';
import type { Content } from '../../platform/folder';
import type { Gate } from '../../platform/gate';
import { contentOnDisk } from '../../platform/scan';
import type { PackedEvidence } from '../../replay/pack';
import type { PackedLog } from '../../sessions/pack';

/** A file of the pack that is being put together in `folder`. */
function packed(folder: string, hash: string): Content {
  const { size, mtimeMs } = fs.statSync(path.join(folder, hash));
  return { ...contentOnDisk(path.join(folder, hash), size, mtimeMs), sha256: hash };
}

export async function showLog(gate: Gate, folder: string, owner: string, { files }: PackedLog): Promise<void> {
  for (const [name, hash] of files)
    await gate.file(`${nameOf(name)}, of the log of ${owner}`, '', packed(folder, hash));
}

/** A snapshot's file has no name of its own, so one that the project has too counts as that. */
export async function showProject(
  gate: Gate,
  folder: string,
  owner: string,
  { project, decisions, remade }: PackedEvidence,
  snapshots: string[],
): Promise<void> {
  const copies = project ? [project.listing, ...(project.listing.others ?? [])] : [];
  const files = [
    ...copies.flatMap(({ entries }) =>
      entries.map(([name, entry]) => [name, 'oid' in entry ? entry.oid : ''] as const),
    ),
    ...[...decisions, ...remade].map((row) => [row.path, row.object] as const),
  ];
  for (const [name, hash] of files)
    if (hash) await gate.file(`${name}, in the project of ${owner}`, name, packed(folder, hash));
  const named = new Set(files.map(([, hash]) => hash));
  for (const hash of snapshots)
    if (!named.has(hash)) await gate.file(`a snapshot of ${owner}`, '', packed(folder, hash));
}
