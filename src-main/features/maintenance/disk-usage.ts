import path from 'node:path';
import { sum } from '../../lib/statistics';
import { measureBytes } from '../recorder/status';
import { listIfExists } from '../recorder/store/snapshot-store';
import type { DiskUsage } from './shared/reports';

const PARTS: Record<string, string> = {
  'library.sqlite': 'Records, copies of logs, the search index and the trash',
  'objects.git': 'Files of projects, tasks and deliveries',
  histories: "Projects' git histories",
  'saved-trees': "Agents' own snapshots",
  recorder: "The recorder's snapshots",
  large: 'Large files of tasks and deliveries',
  environments: "What tasks' set-up commands built",
  sample: "The sample's recording",
};

export function measureDiskUsage(folder: string): DiskUsage {
  const sizes = new Map<string, number>();
  for (const name of listIfExists(folder)) {
    const part = name.replace(/-(wal|shm)$/, '');
    sizes.set(part, (sizes.get(part) ?? 0) + measureBytes(path.join(folder, name)));
  }
  const parts = [...sizes]
    .filter(([, bytes]) => bytes > 0)
    .map(([name, bytes]) => ({ name, bytes, holds: (Object.hasOwn(PARTS, name) && PARTS[name]) || 'Other' }))
    .sort((a, b) => b.bytes - a.bytes);
  return { folder, bytes: sum(parts.map(({ bytes }) => bytes)), parts };
}
