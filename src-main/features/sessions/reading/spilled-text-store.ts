// Keeps a long session's texts out of memory. An offloaded field reads like any other, but is a getter on a spill file.
import v8 from 'node:v8';
import { getOrCompute } from '../../../lib/maps';
import { SpillFile } from '../files/spill-file';

/** Most sessions hold less than this, and never touch the disk. */
const MAX_IN_MEMORY_BYTES = 8 << 20;
/** A shorter text takes less memory than the record of its location. */
const MIN_OFFLOADED_BYTES = 200;
/** Callers read one field many times in a row, as in `seen.lines[n]`. */
const MAX_CACHED_BYTES = 8 << 20;

/** V8 lets its heap grow to four times what is live. Past this much text, time is spent to keep it smaller. */
const SMALL_HEAP_FROM_BYTES = 256 << 20;
let isHeapLimited = false;

type Encoding = 'latin1' | 'utf16le' | 'bytes' | 'json';

export interface SpillLocation {
  store: SpilledTextStore;
  start: number;
  length: number;
  encoding: Encoding;
}

const accessors = new Map<string, { slot: symbol; descriptor: PropertyDescriptor }>();

/** Objects share one getter for each name. With a closure each, they would be several times larger. */
function accessorFor(name: string): { slot: symbol; descriptor: PropertyDescriptor } {
  return getOrCompute(accessors, name, () => {
    const slot = Symbol(name);
    const descriptor: PropertyDescriptor = {
      enumerable: true,
      configurable: true,
      get(this: Record<symbol, SpillLocation>) {
        return this[slot]?.store.load(this[slot]);
      },
      set(this: object, value: unknown) {
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    };
    return { slot, descriptor };
  });
}

/** Roughly the bytes that a value takes in memory. */
function estimateBytes(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length + 16;
  if (typeof value !== 'object' || value === null) return 0;
  let weight = 16;
  for (const part of Array.isArray(value) ? value : Object.values(value)) weight += estimateBytes(part);
  return weight;
}

function decode(bytes: Buffer, encoding: Encoding): unknown {
  if (encoding === 'bytes') return bytes;
  return encoding === 'json' ? JSON.parse(bytes.toString()) : bytes.toString(encoding);
}

export class SpilledTextStore {
  private readonly spill = new SpillFile();
  private readonly recent = new Map<SpillLocation, unknown>();
  private recentBytes = 0;
  private totalBytes = 0;
  /** A command's output comes twice in a row, for the transcript and for its event. */
  private last?: { value: unknown; location: SpillLocation };

  /** Returns the object, or an equal one with the named fields on disk. They must hold text, bytes or JSON data. */
  offload<T extends object>(object: T, ...names: (keyof T & string)[]): T {
    const heavy = names.filter((name) => {
      if (accessors.has(name) && accessorFor(name).slot in object) return false;
      const weight = estimateBytes(object[name]);
      return weight >= MIN_OFFLOADED_BYTES && (this.totalBytes += weight) > MAX_IN_MEMORY_BYTES;
    });
    if (heavy.length === 0) return object;
    const offloaded = {} as T;
    for (const name of Object.keys(object) as (keyof T & string)[]) {
      if (!heavy.includes(name)) offloaded[name] = object[name];
      else {
        const { slot, descriptor } = accessorFor(name);
        Object.defineProperty(offloaded, slot, { value: this.put(object[name]) });
        Object.defineProperty(offloaded, name, descriptor);
      }
    }
    return offloaded;
  }

  load(location: SpillLocation): unknown {
    if (this.recent.has(location)) return this.recent.get(location);
    const { start, length, encoding } = location;
    const bytes = this.spill.read(start, length);
    const value = decode(bytes, encoding);
    if (this.recentBytes > MAX_CACHED_BYTES) {
      this.recent.clear();
      this.recentBytes = 0;
    }
    this.recent.set(location, value);
    this.recentBytes += length;
    return value;
  }

  private put(value: unknown): SpillLocation {
    if (typeof value === 'string' && value === this.last?.value) return this.last.location;
    const start = this.spill.length;
    if (start > SMALL_HEAP_FROM_BYTES && !isHeapLimited) {
      isHeapLimited = true;
      v8.setFlagsFromString('--heap-growing-percent=25');
    }
    let encoding: Encoding = 'json';
    if (typeof value === 'string') {
      // V8 stores strings in these two encodings, so writing is a plain copy, and lone surrogates survive it.
      encoding = /[\u0100-\uffff]/.test(value) ? 'utf16le' : 'latin1';
      this.spill.append(value, encoding);
    } else if (value instanceof Uint8Array) {
      encoding = 'bytes';
      this.spill.append(value);
    } else this.spill.append(JSON.stringify(value));
    const location = { store: this, start, length: this.spill.length - start, encoding };
    this.last = { value, location };
    return location;
  }
}
