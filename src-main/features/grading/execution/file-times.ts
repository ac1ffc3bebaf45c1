// Sets modification times in a check's copy of the delivery, since `make` and similar tools rebuild by them.
import fs from 'node:fs';
import path from 'node:path';
import { getOrCompute } from '../../../lib/maps';
import { hasErrorCode, readFileStart, tryLstat } from '../../../lib/node/disk';
import { isBinary } from '../../../lib/node/text';
import { parentPath } from '../../../lib/paths';
import { diffFolders, type Folder } from '../../../platform/folders/folder';
import { hasRealParents } from '../../../platform/sandbox/environment';
import type { GradingContext } from '../context';
import type { MovedFiles } from './spare-files';

type Times = NonNullable<Folder['times']>;

/** Enough for a `make` that knows only whole seconds. */
const STEP_MS = 2000;
/** Setting a time rounds it. */
const ROUNDING_MS = 0.01;

/** Every copy of a delivery gets the same times, so that a file which is moved from one to the next need not be dated. */
const firstCopied = new WeakMap<Folder['entries'], number>();
const findCopyTime = ({ entries }: Folder): number => getOrCompute(firstCopied, entries, Date.now);

export function setFileTime(file: string, time: number): void {
  fs.lutimesSync(file, time / 1000, time / 1000);
}

function setTreeTime(file: string, time: number): void {
  const stat = tryLstat(file);
  if (stat?.isDirectory()) for (const child of fs.readdirSync(file)) setTreeTime(path.join(file, child), time);
  if (stat) setFileTime(file, time);
}

/** For a delivery with no times: what it changed is newer than the rest, and its sources are newer than its builds. */
function guessTimes(delivery: Folder, changed: Set<string>, copy: string): Times {
  const now = findCopyTime(delivery);
  const stepsBack = (name: string): number => {
    if (!changed.has(name)) return 4;
    const file = path.join(copy, name);
    const isFile = hasRealParents(copy, name) && tryLstat(file)?.isFile();
    return isFile && isBinary(readFileStart(file, 8000)) ? 2 : 1;
  };
  return new Map([...delivery.entries.keys()].map((name) => [name, { mtime: now - stepsBack(name) * STEP_MS }]));
}

/** A file that replaced the delivery's own, such as a restored test, has to be newer than what was built from that. */
function adjustTimes(delivery: Folder, times: Times, { workspace, checks }: GradingContext): Times {
  const { entries, root } = delivery;
  const sources = root !== undefined && root === workspace.root ? [checks] : [workspace, checks];
  const tasks = new Set(sources.flatMap((folder) => [...folder.entries.values()]));
  const mtime = findCopyTime(delivery);
  const replaced = [...entries].filter(
    ([name, entry]) =>
      !times.has(name) || tasks.has(entry) || (entry.kind === 'file' && !entry.content.oid && !entry.content.locate),
  );
  if (replaced.length === 0) return times;
  return new Map([...times, ...replaced.map(([name]) => [name, { mtime }] as const)]);
}

/**
 * `setUpPaths` are what the task's set-up command made, and are dated before the delivery's first change. A file that is
 * dated loses its stamp in `moved`.
 */
export function setCopyTimes(
  copy: string,
  delivery: Folder,
  context: GradingContext,
  setUpPaths: string[],
  moved?: MovedFiles,
): void {
  const { workspace } = context;
  const { entries } = delivery;
  const changes = delivery.times && setUpPaths.length === 0 ? [] : diffFolders(workspace, delivery, entries.keys());
  const changed = new Set(changes.map((change) => change.path));
  const times = delivery.times ? adjustTimes(delivery, delivery.times, context) : guessTimes(delivery, changed, copy);
  const reachable = new Map<string, boolean>();
  const date = (name: string, set: (file: string) => void): void => {
    moved?.delete(name);
    try {
      if (getOrCompute(reachable, parentPath(name), () => hasRealParents(copy, name))) set(`${copy}/${name}`);
    } catch (error) {
      if (!hasErrorCode(error, 'ENOENT')) throw error;
    }
  };
  for (const [name, { mtime }] of times)
    if (Math.abs((moved?.get(name)?.mtimeMs ?? Infinity) - mtime) > ROUNDING_MS)
      date(name, (file) => setFileTime(file, mtime));

  const first = [...changed].reduce((time, name) => Math.min(time, times.get(name)?.mtime ?? time), Date.now());
  for (const name of setUpPaths) date(name, (file) => setTreeTime(file, first - STEP_MS));
  if (setUpPaths.length === 0) return;
  for (const name of changed) date(name, (file) => setFileTime(file, times.get(name)?.mtime ?? Date.now()));
}
