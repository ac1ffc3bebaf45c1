// What the `path` of a check means: a file, a folder or a glob.
import picomatch from 'picomatch';

export interface PathPattern {
  /** The path read as a plain name. The whole folder is ''. */
  literal: string;
  glob?: {
    /** The leading folders that hold no glob character. */
    base: string;
    /** Whether it can match below the entries of `base`. */
    deep: boolean;
    matches(path: string): boolean;
  };
  /** Every name that it spells out. A dependency folder is searched only if it is among them. */
  names: Set<string>;
  /** Whether it matches that name by more than a bare `*`. A junk file such as `.DS_Store` is matched only then. */
  matchesExplicitly: (name: string) => boolean;
}

const GLOB = /[*?[{]|[+@!]\(/;
const EXTGLOB = /[*?+@!]\(/;

const splitPath = (path: string): string[] => path.split('/').filter((name) => name !== '' && name !== '.');

export function parsePathPattern(given: string): PathPattern {
  // A backslash separates folders, as on Windows, unless it takes a bracket's meaning away.
  const segments = splitPath(given.normalize().replace(/\\(?![[\]{}()])/g, '/'));
  const text = segments.join('/');
  const literal = text.replaceAll('\\', '');
  const names = new Set([...segments, ...text.split(/[/{},()|]/)]);
  const first = segments.findIndex((name) => GLOB.test(name));
  const matchesExplicitly = (name: string): boolean =>
    segments.some((segment) => {
      if (segment === name) return true;
      // macOS's `._name` files have the extension of the file that they belong to.
      if (name.startsWith('._') && !segment.includes('._')) return false;
      return /[^*]/.test(segment) && picomatch.isMatch(name, segment, { dot: true, nonegate: true });
    });
  if (first < 0) return { literal, names, matchesExplicitly };

  // picomatch would read the parentheses in `plot (final)*.png` as a group, and let `out/**` match `out` itself.
  const source = (EXTGLOB.test(text) ? text : text.replace(/(?<!\\)[()|]/g, '\\$&')).replace(/\/\*\*$/, '/**/*');
  const matches = picomatch(source, { dot: true, nonegate: true, windows: false, posix: true, flags: 's' });
  const base = segments.slice(0, first).join('/').replaceAll('\\', '');
  const deep = first < segments.length - 1 || text.includes('**');
  return { literal, names, matchesExplicitly, glob: { base, deep, matches: (path) => path !== '' && matches(path) } };
}

export function isUnder(folder: string, path: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}
