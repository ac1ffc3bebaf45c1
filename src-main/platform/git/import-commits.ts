// Makes commits from files in memory, with `git fast-import`.
import type { FolderEntry } from '../folders/folder';
import type { Git } from './run';

export interface NewCommit {
  message: string;
  time: number;
  /** Undefined for a file that it removes. */
  changes: Map<string, FolderEntry | undefined>;
}

const REF = 'refs/cutpoint/new';

const encodeData = (bytes: Buffer): Buffer[] => [Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from('\n')];

function encodeChange([path, entry]: [string, FolderEntry | undefined]): Buffer[] {
  const quoted = `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const header = (mode: number): Buffer => Buffer.from(`M ${mode} inline ${quoted}\n`);
  if (!entry) return [Buffer.from(`D ${quoted}\n`)];
  if (entry.kind === 'link') return [header(120000), ...encodeData(Buffer.from(entry.target))];
  return [header(entry.executable ? 100755 : 100644), ...encodeData(entry.content.read())];
}

/** Each is the child of the one before, and the first of `parent`. Returns the id of the last. */
export function importCommits(git: Git, parent: string | undefined, commits: NewCommit[]): string {
  const stream = commits.flatMap(({ message, time, changes }, at) => [
    Buffer.from(`commit ${REF}\ncommitter Cutpoint <> ${Math.floor(time / 1000)} +0000\n`),
    ...encodeData(Buffer.from(`${message}\n`)),
    Buffer.from(at === 0 && parent ? `from ${parent}\n` : ''),
    ...[...changes].flatMap(encodeChange),
  ]);
  git(['fast-import', '--quiet'], Buffer.concat(stream));
  return git(['rev-parse', REF]).toString().trim();
}
