// A pack carries sessions to another machine, with all the evidence that replay needs.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { z } from 'zod';
import { badInput, notFound } from '../../../lib/errors';
import { isWithin, realPath, requireFile, withScratch } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import { readBlocks } from '../../../platform/folders/folder';
import { readGitObjects } from '../../../platform/git/history';
import { AllowedSecrets, ExportGate } from '../../../platform/secrets/export-gate';
import type { Engine } from '../../../rpc/engine';
import { addPackedSnapshots, listSnapshotFiles } from '../../recorder/pack-snapshots';
import { importEvidence, PackedEvidence, packEvidence, unpackEvidence } from '../../replay/store/pack-evidence';
import { storedHistoryFolder } from '../../replay/store/stored-history';
import { findStoredProject, storeProject } from '../../replay/store/stored-project';
import type { Session } from '../../sessions/shared/session';
import { importPackedLog, PackedLog, packLog, toPackedPath, unpackLog } from '../../sessions/store/pack-log';
import { getSession } from '../../sessions/store/store';
import { listNearbySessions, unimportedWarnings } from '../nearby-sessions';
import { isSessionId, nonProjectFolders, openSession, resolveProjectOption } from '../open-session';
import { describeImport, type ImportedSession, type ImportInput, importSession } from './import-session';
import { addToPack, checkPackTarget, readPack, toPackError, writePack } from './pack-file';
import { scanPackedLog, scanPackedProject, scanUnnamedFiles } from './scan-pack';

const SnapshotName = z.string().regex(/^(objects|sessions)\/[\da-f]+\/[\da-f][\da-f-]*(\.json)?$/);
const PackedSession = z.object({
  log: PackedLog,
  evidence: PackedEvidence,
  snapshots: z.array(z.tuple([SnapshotName, z.string()])),
});
const Manifest = z.object({ sessions: z.array(PackedSession).min(1) });

export const PackInput = z.object({
  /** Library ids or logs' paths. */
  sessions: z.array(z.string().min(1)).min(1),
  out: z.string().min(1),
  project: z.string().optional(),
  nativeId: z.string().optional(),
  /** Leave out the other sessions on the same project, although replay takes them as evidence. */
  alone: z.boolean().optional(),
  ...AllowedSecrets.shape,
});
type PackInput = z.infer<typeof PackInput>;

export interface PackReport {
  out: string;
  bytes: number;
  /** `named` is false for a session that came along as evidence. */
  sessions: { id: string; title: string; requests: number; named: boolean }[];
  warnings: string[];
}

/** Brings whatever is to be packed into the library, and says of each session whether it was named. */
async function importForPack(engine: Engine, input: PackInput, progress: Progress): Promise<Map<string, boolean>> {
  const { library } = engine;
  const project = resolveProjectOption(input.project);
  const ids = new Map<string, boolean>();
  for (const name of input.sessions) {
    if (!isSessionId(name)) {
      requireFile(name, 'The log');
      ids.set((await importSession(engine, realPath(name), { project, nativeId: input.nativeId }, progress)).id, true);
      continue;
    }
    const { session } = await openSession(engine, { session: name }, progress);
    await storeProject(library, name, session, { project, grown: false, except: nonProjectFolders(engine), progress });
    ids.set(name, true);
  }
  for (const named of input.alone ? [] : [...ids.keys()]) {
    for (const { id } of listNearbySessions(engine, await openSession(engine, { session: named })))
      if (id !== undefined && !ids.has(id)) ids.set(id, false);
  }
  return ids;
}

