import { buffer } from 'node:stream/consumers';
import { readTextFile } from '../../../lib/node/disk';
import { decodeText, withLineFeeds } from '../../../lib/node/text';

/** The text of a file that a command names, in whatever encoding. `-` is standard input. */
export async function readFileArgument(file: string): Promise<string> {
  return withLineFeeds(file === '-' ? decodeText(await buffer(process.stdin)) : readTextFile(file, 'The file'));
}
