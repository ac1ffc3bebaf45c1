// What a project's `.gitignore` and `.gitattributes` files mean for the evidence that git gives.
import ignore, { type Ignore } from 'ignore';
import { getOrCompute } from '../../../lib/maps';
import { decodeText } from '../../../lib/node/text';
import { foldersAbove, parentPath } from '../../../lib/paths';
import type { FolderEntry } from '../../../platform/folders/folder';
import { ABSENT, type ObservedFile, PRESENT } from '../evidence/steps';
import type { LfsObjects } from './lfs';
import type { TreeEntry } from './trees';

/** Patterns as in `.gitignore`. Rules change over a session, so a path counts if any version matches it. */
class PathPatterns {
  private readonly byFolder = new Map<string, Ignore[]>();
  private readonly answers = new Map<string, boolean>();

  add(file: string, entry: FolderEntry, pick: (text: string) => string = (text) => text): void {
    if (entry.kind === 'file') this.addText(parentPath(file), pick(decodeText(entry.content.read())));
  }

  addText(folder: string, text: string): void {
    getOrCompute(this.byFolder, folder, () => []).push(ignore({ allowRelativePaths: true }).add(text));
    this.answers.clear();
  }

  matches(path: string): boolean {
    return getOrCompute(this.answers, path, () => {
      const within = (folder: string): string => path.slice(folder === '' ? 0 : folder.length + 1);
      return foldersAbove(path).some((folder) =>
        this.byFolder.get(folder)?.some((rules) => rules.ignores(within(folder))),
      );
    });
  }
}

/** Which files git leaves out, and which it stores in another form than they have on disk. */
export class GitRules {
  readonly ignored = new PathPatterns();
  /** A filter, such as LFS, stores something else altogether. */
  readonly filtered = new PathPatterns();
  /** Line endings or keywords may be converted. */
  readonly converted = new PathPatterns();

  constructor(private readonly lfs: LfsObjects) {}

  /** Reads every version of the rule files. `named` finds the files of a name. */
  load(named: (name: string) => [string, FolderEntry][]): void {
    const withAttribute =
      (attribute: RegExp) =>
      (text: string): string =>
        text
          .split('\n')
          .flatMap((row) => (attribute.test(row) ? row.trim().split(/\s/, 1) : []))
          .join('\n');
    for (const [file, entry] of named('.gitignore')) this.ignored.add(file, entry);
    for (const [file, entry] of named('.gitattributes')) {
      this.filtered.add(file, entry, withAttribute(/\s(filter|working-tree-encoding)=/));
      this.converted.add(file, entry, withAttribute(/\s(text|eol|crlf|ident)\b/));
    }
  }

  /** What a tree's entry shows of the file on disk. `verbatim`: the tree is a snapshot of the very bytes. */
  seen(path: string, entry: TreeEntry, verbatim = false): ObservedFile {
    if (entry === null) return ABSENT;
    const onDisk = entry && this.checkedOut(path, entry);
    if (!onDisk) return PRESENT;
    return { form: 'entry', entry: onDisk, exact: verbatim && !this.converted.matches(path) };
  }

  /** The file that git would write for an entry. Undefined if that takes a filter, or an LFS object that is missing. */
  checkedOut(path: string, entry: FolderEntry): FolderEntry | undefined {
    return this.filtered.matches(path) ? this.lfs.resolve(path, entry) : entry;
  }

  /** Whether `git add -A` would include the file, so that its absence from such a commit proves it was not there. */
  isTrackable(path: string): boolean {
    return !path.startsWith('/') && !this.ignored.matches(path);
  }
}
