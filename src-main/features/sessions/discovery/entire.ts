// Finds the session logs that the tool Entire keeps in a git repository: on a checkpoint branch, or in a ref each.
import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../../lib/collections';
import { tryStat } from '../../../lib/node/disk';
import { baseName, parentPath } from '../../../lib/paths';
import { sum } from '../../../lib/statistics';
import { type Content, sha256Hex } from '../../../platform/folders/folder';
import { GitObjectReader, type TreeFiles } from '../../../platform/git/objects';
import { isEntireRef, isGitDir, readRepository, resolveGitDir } from '../../../platform/git/refs';
import { fields, isoTime, type JsonFields, parseFields, string, strings } from '../files/json';
import { toTouchedListPath } from '../formats/cursor/root';

const CHECKPOINT_REF = /\/entire\/checkpoints\//;
/** A log over 50 MB goes on in files that end with `.001` and so on. */
const LOG_PART = /^full\.(jsonl|log)(\.\d+)?$/;
const SUB_AGENT_LOG = /(?:^|\/)tasks\/([\w-]+)\/(agent-[\w-]+)\.jsonl$/;

export const FETCH_CHECKPOINTS = `Fetch them: git fetch origin '+refs/entire/*:refs/entire/*' '+refs/heads/entire/*:refs/remotes/origin/entire/*'`;

export interface CheckpointLog {
  /** The agent's id for the session, as Entire has it. */
  sessionId: string;
  /** The agent's name, as Entire has it. */
  agent?: string;
  /** `REF:PATH`, as `git show` takes it. */
  place: string;
  /** The repository has a later checkpoint of the session, but lacks its log. */
  hasLater: boolean;
  /** Writes the log and its sub-agents' logs in the agent's layout, and returns its path. All logs share a folder. */
  write(folder: string): string;
}

export interface EntireCheckpoints {
  /** Each session once, at its longest. */
  logs: CheckpointLog[];
  /** The sessions of which the repository lacks every log, as a partial clone does. */
  lacking: string[];
  /** The project keeps its newer checkpoints in refs, which `git clone` does not fetch, and none is there. */
  lacksRefs: boolean;
}

interface LogCopy {
  ref: string;
  folder: string;
  files: TreeFiles;
  /** Undefined for one whose object is missing. */
  parts: (Content | undefined)[];
  metadata: JsonFields;
}

function contentAt(files: TreeFiles, name: string): Content | undefined {
  const entry = files.get(name);
  return entry?.kind === 'file' ? entry.content : undefined;
}

function listCopies(ref: string, files: TreeFiles): LogCopy[] {
  const parts = [...files.keys()].filter((file) => LOG_PART.test(baseName(file)) && !file.includes('/tasks/'));
  return [...groupBy(parts.sort(), parentPath)].map(([folder, names]) => ({
    ref,
    folder,
    files,
    parts: names.map((name) => contentAt(files, name)),
    metadata: parseFields(contentAt(files, path.posix.join(folder, 'metadata.json'))?.read().toString()),
  }));
}

const totalSize = ({ parts }: LogCopy): number => sum(parts.map((part) => part?.size ?? 0));
const isComplete = ({ parts }: LogCopy): boolean => !parts.includes(undefined);
const createdAt = ({ metadata }: LogCopy): number => isoTime(metadata.created_at) ?? 0;

function writeLog(longest: LogCopy, copies: LogCopy[], sessionId: string, folder: string): string {
  const stem = /^[\w-]{1,100}$/.test(sessionId) ? sessionId : sha256Hex([sessionId]);
  const log = path.join(folder, `${stem}.jsonl`);
  fs.writeFileSync(log, '');
  for (const [at, part] of longest.parts.entries()) {
    if (at > 0) fs.appendFileSync(log, '\n');
    fs.appendFileSync(log, part?.read() ?? '');
  }

  // A log that does not name its project folder is matched against these paths, which are relative to it.
  const touched = new Set(copies.flatMap(({ metadata }) => strings(metadata.files_touched)));
  fs.writeFileSync(toTouchedListPath(log), JSON.stringify({ files: [...touched] }));

  for (const { files, folder: own } of copies) {
    // Sub-agents' logs are in the session's folder or beside it, and the log itself says which are its own.
    const checkpoint = /(^|\/)\d{1,4}$/.test(own) ? parentPath(own) : own;
    for (const name of [...files.keys()].filter((file) => checkpoint === '' || file.startsWith(`${checkpoint}/`))) {
      const [, toolUseId, agent] = SUB_AGENT_LOG.exec(name) ?? [];
      const content = agent === undefined ? undefined : contentAt(files, name);
      if (!content) continue;
      fs.writeFileSync(path.join(folder, `${agent}.jsonl`), content.read());
      fs.writeFileSync(path.join(folder, `${agent}.meta.json`), JSON.stringify({ toolUseId }));
    }
  }
  return log;
}

function usesRefs(project: string): boolean {
  const settings = path.join(project, '.entire/settings.json');
  const { checkpoints } = parseFields(tryStat(settings)?.isFile() ? fs.readFileSync(settings, 'utf8') : undefined);
  return fields(fields(checkpoints).primary).type === 'git-refs';
}

/** Undefined unless the folder is a repository, bare or not, that has checkpoints. */
export function findCheckpoints(folder: string): EntireCheckpoints | undefined {
  const repository = readRepository(
    isGitDir(folder) ? folder : resolveGitDir(folder),
    (name) => isEntireRef(name) && CHECKPOINT_REF.test(name),
  );
  const refs = new Map(Object.entries(repository?.refs ?? {}).map(([name, { oid }]) => [oid, name]));
  if (!repository || refs.size === 0) return undefined;

  const reader = new GitObjectReader(repository);
  const commits = reader.commits([...refs.keys()]);
  const trees = reader.trees(commits.map(({ tree }) => tree));
  const found = commits.flatMap(({ oid }, at) => listCopies(refs.get(oid) ?? '', trees[at] as TreeFiles));
  const sessions = groupBy(found, (copy) => string(copy.metadata.session_id) ?? `${copy.ref}:${copy.folder}`);

  const checkpoints: EntireCheckpoints = {
    logs: [],
    lacking: [],
    lacksRefs: usesRefs(folder) && ![...refs.values()].some((name) => name.startsWith('refs/entire/')),
  };
  for (const [sessionId, copies] of sessions) {
    const [longest] = copies.filter(isComplete).sort((a, b) => totalSize(b) - totalSize(a));
    if (!longest) {
      checkpoints.lacking.push(sessionId);
      continue;
    }
    checkpoints.logs.push({
      sessionId,
      agent: string(longest.metadata.agent),
      place: `${longest.ref}:${path.posix.join(longest.folder, 'full.jsonl')}`,
      hasLater: copies.some((copy) => !isComplete(copy) && createdAt(copy) >= createdAt(longest)),
      write: (target) => writeLog(longest, copies, sessionId, target),
    });
  }
  return checkpoints;
}
