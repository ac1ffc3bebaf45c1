// The processes that a command has started, and the memory that they hold.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

const LINUX = process.platform === 'linux';

/** Empty for a process that has ended, or that is not ours to look at. */
function procFile(id: number | string, name: string): string {
  try {
    return fs.readFileSync(`/proc/${id}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

type Row = [id: number, parent: number, kilobytes?: number];

function processTable(): Row[] {
  if (LINUX) {
    const ids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return ids.map((id) => [Number(id), Number(/^.*\) \S (\d+) /s.exec(procFile(id, 'stat'))?.[1])]);
  }
  try {
    const columns = ['-o', 'pid=', '-o', 'ppid=', '-o', 'rss='];
    const table = execFileSync('/bin/ps', ['-A', ...columns], { encoding: 'utf8', stdio: 'pipe' });
    return [...table.matchAll(/(\d+) +(\d+) +(\d+)/g)].map((row) => row.slice(1).map(Number) as Row);
  } catch {
    return [];
  }
}

/** Finds the children that made a process group of their own too, which a signal to the group would miss. */
export function descendantsOf(root: number, table = processTable()): number[] {
  const found = new Set([root]);
  for (const ancestor of found) for (const [id, parent] of table) if (parent === ancestor) found.add(id);
  return [...found];
}

/** The file systems in memory that a process sees: their places, by device. */
function memoryMounts(id: number | 'self'): Map<string, string> {
  const rows = procFile(id, 'mountinfo').matchAll(/^\d+ \d+ (\S+) \S+ (\S+) .* - tmpfs /gm);
  return new Map([...rows].map(([, device = '', place = '']) => [device, place]));
}

/** What lies in the sandbox's own `/tmp`, `/dev/shm` and the like, which belongs to no process. */
function inMemoryFiles(ids: number[]): number {
  const counted = new Set(memoryMounts('self').keys());
  let bytes = 0;
  // The outermost are the sandbox's helpers, and the innermost may have ended by now.
  for (const id of ids.slice(0, 8)) {
    for (const [device, place] of memoryMounts(id)) {
      try {
        const mount = `/proc/${id}/root${place}`;
        const [major = 0, minor = 0] = device.split(':').map(Number);
        // Another mount may lie over it.
        const isOnTop = fs.statSync(mount).dev === (minor & 0xff) + major * 0x100 + (minor >> 8) * 0x100000;
        if (counted.has(device) || !isOnTop) continue;
        const { blocks, bfree, bsize } = fs.statfsSync(mount);
        bytes += (blocks - bfree) * bsize;
        counted.add(device);
      } catch {
        // It has ended, or is not ours to look at.
      }
    }
  }
  return bytes;
}

export function holdsMoreThan(root: number, bytes: number): boolean {
  const table = processTable();
  const ids = descendantsOf(root, table);
  if (!LINUX) return table.reduce((sum, [id, , size = 0]) => sum + (ids.includes(id) ? size * 1024 : 0), 0) > bytes;
  const total = (file: string, fields: RegExp): number =>
    ids
      .flatMap((id) => [...procFile(id, file).matchAll(fields)])
      .reduce((sum, [, size]) => sum + Number(size) * 1024, 0);
  const room = bytes - inMemoryFiles(ids);
  // The first count is quick, but has the pages that forked workers share once for each of them.
  return (
    total('status', /^Vm(?:RSS|Swap):\s+(\d+)/gm) > room && total('smaps_rollup', /^(?:Swap)?Pss:\s+(\d+)/gm) > room
  );
}
