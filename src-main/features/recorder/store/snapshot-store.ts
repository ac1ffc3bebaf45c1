// The recorder's part of a library: plain files, so that the hook needs no database and two hooks need no lock.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError } from '../../../lib/errors';
import { errorCode, hasErrorCode } from '../../../lib/node/disk';

export const isSha256 = (value: unknown): value is string => typeof value === 'string' && /^[0-9a-f]{64}$/.test(value);
export const hashBytes = (data: Uint8Array | string): string => createHash('sha256').update(data).digest('hex');

/** Not from `crypto`, whose generator takes the hook longer to start than all its writing does. */
export const randomFileName = (): string => process.pid.toString(16) + Math.floor(Math.random() * 2 ** 52).toString(16);

/** Undefined if a system call fails, for example on a file that is unreadable or gone. */
export function unlessSystemError<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}

function unlessMissing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!hasErrorCode(error, 'ENOENT', 'ENOTDIR')) throw error;
    return undefined;
  }
}

/** Empty if the folder is not there. */
export const listIfExists = (folder: string): string[] => unlessMissing(() => fs.readdirSync(folder)) ?? [];
export const readIfExists = (file: string): Buffer | undefined => unlessMissing(() => fs.readFileSync(file));

export class SnapshotStore {
  readonly folder: string;

  constructor(readonly library: string) {
    this.folder = path.join(library, 'recorder');
  }

  resolve(...names: string[]): string {
    return path.join(this.folder, ...names);
  }

  /** Snapshots hold whatever the project does, keys included, so only their owner may read them. */
  makeFolder(folder: string): void {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  writeAtomic(file: string, data: Uint8Array | string): void {
    const temporary = this.resolve('tmp', randomFileName());
    const inFolder = (target: string, write: () => void): void => {
      try {
        write();
      } catch (error) {
        if (errorCode(error) !== 'ENOENT') throw error;
        this.makeFolder(path.dirname(target));
        write();
      }
    };
    try {
      inFolder(temporary, () => fs.writeFileSync(temporary, data, { mode: 0o600 }));
      inFolder(file, () => fs.renameSync(temporary, file));
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  }

  objectFile(hash: string): string {
    return [this.folder, 'objects', hash.slice(0, 2), hash.slice(2)].join(path.sep);
  }

  /** Objects are not compressed, so the size alone reveals one that a power cut truncated. */
  has(hash: string, size: number): boolean {
    return fs.statSync(this.objectFile(hash), { throwIfNoEntry: false })?.size === size;
  }

  put(bytes: Uint8Array): string {
    const hash = hashBytes(bytes);
    if (!this.has(hash, bytes.length)) this.writeAtomic(this.objectFile(hash), bytes);
    return hash;
  }

  putJson(value: unknown): string {
    return this.put(Buffer.from(JSON.stringify(value)));
  }

  get(hash: string): Buffer {
    const file = this.objectFile(hash);
    const bytes = readIfExists(file);
    if (bytes && hashBytes(bytes) === hash) return bytes;
    const problem = bytes ? 'is damaged. Delete it and try again' : 'is gone. Try again';
    throw new CutpointError('damaged', `The recorder's object ${file} ${problem}: replay will do without it.`);
  }

  /** Undefined if the object is gone or damaged. */
  getJson(hash: string): unknown {
    try {
      return JSON.parse(this.get(hash).toString());
    } catch (error) {
      if (error instanceof CutpointError || error instanceof SyntaxError) return undefined;
      throw error;
    }
  }
}
