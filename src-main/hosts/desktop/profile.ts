// Which library the window shows, and where Chromium keeps its own files for it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

/** The library that --library or the environment names, if any. Other arguments are Electron's or Chromium's. */
export function parseLibraryArg(argv: string[], env: NodeJS.ProcessEnv): string | undefined {
  const { values } = parseArgs({ args: argv, options: { library: { type: 'string' } }, strict: false });
  const folder = typeof values.library === 'string' && values.library ? values.library : env.CUTPOINT_LIBRARY;
  return folder ? path.resolve(folder) : undefined;
}

/**
 * Electron's default would, on macOS, be the default library's own folder. Also, only one instance runs per profile,
 * so each library needs its own, or asking for a second library would bring up the window of the first.
 */
export function ensureProfileFolder(appData: string, library: string | undefined): string {
  const name = library ? createHash('sha256').update(library).digest('hex').slice(0, 12) : 'default';
  const folder = path.join(appData, 'cutpoint-window', name);
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}
