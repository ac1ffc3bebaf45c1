// Where the library and Cutpoint's own files are on disk.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';

export function resolveLibraryFolder(given?: string): string {
  return path.resolve(given || process.env.CUTPOINT_LIBRARY || envPaths('cutpoint', { suffix: '' }).data);
}

/** A file of the installed package, found from the source and from the bundle alike. */
export function packageFile(...names: string[]): string {
  let folder = path.dirname(fileURLToPath(import.meta.url));
  while (!fs.existsSync(path.join(folder, 'package.json'))) {
    if (folder === path.dirname(folder)) throw new Error("Cutpoint's own package folder was not found.");
    folder = path.dirname(folder);
  }
  return path.join(folder, ...names);
}
