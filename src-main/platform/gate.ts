// Scans everything that is exported for secrets. Finding one stops the export, unless the user has allowed that one.
import { z } from 'zod';
import { CutpointError } from '../model/errors';
import type { Progress } from '../model/job';
import { count, listSome } from '../model/words';
import { type FileSecret, secretsInFile } from './file-secrets';
import { type Content, contentOf, type Folder } from './folder';
import { type NamedObject, readHistory } from './git/history';
import { GitError } from './git/run';
import { stringsIn } from './strings';

export const Allowing = z.object({
  /** The secrets that may be exported, by the names that the error message gives them. */
  allowSecrets: z.array(z.string().min(1)).optional(),
});
export type Allowing = z.infer<typeof Allowing>;

const MAX_LISTED = 20;

export class SecretsStopped extends CutpointError {
  constructor(message: string) {
    super('bad-input', message);
  }
}

export class Gate {
  private readonly found = new Map<string, { kind: string; names: Set<string>; places: Set<string> }>();
  private readonly cleared = new Set<string>();

  constructor(
    private readonly options: Allowing,
    readonly progress: Progress,
  ) {}

  note(place: string, { kind, value, name }: Omit<FileSecret, 'line'>): void {
    const known = this.found.get(value) ?? { kind, names: new Set(), places: new Set() };
    known.names.add(name);
    known.places.add(place);
    this.found.set(value, known);
  }

  /** For a value that the user has declared to be no secret. */
  clear(value: string): void {
    this.cleared.add(value);
  }

  async file(place: string, path: string, content: Content): Promise<void> {
    this.progress.signal.throwIfAborted();
    for (const secret of await secretsInFile(path, content)) this.note(place, secret);
  }

  /** Every string in a record. */
  record(place: string, value: unknown): Promise<void> {
    return this.file(place, '', contentOf(stringsIn(value).join('\n')));
  }

  async history(place: string, objects: Iterable<NamedObject>): Promise<void> {
    try {
      for (const { name, oid, bytes } of objects)
        if (bytes) await this.file(`the git history of ${place} (${name})`, name, { ...contentOf(bytes), oid });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      this.unsearched(`the git history of ${place} (${error.message})`);
    }
  }

  /** What cannot be searched may hold anything, so it counts as a secret. */
  unsearched(place: string): void {
    this.note(place, { kind: 'could not be searched', value: place, name: 'unsearched' });
  }

  /** `lost` are files that are only listed. */
  async folder(place: string, { entries, git }: Folder, lost: string[]): Promise<void> {
    for (const [path, entry] of entries)
      if (entry.kind === 'file' && !lost.includes(path)) await this.file(`${path} of ${place}`, path, entry.content);
    if (git) await this.history(place, readHistory(git));
  }

  /** Throws unless every secret that was found is allowed. Returns a warning for each allowed one. */
  pass(remedy: string): string[] {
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
    throw new SecretsStopped(
      [
        `Nothing was written, because ${count(stopped.length, 'secret')} would leave with it:`,
        ...shown.map(([, line]) => `  ${line}`),
        ...(stopped.length > MAX_LISTED ? [`  and ${stopped.length - MAX_LISTED} more`] : []),
        `${remedy} To let one leave, name it: --allow-secret ${shown[0]?.[0]}`,
      ].join('\n'),
    );
  }
}
