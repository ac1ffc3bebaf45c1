// With checkpointing on, the project is committed to a repository of Gemini's own whenever an edit awaits approval.
import path from 'node:path';
import zlib from 'node:zlib';
import { isoTime, parseFields, string } from '../../files/json';
import { hasLogFile, type LogFiles, readWholeFile } from '../../files/log-files';
import type { SessionBuilder } from '../../reading/builder';
import { TICK } from '../../reading/clock';
import type { Span } from '../../shared/events';
import { MISSING_COPIES } from '../../shared/session';

const TIME_IN_NAME = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)_(\d{3})Z-.*\.json$/;
const MAX_COMMIT_BYTES = 1 << 20;

/** Undefined once git has packed the commit. */
function readCommitTree(files: LogFiles, gitdir: string, commit: string): string | undefined {
  const object = path.join(gitdir, 'objects', commit.slice(0, 2), commit.slice(2));
  if (!/^[\da-f]{40}$/.test(commit) || !hasLogFile(files, object)) return undefined;
  const packed = readWholeFile(files, object);
  try {
    const text = zlib.inflateSync(packed, { maxOutputLength: MAX_COMMIT_BYTES }).toString();
    return /^commit \d+\0tree ([\da-f]{40})\n/.exec(text)?.[1];
  } catch {
    return undefined;
  }
}

/** `edits` are the calls that may have waited for approval. */
export function addCheckpoints(builder: SessionBuilder, log: string, sessionId: string, edits: Span[]): void {
  const { files } = builder;
  const project = path.join(path.dirname(log), '..');
  const place = path.join(project, '..', '..', 'history', path.basename(project), '.git');
  for (const file of files.list(path.join(project, 'checkpoints'))) {
    const [, hour, minute, second, ms] = TIME_IN_NAME.exec(path.basename(file)) ?? [];
    const at = isoTime(`${hour}:${minute}:${second}.${ms}Z`) ?? NaN;
    const waiting = edits.filter(({ start, end }) => start <= at && at <= end);
    if (waiting.length === 0) continue;
    const checkpoint = parseFields(readWholeFile(files, file).toString());
    if (!string(checkpoint.messageId)?.startsWith(sessionId)) continue;
    const gitdir = files.repository(place);
    const tree = readCommitTree(files, place, string(checkpoint.commitHash) ?? '');
    const start = Math.min(...waiting.map((edit) => edit.start));
    if (gitdir && tree)
      builder.event({ kind: 'saved-tree', start: start - TICK / 2, end: at, tree, gitdir, forRequest: false });
    else builder.notice('missing', MISSING_COPIES.snapshot);
  }
}
