// Scans everything that is exported for secrets. Finding one stops the export, unless the user has allowed that one.
import { z } from 'zod';
import { CutpointError } from '../../lib/errors';
import { collectStrings } from '../../lib/json-strings';
import type { Progress } from '../../lib/progress';
import { count, listSome } from '../../lib/words';
import { type Content, type Folder, toContent } from '../folders/folder';
import { type NamedGitObject, readHistory } from '../git/history';
import { GitError } from '../git/run';
import { type FileSecret, findFileSecrets } from './file-secrets';

export const AllowedSecrets = z.object({
  /** The secrets that may be exported, by the names that the error message gives them. */
  allowSecrets: z.array(z.string().min(1)).optional(),
});
export type AllowedSecrets = z.infer<typeof AllowedSecrets>;

const MAX_LISTED = 20;

export class SecretsFoundError extends CutpointError {
  constructor(message: string) {
    super('bad-input', message);
  }
}

export class ExportGate {
  private readonly found = new Map<string, { kind: string; names: Set<string>; places: Set<string> }>();
  private readonly cleared = new Set<string>();

  constructor(
    private readonly options: AllowedSecrets,
    readonly progress: Progress,
  ) {}

  addSecret(place: string, { kind, value, name }: Omit<FileSecret, 'line'>): void {
    const known = this.found.get(value) ?? { kind, names: new Set(), places: new Set() };
    known.names.add(name);
    known.places.add(place);
    this.found.set(value, known);
  }

  /** For a value that the user has declared to be no secret. */
  ignoreValue(value: string): void {
    this.cleared.add(value);
  }

  async scanFile(place: string, path: string, content: Content): Promise<void> {
    this.progress.signal.throwIfAborted();
    for (const secret of await findFileSecrets(path, content)) this.addSecret(place, secret);
  }

  /** Every string in a record. */
  scanRecord(place: string, value: unknown): Promise<void> {
    return this.scanFile(place, '', toContent(collectStrings(value).join('\n')));
  }

  async scanHistory(place: string, objects: Iterable<NamedGitObject>): Promise<void> {
    try {
      for (const { name, oid, bytes } of objects)
        if (bytes) await this.scanFile(`the git history of ${place} (${name})`, name, { ...toContent(bytes), oid });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      this.addUnsearched(`the git history of ${place} (${error.message})`);
    }
  }

  /** What cannot be searched may hold anything, so it counts as a secret. */
  addUnsearched(place: string): void {
    this.addSecret(place, { kind: 'could not be searched', value: place, name: 'unsearched' });
  }

  /** `lost` are files that are only listed. */
  async scanFolder(place: string, { entries, git }: Folder, lost: string[]): Promise<void> {
    for (const [path, entry] of entries)
      if (entry.kind === 'file' && !lost.includes(path))
        await this.scanFile(`${path} of ${place}`, path, entry.content);
    if (git) await this.scanHistory(place, readHistory(git));
  }

  /** Throws unless every secret that was found is allowed. Returns a warning for each allowed one. */
  enforce(remedy: string): string[] {
    const stopped: [name: string, line: string][] = [];
    const allowed: string[] = [];
    for (const [value, { kind, names, places }] of this.found) {
      if (this.cleared.has(value)) continue;
      const given = [...names].find((one) => this.options.allowSecrets?.includes(one));
      const [name = ''] = names;
      const line = `${given ?? name} (${kind}), in ${listSome([...places], 3)}`;
      if (given === undefined) stopped.push([name, line]);
      else allowed.push(`As you allowed, this holds the secret ${line}.`);
    }
    if (stopped.length === 0) return allowed;
    const shown = stopped.slice(0, MAX_LISTED);
    throw new SecretsFoundError(
      [
        `Nothing was written, because ${count(stopped.length, 'secret')} would leave with it:`,
        ...shown.map(([, line]) => `  ${line}`),
        ...(stopped.length > MAX_LISTED ? [`  and ${stopped.length - MAX_LISTED} more`] : []),
        `${remedy} To let one leave, name it: --allow-secret ${shown[0]?.[0]}`,
      ].join('\n'),
    );
  }
}
