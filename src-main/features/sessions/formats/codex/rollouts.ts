// Finds the log files ("rollouts" in Codex) of a thread: its own, those written after rewinds, and related threads'.
import path from 'node:path';
import { fields, isoTime, type JsonFields, number, string } from '../../files/json';
import type { LogFiles } from '../../files/log-files';
import { readFirstRows } from '../../files/records';

export interface CodexLogHeader {
  id: string;
  cwd?: string;
  version?: string;
  time: number;
  git?: { commit?: string; branch?: string };
  subAgent: boolean;
  forkedFrom?: string;
  /** The earlier file that this one continues, and the first of its records that is not continued. */
  base?: { id: string; end: number };
  /** In a sub-agent's file, records below this ordinal are copies of its parent's. */
  ownFrom: number;
}

export type CodexLog = CodexLogHeader & { file: string };

export function parseCodexHeader(rows: JsonFields[]): CodexLogHeader | undefined {
  const row = rows.find(({ type }) => type === 'session_meta');
  if (!row) return undefined;
  const meta = fields(row.payload);
  const baseId = string(fields(meta.history_base).thread_id);
  const commit = string(fields(meta.git).commit_hash);
  const branch = string(fields(meta.git).branch);
  return {
    id: string(meta.id) ?? '',
    cwd: string(meta.cwd),
    version: string(meta.cli_version),
    time: isoTime(row.timestamp) ?? 0,
    git: commit || branch ? { commit, branch } : undefined,
    subAgent: meta.thread_source === 'subagent' || fields(meta.source).subagent !== undefined,
    forkedFrom: string(meta.forked_from_id),
    base: baseId ? { id: baseId, end: number(fields(meta.history_base).end_ordinal_exclusive) ?? Infinity } : undefined,
    ownFrom: number(meta.subagent_history_start_ordinal) ?? 0,
  };
}

/** The moment in a version 7 UUID, which is what thread and turn ids are. */
export function parseUuidTime(id: string | undefined): number | undefined {
  const match = /^([\da-f]{8})-([\da-f]{4})-7[\da-f]{3}-/.exec(id ?? '');
  return match ? parseInt(`${match[1]}${match[2]}`, 16) : undefined;
}

export class CodexLogFinder {
  private candidates?: string[];

  constructor(
    private readonly log: string,
    private readonly files: LogFiles,
  ) {}

  open(file: string): CodexLog {
    const header = parseCodexHeader(readFirstRows(this.files, file, 5));
    return { id: '', time: 0, subAgent: false, ownFrom: 0, ...header, file };
  }

  /** Every file whose name has this thread or segment id, oldest first. */
  findById(id: string): CodexLog[] {
    if (id === '') return [];
    return (this.candidates ??= this.listCandidates())
      .filter((file) => path.basename(file).includes(id))
      .map((file) => this.open(file))
      .filter((rollout) => rollout.id === id || rollout.file.includes(`_${id}.`))
      .sort((a, b) => a.time - b.time);
  }

  private listCandidates(): string[] {
    const folder = path.dirname(this.log);
    const home = /^(.*)[\\/](?:sessions[\\/]\d{4}[\\/]\d\d[\\/]\d\d|archived_sessions)$/.exec(folder)?.[1];
    const found =
      home === undefined
        ? this.files.list(folder)
        : this.files.list(path.join(home, 'sessions'), 3).concat(this.files.list(path.join(home, 'archived_sessions')));
    // A rollout can be there both plain and compressed. The one that was asked for wins, then the plain one.
    const byName = new Map<string, string>();
    for (const file of [this.log, ...found.filter((name) => /\.jsonl(\.zst)?$/.test(name)).sort()]) {
      const name = path.basename(file, '.zst');
      if (!byName.has(name)) byName.set(name, file);
    }
    return [...byName.values()];
  }
}
