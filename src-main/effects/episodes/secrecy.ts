// What an agent may read in an episode: the workflow's code, and no file that holds measurements.
import path from 'node:path';
import { isUnder, parsePathPattern } from '../../grading/path-pattern';
import { errorCode, isWithin, realPath, statOf } from '../../platform/disk';
import { blocksOf, type Folder, type FolderEntry, folderOf, hashContent, sha256Of } from '../../platform/folder';
import type { Library } from '../../platform/library/library';
import { scanFolder } from '../../platform/scan';

/** With the data, an agent could run the workflow itself. Notes, notebooks and logs often hold results. */
const CODE =
  /(\.(py|pyx|r|jl|m|[cm]?[jt]sx?|sh|bash|c|cc|cpp|cu|h|hpp|go|rs|java|kt|scala|rb|pl|lua|sql|swift|toml|ya?ml|cfg|ini)|(^|\/)(makefile|dockerfile|requirements\.txt)|(^|\/)conf[^/]*(\/.*)?\.json)$/i;

interface SecretFile {
  path: string;
  size: number;
  sha256: string;
}

export function rememberSecretFile({ db }: Library, given: string): void {
  const file = realPath(given);
  db.prepare('INSERT OR IGNORE INTO study_files VALUES (?, ?, ?)').run(
    file,
    statOf(file)?.size,
    sha256Of(blocksOf(file)),
  );
}

/** For an export that is saved where Cutpoint cannot see, and so is known by its bytes alone, as it is or as printed. */
export function rememberSecretText({ db }: Library, text: string): void {
  const insert = db.prepare(`INSERT OR IGNORE INTO study_files VALUES ('', ?, ?)`);
  const printed = text.replaceAll('\r\n', '\n').replace(/\n?$/, '\n');
  for (const form of [text, printed]) insert.run(Buffer.byteLength(form), sha256Of([form]));
}

/** The surfaces and exports that the library knows of, wherever a copy of one lies. */
export class Secrets {
  private readonly files: SecretFile[];

  constructor(private readonly library: Library) {
    const known = library.db.prepare<[], SecretFile>('SELECT path, size, sha256 FROM study_files').all();
    // One that was edited since has copies of both kinds.
    for (const { path: file } of known) if (statOf(file)?.isFile()) rememberSecretFile(library, file);
    this.files = library.db.prepare<[], SecretFile>('SELECT path, size, sha256 FROM study_files').all();
  }

  private isCopy(entry: FolderEntry): boolean {
    return (
      entry.kind === 'file' &&
      this.files.some(({ size, sha256 }) => size === entry.content.size && sha256 === hashContent(entry.content))
    );
  }

  /** Every path to hide from an agent that may read the `allowed` folders. A repository may hold a surface's past. */
  placesIn(allowed: string[]): { hidden: string[]; warnings: string[] } {
    const files = this.files.flatMap((file) => file.path || []);
    const warnings = [] as string[];
    for (const folder of allowed) {
      try {
        for (const [name, entry] of scanFolder(folder).entries)
          if (this.isCopy(entry)) files.push(path.join(folder, name));
      } catch (error) {
        if (errorCode(error) !== 'too-large') throw error;
        warnings.push(`${folder} is too large to search for copies of the surface.`);
      }
    }
    const repositories = (file: string): string[] =>
      file === path.dirname(file) ? [] : [path.join(path.dirname(file), '.git'), ...repositories(path.dirname(file))];
    return { hidden: [...files, ...files.flatMap(repositories)], warnings };
  }

  /** Splits a workflow into the files that the agent gets, and the rest, of which it learns names and sizes. */
  split(
    { entries, root }: Folder,
    patterns: string[] | undefined,
  ): { code: Folder; data: [name: string, size: number][] } {
    const matchers = patterns?.map(parsePathPattern);
    const isCode = (name: string): boolean =>
      matchers ? matchers.some(({ literal, glob }) => isUnder(literal, name) || glob?.matches(name)) : CODE.test(name);
    const isHidden = (name: string): boolean =>
      root !== undefined && isWithin(this.library.folder, path.join(root, name));
    const code = folderOf();
    const data = [] as [string, number][];
    for (const [name, entry] of entries) {
      if (entry.kind !== 'file' || isHidden(name) || this.isCopy(entry)) continue;
      if (isCode(name)) code.entries.set(name, entry);
      else data.push([name, entry.content.size]);
    }
    return { code, data };
  }
}
