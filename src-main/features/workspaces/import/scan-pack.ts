// Scans what a pack holds of a session for secrets, before the pack is written.
import fs from 'node:fs';
import path from 'node:path';
import { baseName } from '../../../lib/paths';
import type { Content } from '../../../platform/folders/folder';
import { contentOnDisk } from '../../../platform/folders/scan';
import type { ExportGate } from '../../../platform/secrets/export-gate';
import type { PackedEvidence } from '../../replay/store/pack-evidence';
import type { PackedLog } from '../../sessions/store/pack-log';

/** A file of the pack that is being put together in `folder`. */
function packedContent(folder: string, hash: string): Content {
  const { size, mtimeMs } = fs.statSync(path.join(folder, hash));
  return { ...contentOnDisk(path.join(folder, hash), size, mtimeMs), sha256: hash };
}

export async function scanPackedLog(
  gate: ExportGate,
  folder: string,
  owner: string,
  { files }: PackedLog,
): Promise<void> {
  for (const [name, hash] of files)
    await gate.scanFile(`${baseName(name)}, of the log of ${owner}`, '', packedContent(folder, hash));
}

export async function scanPackedProject(
  gate: ExportGate,
  folder: string,
  owner: string,
  evidence: PackedEvidence,
): Promise<void> {
  for (const [name, hash] of listProjectFiles(evidence))
    await gate.scanFile(`${name}, in the project of ${owner}`, name, packedContent(folder, hash));
}

function listProjectFiles({ project, decisions, remade }: PackedEvidence): [name: string, hash: string][] {
  const copies = project ? [project.listing, ...(project.listing.others ?? [])] : [];
  return [
    ...copies.flatMap(({ entries }) =>
      entries.map(([name, entry]) => [name, 'oid' in entry ? entry.oid : ''] as const),
    ),
    ...[...decisions, ...remade].map((row) => [row.path, row.object] as const),
  ].flatMap(([name, hash]) => (hash ? [[name, hash]] : []));
}

/** Every file of the pack that has no name of its own, such as a snapshot's. */
export async function scanUnnamedFiles(
  gate: ExportGate,
  folder: string,
  sessions: { log: PackedLog; evidence: PackedEvidence }[],
): Promise<void> {
  const shown = new Set(
    sessions.flatMap(({ log, evidence }) => [
      ...[...log.files, ...listProjectFiles(evidence)].map(([, hash]) => hash),
      ...evidence.history,
    ]),
  );
  for (const hash of fs.readdirSync(folder))
    if (!shown.has(hash)) await gate.scanFile('a saved copy of a project’s file', '', packedContent(folder, hash));
}
