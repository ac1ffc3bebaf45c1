// Claude Code's file history: exact copies of the files that its tools touch.
import path from 'node:path';
import { getOrCompute } from '../../../../lib/maps';
import { baseName, relativeToRoot, resolveRecorded } from '../../../../lib/paths';
import { fields, isoTime, type JsonFields, string } from '../../files/json';
import { readWholeFile } from '../../files/log-files';
import type { SessionBuilder } from '../../reading/builder';
import { offloadSeen } from '../../reading/offload-events';
import type { SeenContent } from '../../shared/events';
import { MISSING_COPIES, type Request } from '../../shared/session';

/** A snapshot that took longer than this may show what a person did after sending the request. */
const SNAPSHOT_DELAY_MS = 10_000;

interface Backup {
  trackingPath: string;
  folder?: string;
  /** Null: the file did not exist. */
  name: string | null;
  copiedAt: number;
}

type BackupContent = { path: string; seen: SeenContent };

export class FileHistory {
  /** Every snapshot lists every tracked file again, so each copy is held once and snapshots point to it. */
  private readonly copies = new Map<string, Backup>();
  private readonly latest = new Map<string | undefined, { stamp?: string; copy: Backup }>();
  private readonly snapshots = new Map<string, { takenAt: number; copies: Backup[] }>();
  /** Copies that show a file at their own time, not at that of a request. */
  private readonly single = new Set<Backup>();

  constructor(private readonly builder: SessionBuilder) {}

  addDelta(row: JsonFields): void {
    const copy = this.parseBackup(string(row.trackingPath), fields(row.backup));
    if (copy) this.single.add(copy);
  }

  addSnapshot(row: JsonFields): void {
    const logged = fields(row.snapshot);
    const messageId = string(logged.messageId) ?? string(row.messageId) ?? '';
    const snapshot = this.snapshots.get(messageId) ?? { takenAt: isoTime(logged.timestamp) ?? 0, copies: [] };
    this.snapshots.set(messageId, snapshot);
    const listed = new Set(snapshot.copies.map((copy) => copy.trackingPath));
    for (const [trackingPath, backup] of Object.entries(fields(logged.trackedFileBackups))) {
      const copy = this.parseBackup(trackingPath, fields(backup));
      // An entry that joined a snapshot later in the turn shows the file as it was then.
      if (copy && copy.copiedAt > snapshot.takenAt) this.single.add(copy);
      else if (copy && !listed.has(trackingPath)) snapshot.copies.push(copy);
    }
  }

  private parseBackup(trackingPath: string | undefined, backup: JsonFields): Backup | undefined {
    const name = backup.backupFileName === null ? null : string(backup.backupFileName);
    const stamp = string(backup.backupTime);
    const latest = this.latest.get(trackingPath);
    if (latest && latest.stamp === stamp && latest.copy.name === name) return latest.copy;
    const copiedAt = isoTime(stamp);
    if (trackingPath === undefined || copiedAt === undefined || name === undefined) {
      return void this.builder.notUnderstood('a backup of', trackingPath);
    }
    const create = (): Backup => ({ trackingPath, folder: string(backup.realParentDir), name, copiedAt });
    const copy = getOrCompute(this.copies, `${copiedAt} ${name} ${trackingPath}`, create);
    this.latest.set(trackingPath, { stamp, copy });
    return copy;
  }

  finish(log: string, sessionIds: string[], root: string, requestsByUuid: Map<string, Request>): void {
    const { builder } = this;
    const readBackup = this.createBackupReader(log, sessionIds, root);
    // A relative path does not say which checkout it is of.
    const isPlaced = ({ folder, trackingPath }: Backup): boolean =>
      builder.worktrees.size === 0 || folder !== undefined || /^([\\/]|[a-z]:)/i.test(trackingPath);
    for (const [messageId, { takenAt, copies }] of this.snapshots) {
      const request = requestsByUuid.get(messageId);
      if (!request || Math.abs(takenAt - request.time) >= SNAPSHOT_DELAY_MS) {
        for (const copy of copies) this.single.add(copy);
        continue;
      }
      const start = request.time;
      const end = Math.max(request.time, takenAt);
      for (const copy of copies.filter(isPlaced)) {
        const { path, seen } = readBackup(copy);
        const copiedAt = copy.copiedAt < start ? copy.copiedAt : undefined;
        builder.event({ kind: 'observation', start, end, path, seen, source: 'snapshot', copiedAt });
      }
    }
    for (const copy of [...this.single].filter(isPlaced)) {
      const { copiedAt } = copy;
      builder.event({ kind: 'observation', start: copiedAt, end: copiedAt, ...readBackup(copy), source: 'backup' });
    }
  }

  private createBackupReader(log: string, sessionIds: string[], root: string): (copy: Backup) => BackupContent {
    const { builder } = this;
    const history = path.join(path.dirname(log), '..', '..', 'file-history');
    // Each session numbers its copies anew, so a name is looked for in the newest session first.
    const files = new Map(
      sessionIds.flatMap((id) => builder.files.list(path.join(history, id))).map((file) => [path.basename(file), file]),
    );
    const reused = this.findReusedNames();
    const readContent = (name: string): SeenContent => {
      const file = files.get(name);
      if (!file) builder.notice('missing', MISSING_COPIES.backup);
      if (!file || reused.has(name)) return { form: 'present' };
      return offloadSeen(builder.texts, { form: 'bytes', bytes: readWholeFile(builder.files, file) });
    };
    const known = new Map<Backup, BackupContent>();
    return (copy) =>
      getOrCompute(known, copy, () => {
        const tracked = resolveRecorded(root, copy.trackingPath);
        const real = copy.folder === undefined ? tracked : resolveRecorded(copy.folder, baseName(tracked));
        const seen: SeenContent = copy.name === null ? { form: 'absent' } : readContent(copy.name);
        return { path: relativeToRoot(root, real) ? real : tracked, seen };
      });
  }

  /** Names that were given to two different copies, so that the file of that name may be either. */
  private findReusedNames(): Set<string | null> {
    const times = new Map<string | null, number>();
    const reused = new Set<string | null>();
    for (const { name, copiedAt } of this.copies.values()) {
      if ((times.get(name) ?? copiedAt) !== copiedAt) reused.add(name);
      times.set(name, copiedAt);
    }
    return reused;
  }
}
