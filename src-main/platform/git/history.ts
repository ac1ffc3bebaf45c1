// Reads every object of a `.git` that is held in memory, and rewrites the text in them.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { LIMITS } from '../../lib/limits';
import { removeScratch } from '../../lib/node/disk';
import { type Folder, toFolder } from '../folders/folder';
import { writeEntries } from '../folders/write-folder';
import { buildRepository } from './pack';
import { findRepository, type Repository } from './refs';
import { GitError, type GitObjectSource, readGitBatch, runGit } from './run';

const MAX_BATCH_BYTES = 16 * 1024 * 1024;

export interface HistoryObject {
  oid: string;
  type: string;
  bytes?: Buffer;
}

/** `name` is a path of the file, or else type and id. */
export type NamedGitObject = HistoryObject & { name: string };

/** Writes the `.git` under `scratch`, where git can borrow its objects. */
function writeGitDir(dotGit: Folder, scratch: string): Repository {
  // These two would lead git to objects elsewhere on this machine.
  const own = [...dotGit.entries].filter(([name]) => name !== 'commondir' && !name.startsWith('objects/info/'));
  writeEntries({ ...toFolder(own), emptyFolders: ['objects'] }, path.join(scratch, '.git'));
  const repository = findRepository(scratch);
  if (!repository) throw new GitError('it is not a repository');
  return repository;
}

const newScratch = (): string => fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-history-'));

function withRepository<T>(dotGit: Folder, work: (repository: Repository) => T): T {
  const scratch = newScratch();
  try {
    return work(writeGitDir(dotGit, scratch));
  } finally {
    removeScratch(scratch);
  }
}

function listTips({ head, refs }: Repository): string[] {
  const stashes = (refs['refs/stash']?.log ?? []).map(({ to }) => to);
  return [...Object.values(refs).map(({ oid }) => oid), ...stashes, ...(head ? [head] : [])];
}

/** A batch at a time, since a history may not fit in memory. One over the size limit comes without its bytes. */
function* readAllObjects(repository: GitObjectSource): Generator<HistoryObject> {
  const listed = runGit(repository, ['cat-file', '--batch-all-objects', '--batch-check']).toString();
  const batches: string[][] = [];
  let batchBytes = Infinity;
  for (const [, oid = '', type = '', size] of listed.matchAll(/^(\w+) (\w+) (\d+)$/gm)) {
    if (Number(size) > LIMITS.storedFileBytes) yield { oid, type };
    else if ((batchBytes += Number(size)) <= MAX_BATCH_BYTES) batches.at(-1)?.push(oid);
    else {
      batches.push([oid]);
      batchBytes = Number(size);
    }
  }
  for (const batch of batches) {
    for (const { oid, type, bytes } of readGitBatch(repository, batch)) {
      if (!bytes) throw new GitError(`its object ${oid} is damaged`);
      yield { oid, type, bytes: Buffer.from(bytes) };
    }
  }
}

/** Names an object by a path that it has in some commit, whether or not a ref reaches that. */
function buildObjectNamer(repository: GitObjectSource): (object: HistoryObject) => string {
  const all = runGit(repository, ['cat-file', '--batch-all-objects', '--batch-check']).toString();
  const commits = all.match(/^\w+(?= commit )/gm) ?? [];
  const walk = ['rev-list', '--objects', '--no-walk', '--missing=allow-any', '--stdin'];
  const listed = runGit(repository, walk, commits).toString();
  const paths = new Map([...listed.matchAll(/^(\w+) (.+)$/gm)].map(([, oid, name]) => [oid, name]));
  return ({ oid, type }) => (type === 'blob' && paths.get(oid)) || `${type} ${oid.slice(0, 10)}`;
}

/** Every file, commit and tag, whether or not a ref reaches it. */
export function* readGitObjects(repository: GitObjectSource): Generator<NamedGitObject> {
  const nameObject = buildObjectNamer(repository);
  for (const object of readAllObjects(repository))
    if (object.type !== 'tree') yield { ...object, name: nameObject(object) };
}