export async function packSessions(engine: Engine, input: PackInput, progress: Progress): Promise<PackReport> {
  const out = checkPackTarget(input.out);
  const ids = await importForPack(engine, input, progress);
  const { library } = engine;
  const projects = [...ids.keys()].flatMap((id) => findStoredProject(library, id)?.folder ?? []);
  const owner = projects.find((folder) => isWithin(folder, out));
  if (owner) throw badInput(`${input.out} lies inside ${owner}, which Cutpoint only reads. Choose another place.`);
  const report: PackReport = { out, bytes: 0, sessions: [], warnings: [] };
  for (const [session, named] of input.alone || input.sessions.every(isSessionId) ? [] : ids)
    if (named) report.warnings.push(...unimportedWarnings(engine, await openSession(engine, { session })));
  const gate = new ExportGate(input, progress);
  const histories = new Set<string>();
  await withScratch(async (folder) => {
    const put = (blocks: Iterable<Uint8Array>): string => addToPack(folder, blocks);
    const sessions: z.infer<typeof PackedSession>[] = [];
    for (const [id, named] of ids) {
      progress.report(`Packing ${id}`, sessions.length / ids.size);
      const stored = getSession(library, id);
      const log = await packLog(library, stored, put, progress);
      const evidence = packEvidence(library, id, log.session, put);
      const snapshots = listSnapshotFiles(library.folder, log.session).map(({ name, file }): [string, string] => [
        name,
        put(readBlocks(file)),
      ]);
      sessions.push({ log: log.packed, evidence: evidence.packed, snapshots });
      await scanPackedLog(gate, folder, id, log.packed);
      await scanPackedProject(gate, folder, id, evidence.packed);
      const history = storedHistoryFolder(library, log.session);
      if (evidence.packed.history.length > 0 && !histories.has(history)) {
        const { shallow = [], sha256 = false } = evidence.packed.project?.listing.repository ?? {};
        await gate.scanHistory(`the project of ${id}`, readGitObjects({ folders: [history], shallow, sha256 }));
        histories.add(history);
      }
      report.sessions.push({ id, title: stored.title, requests: stored.requests, named });
      if (named) report.warnings.push(...evidence.warnings.map((warning) => `${id}: ${warning}`));
      await pause();
    }
    await scanUnnamedFiles(gate, folder, sessions);
    report.warnings.push(
      ...gate.enforce('A pack holds logs and projects as they are. To share work without its secrets, cut a task.'),
    );
    await writePack(folder, Manifest.parse({ sessions }), out, progress);
  });
  return { ...report, bytes: fs.statSync(out).size };
}

interface Unpacked {
  packed: z.infer<typeof PackedSession>;
  session: Session;
  places: Record<'log' | 'history' | 'snapshots', string>;
}

/** A dry run: reads everything as an import would, but writes only to `scratch`. */
async function unpack(
  manifest: unknown,
  locate: (hash: string) => string,
  scratch: string,
  progress: Progress,
): Promise<Unpacked[]> {
  const unpacked: Unpacked[] = [];
  for (const packed of Manifest.parse(manifest).sessions) {
    const place = (name: string): string => path.join(scratch, String(unpacked.length), name);
    const places = { log: place('log'), history: place('history'), snapshots: place('snapshots') };
    const session = await unpackLog(packed.log, locate, places.log, progress);
    unpackEvidence(packed.evidence, locate, places.history);
    for (const [name, hash] of packed.snapshots) {
      fs.mkdirSync(path.dirname(path.join(places.snapshots, name)), { recursive: true });
      fs.linkSync(locate(hash), path.join(places.snapshots, name));
    }
    // Snapshots are validated as they are added, so they are added to a throwaway library first.
    addPackedSnapshots(path.join(scratch, 'trial'), places.snapshots);
    unpacked.push({ packed, session, places });
  }
  return unpacked;
}

/** Nothing is written to the library until the whole pack has been checked. */
export function importPack(
  engine: Engine,
  file: string,
  input: ImportInput,
  progress: Progress,
): Promise<ImportedSession[]> {
  return withScratch(async (scratch) => {
    const { manifest, locate } = await readPack(file, scratch, progress);
    const all = await unpack(manifest, locate, scratch, progress).catch((error: unknown) => {
      throw toPackError(error, file, scratch);
    });
    const wanted = all.filter(({ session }) => (input.nativeId ?? session.nativeId) === session.nativeId);
    if (wanted.length === 0) throw notFound(`${file} has no session ${input.nativeId}.`);

    const { library } = engine;
    const imported: ImportedSession[] = [];
    for (const { packed, places } of wanted) {
      addPackedSnapshots(library.folder, places.snapshots);
      const { id, status, session } = await importPackedLog(library, packed.log, places.log, progress);
      const place = toPackedPath(library, packed.evidence.project?.folder ?? '');
      const remarks = importEvidence(library, { id, session }, packed.evidence, {
        locate,
        folder: places.history,
        place,
      });
      if (input.project !== undefined) {
        const choice = { project: input.project, grown: false, except: nonProjectFolders(engine), progress };
        remarks.push(...(await storeProject(library, id, session, choice)));
      }
      engine.invalidateCaches();
      imported.push(describeImport(library, id, status, remarks));
    }
    return imported;
  });
}
