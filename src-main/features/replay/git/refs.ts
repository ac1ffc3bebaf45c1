// Finds the branches and tags that are known to have existed at a time, under the names that they had then.
import type { GitObjectReader } from '../../../platform/git/objects';
import type { RefLogEntry, Repository } from '../../../platform/git/refs';
import type { HeadMove } from './head/head-history';
import type { LoggedGit } from './logged-calls';

export const isBranchName = (name: string): boolean =>
  /^(?!-|HEAD$)(?!.*(\.\.|\/\/|\/\.|\.lock$|[./]$|@\{))[^\0- ~^:?*[\\./][^\0- ~^:?*[\\]*$/.test(name);

export interface RefSources {
  repository: Repository;
  reader: GitObjectReader;
  /** The moves of HEAD up to the time, and those after it. */
  moves: { earlier: HeadMove[]; later: HeadMove[] };
  calls: LoggedGit[];
}

export function findRefsAt({ repository, reader, moves, calls }: RefSources, time: number): Map<string, string> {
  const visited = new Set(moves.earlier.map(({ commit }) => commit.oid));
  const madeLater = new Set(moves.later.flatMap(({ verb, commit }) => (verb === 'commit' ? commit.oid : [])));
  const tagged = new Set(calls.flatMap(({ git, cause }) => (git.verb === 'tag' && cause.end < time ? git.args : [])));
  const isEarlier = ({ to, time: second }: RefLogEntry): boolean =>
    visited.has(to) ? second <= time : second + 1000 <= time && !madeLater.has(to);

  const refs = new Map<string, string>();
  for (const [name, { oid, log, written }] of Object.entries(repository.refs)) {
    const isOld = written + (tagged.has(name.slice('refs/tags/'.length)) ? 0 : 1000) < time;
    const unlogged = isOld ? oid : undefined;
    const then = log.length > 0 ? log.findLast(isEarlier)?.to : unlogged;
    const renamed = log.find((entry) => entry.time + 1000 > time && entry.message.startsWith('Branch: renamed '));
    const called = renamed?.message.split(' ')[2] ?? name;
    if (then && /^refs\/(heads|tags)\//.test(called) && isBranchName(called)) refs.set(called, then);
  }
  const there = reader.resolve([...new Set(refs.values())], 'commit');
  const made = new Map(reader.commits([...there.values()]).map((commit) => [commit.oid, commit.time]));
  for (const [name, oid] of refs) {
    const commit = there.get(oid) ?? '';
    if (!visited.has(commit) && (made.get(commit) ?? Infinity) + 1000 > time) refs.delete(name);
  }
  return refs;
}