export function* readHistory(dotGit: Folder): Generator<NamedGitObject> {
  const scratch = newScratch();
  try {
    yield* readGitObjects(writeGitDir(dotGit, scratch));
  } finally {
    removeScratch(scratch);
  }
}

/** The files of the commit that is checked out. */
export function listCommittedPaths(dotGit: Folder): Set<string> {
  return withRepository(dotGit, (repository) => {
    const listed = repository.head && runGit(repository, ['ls-tree', '-r', '-z', '--name-only', repository.head]);
    return new Set(listed ? listed.toString().split('\0') : []);
  });
}

/**
 * A new `.git` in which `change` has been applied to every file, commit and tag. What it leaves alone keeps its id.
 * Like the one that replay builds, it holds only what its branches, tags and stashes reach.
 */
export function rewriteHistory(dotGit: Folder, change: (bytes: Buffer, name: string) => Buffer): Folder {
  return withRepository(dotGit, (repository) => {
    const [algorithm, idBytes] = repository.sha256 ? ['sha256', 32] : ['sha1', 20];
    const store = (type: string, bytes: Buffer): string => {
      const object = Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
      const oid = createHash(algorithm).update(object).digest('hex');
      const folder = path.join(repository.folders[0] ?? '', oid.slice(0, 2));
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(path.join(folder, oid.slice(2)), deflateSync(object));
      return oid;
    };
    const renamed = new Map<string, string>();
    const pending = new Map<string, Required<HistoryObject>>();
    const storeIfChanged = ({ oid, type, bytes }: Required<HistoryObject>, changed: Buffer): void => {
      if (!changed.equals(bytes)) renamed.set(oid, store(type, changed));
    };
    const nameObject = buildObjectNamer(repository);
    for (const { bytes, ...object } of readAllObjects(repository)) {
      if (bytes && object.type === 'blob') storeIfChanged({ ...object, bytes }, change(bytes, nameObject(object)));
      else if (bytes) pending.set(object.oid, { ...object, bytes });
    }

    const newId = (oid: string): string => {
      const object = pending.get(oid);
      pending.delete(oid);
      if (object?.type === 'tree') {
        const tree = Buffer.from(object.bytes);
        for (let at = tree.indexOf(0) + 1; at > 0; at = tree.indexOf(0, at + idBytes) + 1)
          tree.write(newId(tree.toString('hex', at, at + idBytes)), at, 'hex');
        storeIfChanged(object, tree);
      } else if (object) {
        const [header = '', ...message] = change(object.bytes, '').toString('latin1').split('\n\n');
        const linked = header.replace(/(?<=^(?:tree|parent|object) )\w+$/gm, newId);
        const whole = (head: string): Buffer => Buffer.from([head, ...message].join('\n\n'), 'latin1');
        // A signature would no longer be valid, and names its signer.
        if (!whole(linked).equals(object.bytes))
          storeIfChanged(object, whole(linked.replace(/\ngpgsig.*(?:\n .*)*/g, '')));
      }
      return renamed.get(oid) ?? oid;
    };

    const { head, branch, refs, exclude } = repository;
    const { 'refs/stash': stash, ...named } = refs;
    // Parents first, so that a long history does not recurse.
    const commits = runGit(repository, ['rev-list', '--topo-order', '--reverse', '--stdin'], listTips(repository));
    for (const oid of commits.toString().split('\n')) newId(oid);
    const text = (words: string): string => change(Buffer.from(words), '').toString();
    return buildRepository(
      { ...repository, shallow: repository.shallow.map(newId) },
      {
        head: head && newId(head),
        branch,
        refs: new Map(Object.entries(named).map(([name, { oid }]) => [name, newId(oid)])),
        stashes: (stash?.log ?? []).map(({ to, time, message }) => ({ oid: newId(to), time, subject: text(message) })),
        exclude: text(exclude),
      },
    );
  });
}
