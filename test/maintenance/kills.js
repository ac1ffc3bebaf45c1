// Kills commands with SIGKILL at seeded random moments between their opening the library and their end.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { seededRandom } from '../../src-main/lib/statistics';
import { newUser } from '../support/cli.js';
import { KINDS, withApi, Workload } from './workload.js';

/** Checking costs more as a library grows, so each takes only this many kills. */
const KILLS_A_LIBRARY = 20;

/** Without `after`, the command runs to its end. Gives its JSON if it answered, and how long it had the library. */
async function runFor(user, args, after) {
  const { child, ended } = user.start(...args);
  while (child.exitCode === null && !fs.existsSync(path.join(user.library, 'library.sqlite-wal'))) await sleep(1);
  const opened = performance.now();
  const timer = after === undefined ? undefined : setTimeout(() => child.kill('SIGKILL'), after);
  const { status, signal, stdout, stderr } = await ended;
  clearTimeout(timer);
  if (!signal) expect(status, stderr).toBe(0);
  return {
    killed: signal === 'SIGKILL',
    json: stdout.endsWith('\n') && JSON.parse(stdout),
    took: performance.now() - opened,
  };
}

/** Returns how many commands of each kind were killed, and how many answers the libraries were held to. */
export async function killAtRandom({ kills, seed }) {
  const random = seededRandom(seed);
  const tally = { answered: 0, ...Object.fromEntries(KINDS.map((kind) => [kind, 0])) };
  const spans = {};
  for (let done = 0; done < kills;) {
    const user = newUser();
    const workload = await new Workload(random).begin(user.library);
    const run = async (kind, after, { args, answered } = workload.next(kind)) => {
      const { killed, json, took } = await runFor(user, args, after);
      if (json) answered(json);
      if (!killed) spans[kind] = took;
      return killed;
    };
    for (const kind of KINDS) await run(kind);
    for (const last = Math.min(kills, done + KILLS_A_LIBRARY); done < last;) {
      const kind = KINDS[done % KINDS.length];
      const work = workload.next(kind);
      if (!(await run(kind, random() * spans[kind], work))) continue;
      done++;
      tally[kind]++;
      await workload.expectWhole(user.library);
      // What the kill left behind must neither be in the way of the same command nor confuse a reclaim.
      if (random() < 0.3) await withApi(user.library, (api) => api.library.reclaim());
      if (random() < 0.4) await run(kind, undefined, work);
    }
    await workload.expectWhole(user.library);
    tally.answered += workload.promises.length;
  }
  return tally;
}
