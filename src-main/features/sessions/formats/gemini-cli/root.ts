// A Gemini CLI log names its project only by a hash, so the folder is pieced together from what else there is.
import path from 'node:path';
import { decodeText } from '../../../../lib/node/text';
import { isWindowsPath, parentPath, resolveRecorded } from '../../../../lib/paths';
import { sha256Hex } from '../../../../platform/folders/folder';
import { contentText, fields, type JsonFields, list, objects, string, strings } from '../../files/json';
import { hasLogFile, type LogFiles, readWholeFile } from '../../files/log-files';
import { UNKNOWN_ROOT } from '../../format';
import { isGeminiHeader, listGeminiMessages, toolResponseText } from './messages';

const IN_CONTEXT = /(?:\*\*Workspace Directories:\*\*\s*- |I'm currently working in the directory: )(.+)/;
const IN_RESPONSE =
  /^Successfully (?:overwrote file|created and wrote to new file|modified file): (.+?)(?:\.$|\. | \(\d+ replacements)/;

const isAbsolute = (name: string): boolean => name.startsWith('/') || isWindowsPath(name);

function parentFolders(file: string): string[] {
  const folders: string[] = [];
  for (let at = parentPath(file); at.includes('/'); at = parentPath(at)) folders.push(at);
  return folders;
}

/** For each call on a file: the path as the LLM gave it, and the absolute one if the log has that. */
function listFilePaths(messages: JsonFields[]): { given: string; absolute: string }[] {
  return messages
    .flatMap((message) => objects(message.toolCalls))
    .flatMap((call) => {
      const given = string(fields(call.args).file_path ?? fields(call.args).absolute_path) ?? '';
      const reported = string(fields(call.resultDisplay).filePath) ?? IN_RESPONSE.exec(toolResponseText(call))?.[1];
      const absolute = [reported ?? '', given].find(isAbsolute);
      return absolute === undefined ? [] : { given, absolute: resolveRecorded('/', absolute) };
    });
}

export function findGeminiRoot(rows: JsonFields[], log: string, files: LogFiles): string {
  const header = rows.find(isGeminiHeader) ?? {};
  const messages = rows.flatMap(listGeminiMessages);
  const marker = path.join(path.dirname(log), '..', '.project_root');
  const marked = path.basename(path.dirname(log)) === 'chats' && hasLogFile(files, marker);
  const stated = strings([
    marked && decodeText(readWholeFile(files, marker)),
    IN_CONTEXT.exec(contentText(messages[0]?.content))?.[1],
    list(header.directories)[0],
  ])
    .map((folder) => folder.trim())
    .filter(isAbsolute)
    .map((folder) => resolveRecorded('/', folder));

  const paths = listFilePaths(messages);
  const hasHash = (folder: string): boolean =>
    [folder, folder.replaceAll('/', '\\')].some((spelling) => sha256Hex([spelling]) === header.projectHash);
  const hashed = [...new Set([...stated, ...paths.flatMap(({ absolute }) => parentFolders(absolute))])].find(hasHash);
  const implied = (): string | undefined =>
    paths
      .filter(({ given }) => given !== '' && !isAbsolute(given) && !given.includes('..'))
      .flatMap(({ given, absolute }) =>
        parentFolders(absolute).filter((folder) => resolveRecorded(folder, given) === absolute),
      )[0];
  // The marker of a Windows project is in lower case, and the log's own spelling is the better one.
  const [first] = stated;
  const spelled =
    first && isWindowsPath(first) ? stated.findLast((folder) => folder.toLowerCase() === first.toLowerCase()) : first;
  return hashed ?? spelled ?? implied() ?? UNKNOWN_ROOT;
}
