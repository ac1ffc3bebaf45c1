import fs from 'node:fs';
import { readTextFile } from '../../platform/disk';
import { decodeText, withLineFeeds } from '../../platform/text';

/** The text of a file that a command names, however it was saved. `-` is standard input. */
export function readGiven(file: string): string {
  return withLineFeeds(file === '-' ? decodeText(fs.readFileSync(0)) : readTextFile(file, 'The file'));
}
