// Resolves the paths in a command, which may have wildcards and holes, to the files that they may stand for.
import { baseName, parentPath } from '../../../lib/paths';
import type { PathIndex } from '../evidence/path-index';
import type { PathTarget } from '../evidence/steps';
import { ANY_CHARACTER, hasHole, HOLE, isLiteral, type ShellEffect } from './effects';

const hasManyWildcards = (word: string): boolean => word.split(/[\ufdd0\ufdd1]+/).length > 5;
export const isTooVague = (word: string): boolean => hasHole(word) || hasManyWildcards(word);

/** The files that a recorded path with wildcards or holes may stand for. Undefined if that could be any file. */
export function toPathTarget(pathIndex: PathIndex, recorded: string): PathTarget | undefined {
  const anywhere = recorded.startsWith(HOLE);
  const name = anywhere ? baseName(recorded) : pathIndex.nameFor(recorded);
  if (isLiteral(name) && !anywhere) return { path: name };
  if (anywhere && /^[.\ufdd0-\ufdd2]*$/.test(name)) return undefined;
  // Matching takes longer with each wildcard. Past a few, the folder that they begin in stands for them.
  if (hasManyWildcards(name))
    return anywhere ? undefined : { path: parentPath(name.split(/[\ufdd0-\ufdd2]/, 1)[0] ?? '') };
  const glob = name
    .replace(/[\\*?[\]()!+@|{}]/g, '\\$&')
    .replace(/[\ufdd0\ufdd1]+/g, '*')
    .replaceAll(ANY_CHARACTER, '?');
  return { glob: anywhere ? `**/${glob}` : glob };
}

/** Where a command may have left old mtimes. Undefined for anywhere: a hole may hold `..`, or the path the project. */
export function backdatingTarget(pathIndex: PathIndex, recorded: string): PathTarget | undefined {
  const containsProject = `${pathIndex.root}/`.startsWith(`${recorded.replace(/\/$/, '')}/`);
  if (!isLiteral(recorded) || containsProject) return undefined;
  const path = pathIndex.resolveLinks(pathIndex.nameFor(recorded));
  // A path outside may lead into the project through a link that we cannot see, and then ends like one inside.
  const endings = path.startsWith('/') ? path.split('/').map((_, at, names) => names.slice(at + 1).join('/')) : [];
  return {
    path: endings.find((ending) => ending !== '' && (pathIndex.isFile(ending) || pathIndex.isFolder(ending))) ?? path,
  };
}

/** The paths that an operation may have changed, and those where it may have left old mtimes. */
export function touchedPaths(effect: ShellEffect): { changed: string[]; moved: string[] } {
  switch (effect.kind) {
    case 'transfer': {
      const { sources, to, into, move, keepsTimes } = effect;
      const inside = sources.map((source) => `${to}/${baseName(source)}`);
      const changed = [...(into === false ? [] : inside), ...(into ? [] : [to]), ...(move ? sources : [])];
      return { changed, moved: keepsTimes ? changed : [] };
    }
    case 'link':
      return { changed: [effect.path], moved: [effect.path] };
    case 'write':
    case 'rewrite':
    case 'remove':
      return { changed: [effect.path], moved: [] };
    default:
      return { changed: [], moved: [] };
  }
}
