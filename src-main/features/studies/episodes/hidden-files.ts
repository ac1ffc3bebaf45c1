// Keeps the answers from an agent in an episode: it may read the workflow's code, but no file with measurements.
import path from 'node:path';
import { errorCode, isWithin, realPath, tryStat } from '../../../lib/node/disk';
import {
  type Folder,
  type FolderEntry,
  hashContent,
  readBlocks,
  sha256Hex,
  toFolder,
} from '../../../platform/folders/folder';
import { scanFolder } from '../../../platform/folders/scan';
import type { Library } from '../../../platform/library/library';
import { isUnder, parsePathPattern } from '../../grading/path-pattern';
import { addMeasurementFile, listMeasurementFiles, type MeasurementFile } from './store';

/** Only code is shown: with the data an agent could run the workflow, and notes, notebooks and logs hold results. */
const CODE =
  /(\.(py|pyx|r|jl|m|[cm]?[jt]sx?|sh|bash|c|cc|cpp|cu|h|hpp|go|rs|java|kt|scala|rb|pl|lua|sql|swift|toml|ya?ml|cfg|ini)|(^|\/)(makefile|dockerfile|requirements\.txt)|(^|\/)conf[^/]*(\/.*)?\.json)$/i;

/** Records a file that holds measurements, so that episodes hide it and its copies. */
export function recordMeasurementFile(library: Library, given: string): void {
  const file = realPath(given);
  addMeasurementFile(library, { path: file, size: tryStat(file)?.size, sha256: sha256Hex(readBlocks(file)) });
}

/** The same for an export that is downloaded or printed. Its path is unknown, so it is recognised by its hash. */
export function recordMeasurementText(library: Library, text: string): void {
  const printed = text.replaceAll('\r\n', '\n').replace(/\n?$/, '\n');
  for (const form of [text, printed])
    addMeasurementFile(library, { path: '', size: Buffer.byteLength(form), sha256: sha256Hex([form]) });
}

/** The surfaces and exports that the library has recorded, and any copies of them. */
export class MeasurementFiles {
  private readonly files: MeasurementFile[];

  constructor(private readonly library: Library) {
    // A file may have been edited since, and copies of both versions have to be hidden.
    for (const { path: file } of listMeasurementFiles(library))
      if (tryStat(file)?.isFile()) recordMeasurementFile(library, file);
    this.files = listMeasurementFiles(library);
  }

  private isCopy(entry: FolderEntry): boolean {
    return (
      entry.kind === 'file' &&
      this.files.some(({ size, sha256 }) => size === entry.content.size && sha256 === hashContent(entry.content))
    );
  }

  /** The paths to hide from an agent that may read `allowed`. `.git` folders may hold old versions of a surface. */
  findPathsToHide(allowed: string[]): { hidden: string[]; warnings: string[] } {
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

  /** Splits a workflow into the code that the agent gets, and the rest, of which it is told names and sizes. */
  split(
    { entries, root }: Folder,
    patterns: string[] | undefined,
  ): { code: Folder; data: [name: string, size: number][] } {
    const matchers = patterns?.map(parsePathPattern);
    const isCode = (name: string): boolean =>
      matchers ? matchers.some(({ literal, glob }) => isUnder(literal, name) || glob?.matches(name)) : CODE.test(name);
    const isHidden = (name: string): boolean =>
      root !== undefined && isWithin(this.library.folder, path.join(root, name));
    const code = toFolder();
    const data = [] as [string, number][];
    for (const [name, entry] of entries) {
      if (entry.kind !== 'file' || isHidden(name) || this.isCopy(entry)) continue;
      if (isCode(name)) code.entries.set(name, entry);
      else data.push([name, entry.content.size]);
    }
    return { code, data };
  }
}
