import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { writeAtomic } from '../../src-main/lib/node/atomic-write';
import { mapConcurrently } from '../../src-main/lib/worker-pool';
import { folderWith, readFiles } from '../support/files.js';

describe('the worker pool', () => {
  it('keeps the order of the items, and runs as many at once as it may', async () => {
    let running = 0;
    let peak = 0;
    const doubled = await mapConcurrently([3, 1, 2, 0, 1], 2, async (ticks) => {
      peak = Math.max(peak, ++running);
      for (let n = 0; n < ticks; n++) await tick();
      running--;
      return ticks * 2;
    });
    expect({ doubled, peak }).toEqual({ doubled: [6, 2, 4, 0, 2], peak: 2 });
  });

  it('starts nothing after a failure, and rejects only when running work has ended', async () => {
    const ended = [];
    const work = async (name) => {
      if (name === 'bad') throw new Error('It broke.');
      await tick();
      ended.push(name);
    };
    await expect(mapConcurrently(['slow', 'bad', 'late'], 2, work)).rejects.toThrow('It broke.');
    expect(ended).toEqual(['slow']);
  });
});

describe.each([
  ['at once', (write) => write],
  ['with a promise', (write) => (temporary) => tick().then(() => write(temporary))],
])('an atomic write, %s', (_, inMode) => {
  const replace = async (folder, write) => writeAtomic(path.join(folder, 'a.txt'), inMode(write));

  it('replaces the file', async () => {
    const folder = folderWith({ 'a.txt': 'old' });
    await replace(folder, (temporary) => fs.writeFileSync(temporary, 'new'));
    expect(readFiles(folder)).toEqual({ 'a.txt': 'new' });
  });

  it('leaves the old file, and nothing else, if it fails half-way', async () => {
    const folder = folderWith({ 'a.txt': 'old' });
    const fail = (temporary) => {
      fs.writeFileSync(temporary, 'ne');
      throw new Error('No room.');
    };
    await expect(replace(folder, fail)).rejects.toThrow('No room.');
    expect(readFiles(folder)).toEqual({ 'a.txt': 'old' });
  });
});
