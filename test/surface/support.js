// The tests in this folder compare what users rely on (commands, JSON, types, protocols and the database schema) with
// the files in snapshots/, so that it cannot change by accident. They use only the built package and the build's scripts.
//
// After a deliberate change, run `npm test -- test/surface --update` and read the diff. An added line is an addition.
// A line that is removed or changed can break someone's script, and needs an upgrade step in CHANGELOG.md.
import path from 'node:path';
import { expect } from 'vitest';

export const snapshotFile = (name) => path.join(import.meta.dirname, 'snapshots', `${name}.txt`);

export const expectSnapshot = (name, lines) => expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(snapshotFile(name));

/** Collects the types that occur at each field path, such as `tasks [].title`. */
export class Shape {
  #types = new Map();

  add(fieldPath, type) {
    this.#types.set(fieldPath, (this.#types.get(fieldPath) ?? new Set()).add(type));
  }

  /** One sorted line for each path. An object or array needs none of its own where the paths inside it imply it. */
  lines() {
    const paths = [...this.#types.keys()].sort();
    const parents = new Set(paths.map((one) => /^(.*)(\.[^.[]+|\[\d*\])$/.exec(one)?.[1]));
    return paths.flatMap((one) => {
      const types = [...this.#types.get(one)].sort().join(' | ');
      return /^(object|array)$/.test(types) && parents.has(one) ? [] : `${one}: ${types}`;
    });
  }
}
