// The files of submodules, from the objects that the project has of the commits that it pinned.
import { foldersAbove } from '../../model/paths';
import type { ObjectReader, TreeFiles } from '../../platform/git/objects';

export class Submodules {
  /** For each submodule, the commit that it is pinned to from a tree of the series on. */
  private readonly pins = new Map<string, { index: number; commit: string }[]>();
  private readonly trees = new Map<string, TreeFiles | undefined>();

  constructor(private readonly reader: ObjectReader) {}

  readonly notePin = (path: string, commit: string, index: number): void => {
    this.pins.set(path, [...(this.pins.get(path) ?? []), { index, commit }]);
  };

  get folders(): string[] {
    return [...this.pins.keys()];
  }

  /** Every path that a pinned commit has, from the top of the project. */
  get paths(): string[] {
    return [...this.pins].flatMap(([folder, pins]) =>
      pins.flatMap(({ commit }) => [...(this.filesOf(commit)?.keys() ?? [])].map((path) => `${folder}/${path}`)),
    );
  }

  /** The submodule that holds a path, if there ever is one. */
  around(path: string): string | undefined {
    return this.pins.size === 0 ? undefined : foldersAbove(path).find((folder) => this.pins.has(folder));
  }

  /** Undefined if the project lacks the commit that the tree at that index pins. */
  filesAt(folder: string, index: number): TreeFiles | undefined {
    const pin = this.pins.get(folder)?.findLast((one) => one.index <= index);
    return pin && this.filesOf(pin.commit);
  }

  private filesOf(commit: string): TreeFiles | undefined {
    if (!this.trees.has(commit)) this.trees.set(commit, this.read(commit));
    return this.trees.get(commit);
  }

  private read(commit: string): TreeFiles | undefined {
    const tree = this.reader.resolve([commit], 'tree').get(commit);
    if (tree === undefined) return undefined;
    const nested = new Map<string, string>();
    const files = this.reader.files(tree, { onSubmodule: (path, pinned) => nested.set(path, pinned) });
    for (const [folder, pinned] of nested) {
      files.delete(folder);
      for (const [path, entry] of this.filesOf(pinned) ?? []) files.set(`${folder}/${path}`, entry);
    }
    return files;
  }
}
