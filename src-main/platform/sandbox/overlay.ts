// Overlay mounts let a command write to a shared folder, while what it writes stays its own. Only bubblewrap has them.
import { shellQuote } from './process';

export interface Overlay {
  /** Folders of this machine. A later one covers an earlier one. */
  layers: string[];
  target: string;
  /** Empty folders that take what the command writes, which is otherwise held in memory and lost. */
  kept?: { changes: string; work: string };
}

/** The runtime has no setting for overlays. They go after its own mounts, which end where it makes `/dev`. */
export function withOverlays(line: string, overlays: Overlay[] = []): string {
  if (overlays.length === 0) return line;
  const mounts = overlays.flatMap(({ layers, target, kept }) => [
    ...layers.flatMap((layer) => ['--overlay-src', layer]),
    ...(kept ? ['--overlay', kept.changes, kept.work, target] : ['--tmp-overlay', target]),
  ]);
  const [before, after, ...more] = line.split(' --dev /dev ');
  if (after === undefined || more.length > 0) throw new Error('Overlays cannot be added to this sandbox.');
  return [before, ...mounts.map(shellQuote), '--dev /dev', after].join(' ');
}
