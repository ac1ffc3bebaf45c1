// Which files and folders are worth a look when searching for logs.
import path from 'node:path';
import { LOG_FORMATS } from '../formats';

export const isLineLogName = (file: string): boolean => /\.jsonl(\.zst)?$/i.test(file);
export const isDocumentName = (file: string): boolean => /\.json$/i.test(file);

export function isDatabaseName(file: string): boolean {
  return LOG_FORMATS.some(({ database }) => database?.fileName.test(path.basename(file)));
}

export const isLogName = (file: string): boolean => isLineLogName(file) || isDocumentName(file) || isDatabaseName(file);

export function isSkippedLogFolder(folder: string): boolean {
  return LOG_FORMATS.some(({ skippedFolders }) => skippedFolders?.test(folder.replaceAll(path.sep, '/')));
}
