// A workspace's file list, encoded as one string. It is sent to the renderer whenever the cut moves, and ten thousand
// objects take far longer to serialise than their text.
import { CERTAINTIES, isDoubtful, type WorkspaceFile } from './workspace';

export interface TreeFile extends Pick<
  WorkspaceFile,
  'path' | 'certainty' | 'writtenIn' | 'changedLater' | 'decision'
> {
  /** The author should review it. */
  doubtful: boolean;
  /** No task can be cut until the author supplies or drops it. */
  blocks: boolean;
}

const DECISIONS = [undefined, 'supplied', 'dropped'] as const;

export function packTree(files: Omit<WorkspaceFile, 'evidence'>[]): string {
  return files
    .map((file) => {
      const { path, certainty, decision, changedLater, conflict, writtenIn } = file;
      const flags = (changedLater ? 1 : 0) + (conflict ? 2 : 0) + (isDoubtful(file) ? 4 : 0);
      return `${CERTAINTIES.indexOf(certainty)}${DECISIONS.indexOf(decision)}${flags}${writtenIn ?? ''} ${path}`;
    })
    .join('\0');
}

export function unpackTree(packed: string): TreeFile[] {
  if (packed === '') return [];
  return packed.split('\0').map((row) => {
    const space = row.indexOf(' ');
    const flags = Number(row[2]);
    return {
      path: row.slice(space + 1),
      certainty: CERTAINTIES[Number(row[0])] ?? 'unknown',
      decision: DECISIONS[Number(row[1])],
      changedLater: (flags & 1) !== 0,
      blocks: (flags & 2) !== 0,
      doubtful: (flags & 4) !== 0,
      writtenIn: space > 3 ? Number(row.slice(3, space)) : undefined,
    };
  });
}

/** How many of a cut's files have each certainty. Those that the author supplied or dropped count as `decided`. */
export interface CutSoundness {
  request: number;
  verified: number;
  inferred: number;
  /** Those of the inferred that some evidence speaks against. */
  doubtful: number;
  unknown: number;
  decided: number;
  /** No task can be cut here until the author supplies or drops a file. */
  refused: boolean;
}

export function countCertainties(request: number, files: Omit<WorkspaceFile, 'evidence'>[]): CutSoundness {
  const soundness = { request, verified: 0, inferred: 0, doubtful: 0, unknown: 0, decided: 0, refused: false };
  for (const file of files) {
    const { certainty, decision, conflict } = file;
    if (certainty === 'inferred' && isDoubtful(file)) soundness.doubtful++;
    soundness[decision ? 'decided' : certainty]++;
    if (conflict) soundness.refused = true;
  }
  return soundness;
}
