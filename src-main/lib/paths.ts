// Paths as the recording machine wrote them, whatever system reads them now. All results use forward slashes.
import { escapeRegExp } from './words';

export function isWindowsPath(path: string): boolean {
  return /^([a-z]:([\\/]|$)|\\\\|\/\/[^/])/i.test(path);
}

const isResolved = (path: string): boolean => path.startsWith('/') && !/\/\.{0,2}(\/|$)/.test(path);

/** The absolute form of `path`, without `.` and `..`. */
export function resolveRecorded(cwd: string, path: string): string {
  if (isResolved(path) && !isWindowsPath(cwd)) return path;
  const windows = isWindowsPath(cwd) || /^[a-z]:[\\/]/i.test(path);
  const normalize = (text: string): string =>
    windows
      ? text
          .replaceAll('\\', '/')
          .replace(/^\/\/\?\//, '')
          .replace(
            /^\/?([a-z]):(?=\/|$)|^\/([a-z])(?=\/)/i,
            (_, a?: string, b?: string) => `${(a ?? b)?.toUpperCase()}:`,
          )
      : text;
  const given = normalize(path);
  const whole = given.startsWith('/') || (windows && /^[A-Z]:/.test(given)) ? given : `${normalize(cwd)}/${given}`;
  const start = windows ? (/^([A-Z]:|\/(?=\/))/.exec(whole)?.[0] ?? '') : '';
  const names: string[] = [];
  for (const name of whole.slice(start.length).split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return `${start}/${names.join('/')}`;
}

/** Windows and macOS treat two spellings of a name as one file. */
export function ignoresCase(root: string): boolean {
  return isWindowsPath(root) || /^\/(Users|Volumes|private)\//.test(root);
}

/** A resolved path relative to `root`: '' for the root itself, undefined for anything outside it. */
export function relativeToRoot(root: string, path: string): string | undefined {
  const prefix = root.endsWith('/') ? root : `${root}/`;
  const start = `${path}/`.slice(0, prefix.length);
  const inside = start === prefix || (ignoresCase(root) && start.toLowerCase() === prefix.toLowerCase());
  return inside ? path.slice(prefix.length) : undefined;
}

/** Most paths are like this, and need no closer look. */
const PLAIN_PATH = /^\w[\w.-]*(?:\/\w[\w.-]*)*$/;

/** Whether a relative path names something inside a folder, and outside any `.git`. */
export function isWorkspacePath(path: string): boolean {
  if (PLAIN_PATH.test(path)) return true;
  if (path.includes('\0') || !path.isWellFormed()) return false;
  // macOS ignores these characters in a name, and Windows ignores closing dots, spaces and a `:stream`.
  const names = path.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, '').split(/[\\/]/);
  return names.every((name) => !/^(\.{0,2}|(\.git|git~1)[. ]*(:.*)?)$/is.test(name));
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The folders above a relative path, nearest first, ending with '' for the root. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  while (path !== '') folders.push((path = parentPath(path)));
  return folders;
}

export function comparePaths(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** Rewrites mentions of the recorded project folder as relative paths. */
export function withRelativePaths(text: string, root: string): string {
  if (/^([a-z]:)?\/*$/i.test(root)) return text;
  const folder = root.split('/').map(escapeRegExp).join('[\\\\/]');
  const name = '[\\p{L}\\p{N}_~@+-]';
  const mention = `(?<![\\w.~/-])(?:file://)?${folder}(?!${name}|\\.${name})([\\\\/]+(?=[^\\s'"\`)\\]]))?`;
  const pattern = new RegExp(mention, isWindowsPath(root) ? 'giu' : 'gu');
  return text.replace(pattern, (_, slash?: string) => (slash ? '' : '.'));
}
