// A Cursor transcript does not name its project folder, so that is pieced together from the paths in its tool calls.
import { isWindowsPath, parentPath, relativeToRoot, resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, objects, parseFields, string, strings } from '../../files/json';
import { hasLogFile, type LogFiles, readWholeFile } from '../../files/log-files';
import { UNKNOWN_ROOT } from '../../format';
import { findOpeningFolder } from '../../tools/terminal-folder';
import { parseEdits, toInput } from './tools';

/** Cursor names the folder of a project's data after the project's path. */
const DATA_FOLDER = /\/projects\/([^/]+)\/(?:agent-transcripts|agent-tools|terminals)\//;
const USUAL_SUBFOLDERS = /(\/(src|lib|tests?|docs|scripts))+$/;
const TOO_WIDE = /^([a-z]:)?(\/(tmp|(home|Users)(\/[^/]+)?))?\/?$/i;

/** The side file that lists, relative to the project, the files that a session from a repository changed. */
export const toTouchedListPath = (log: string): string => `${log}.touched`;

const toSlug = (folder: string): string =>
  folder
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');

function withParents(folder: string): string[] {
  const folders: string[] = [];
  for (let at = folder; at.length > 1 && at.includes('/'); at = parentPath(at)) folders.push(at);
  return folders;
}

const toAbsolute = (names: unknown[]): string[] =>
  strings(names).flatMap((name) => (name.startsWith('/') || isWindowsPath(name) ? resolveRecorded('/', name) : []));

function listPaths(rows: JsonFields[]): { changed: string[]; files: string[]; folders: string[] } {
  const blocks = rows.flatMap(({ message }) => objects(fields(message).content));
  const calls = blocks.map((block) => ({ name: string(block.name) ?? '', input: toInput(block), start: 0, end: 0 }));
  const changed = calls.flatMap((call) => parseEdits(call, UNKNOWN_ROOT)?.paths ?? []);
  return {
    changed: changed.filter((file) => !file.startsWith(UNKNOWN_ROOT)),
    files: toAbsolute(calls.map(({ input }) => input.path ?? input.file_path)),
    folders: toAbsolute(
      calls.flatMap(({ input }) => [
        input.working_directory,
        input.target_directory,
        findOpeningFolder(string(input.command) ?? ''),
      ]),
    ),
  };
}

function findByTouchedFiles(changed: string[], log: string, files: LogFiles): string | undefined {
  const list = toTouchedListPath(log);
  if (!hasLogFile(files, list)) return undefined;
  const touched = strings(parseFields(readWholeFile(files, list).toString()).files).sort((a, b) => b.length - a.length);
  for (const name of touched) {
    const file = changed.find((candidate) => candidate.endsWith(`/${name}`));
    if (file) return file.slice(0, -name.length - 1) || undefined;
  }
  return undefined;
}

/** The deepest folder that holds the work, leaving out places that share no more than a home folder with its start. */
function findCommonFolder(folders: string[]): string | undefined {
  const [first, ...others] = folders.filter((folder) => !TOO_WIDE.test(folder) && !folder.includes('/.cursor/'));
  if (first === undefined) return undefined;
  const widen = (common: string, folder: string): string =>
    withParents(common).find((above) => !TOO_WIDE.test(above) && relativeToRoot(above, `${folder}/file`)) ?? common;
  const common = others.reduce(widen, first);
  const above = common.replace(USUAL_SUBFOLDERS, '');
  return TOO_WIDE.test(above) ? common : above;
}

export function findCursorRoot(rows: JsonFields[], log: string, logFiles: LogFiles): string {
  const { changed, files, folders } = listPaths(rows);
  const slugs = [log.replaceAll('\\', '/'), ...files].flatMap((file) => DATA_FOLDER.exec(file)?.[1] ?? []);
  const candidates = [...new Set([...changed, ...files, ...folders])].flatMap(withParents);
  const slug = toSlug(slugs[0] ?? '');
  return (
    candidates.find((folder) => slug !== '' && toSlug(folder) === slug) ??
    findByTouchedFiles(changed, log, logFiles) ??
    findCommonFolder([...changed.map(parentPath), ...folders, ...files.map(parentPath)]) ??
    UNKNOWN_ROOT
  );
}
