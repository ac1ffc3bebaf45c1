// A chat does not name its project folder. VS Code keeps that beside it, and replies mention it.
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, objects, parseFields, string } from '../../files/json';
import { hasLogFile, type LogFiles, readWholeFile } from '../../files/log-files';
import { UNKNOWN_ROOT } from '../../format';

const STORAGE_FOLDER = /^(.*)[\\/](?:chatSessions|GitHub\.copilot-chat[\\/]transcripts)[\\/][^\\/]+$/;

function parseUriText(uri: string): string | undefined {
  try {
    return decodeURIComponent(new URL(uri).pathname);
  } catch {
    return undefined;
  }
}

/** The recorded path of a URI, which is logged as text or as its parts. */
export function parseUri(uri: unknown): string | undefined {
  const name = typeof uri === 'string' ? parseUriText(uri) : string(fields(uri).path);
  return name?.startsWith('/') ? resolveRecorded('/', name.replace(/^\/(?=[a-z]:)/i, '')) : undefined;
}

function readStoredFolder(log: string, files: LogFiles): unknown {
  const storage = STORAGE_FOLDER.exec(log)?.[1];
  if (storage === undefined) return undefined;
  const file = path.join(storage, 'workspace.json');
  return hasLogFile(files, file) ? parseFields(readWholeFile(files, file).toString()).folder : undefined;
}

export function findWorkspaceFolder(log: string, files: LogFiles, requests: JsonFields[]): string {
  const mentioned = requests.flatMap(({ result, response }) => [
    fields(fields(result).metadata).cacheKey,
    objects(response).find(({ baseUri }) => baseUri)?.baseUri,
  ]);
  const folders = [readStoredFolder(log, files), ...mentioned].map(parseUri);
  return (
    folders.find((folder) => folder !== undefined && folder !== '/' && !/\.(code-workspace|json)$/.test(folder)) ??
    UNKNOWN_ROOT
  );
}
