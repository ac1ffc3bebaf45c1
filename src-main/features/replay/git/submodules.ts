// The files of submodules, read from the commits that the project pins them to.
import { getOrCompute } from '../../../lib/maps';
import { foldersAbove } from '../../../lib/paths';
import type { GitObjectReader, TreeFiles } from '../../../platform/git/objects';

export class Submodules {
  /** For each submodule, the commit that it is pinned to from a tree of the series on. */
  private readonly pins = new Map<string, { index: number; commit: string }[]>();
  private readonly trees = new Map<string, TreeFiles | undefined>();

  constructor(private readonly reader: GitObjectReader) {}

  readonly notePin = (path: string, commit: string, index: number): void => {
    getOrCompute(this.pins, path, () => []).push({ index, commit });
  };

  get folders(): string[] {
    return [...this.pins.keys()];
  }

  /** Every path that a pinned commit has, from the top of the project. */
  get paths(): string[] {
    return [...this.pins].flatMap(([folder, pins]) =>
      pins.flatMap(({ commit }) => [...(this.loadFiles(commit)?.keys() ?? [])].map((path) => `${folder}/${path}`)),
    );
  }

  /** The submodule that holds a path, if there ever is one. */
  findContaining(path: string): string | undefined {
    return this.pins.size === 0 ? undefined : foldersAbove(path).find((folder) => this.pins.has(folder));
  }

  /** Undefined if the project lacks the commit that the tree at that index pins. */
  filesAt(folder: string, index: number): TreeFiles | undefined {
    const pin = this.pins.get(folder)?.findLast((candidate) => candidate.index <= index);
    return pin && this.loadFiles(pin.commit);
  }

  private loadFiles(commit: string): TreeFiles | undefined {
    return getOrCompute(this.trees, commit, () => this.read(commit));
  }

  private read(commit: string): TreeFiles | undefined {
    const tree = this.reader.resolve([commit], 'tree').get(commit);
    if (tree === undefined) return undefined;
    const nested = new Map<string, string>();
    const files = this.reader.files(tree, { onSubmodule: (path, pinned) => nested.set(path, pinned) });
    for (const [folder, pinned] of nested) {
      files.delete(folder);
      for (const [path, entry] of this.loadFiles(pinned) ?? []) files.set(`${folder}/${path}`, entry);
    }
    return files;
  }
}
