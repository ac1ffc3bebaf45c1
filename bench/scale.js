// A heavy user's library, and a tenth of it. `CUTPOINT_BENCH_SESSIONS` names other sizes, as in `200,400`.
import path from 'node:path';
import { launchChromium } from '../test/support/chromium.js';
import { REQUESTS, writeSessions } from './big-library.js';
import { cutpoint, inScratch, inTurns, serving } from './measure.js';
import { absolute } from './rows.js';

const SIZES = (process.env.CUTPOINT_BENCH_SESSIONS ?? '200,2000').split(',').map(Number);
const ROUNDS = 5;
/** A rare word, common ones, a phrase, and a first letter as it is typed. */
const QUERIES = ['needle', 'the', 'train model seed', '"of the"', 't', 'th', 'the needle'];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One task in ten is cut, and the others are imports of its folder, which take a fraction of the time. */
async function addTasks(api, sessions, tasks, folder) {
  for (let n = 0; n < tasks / 10; n++) {
    const out = path.join(folder, `task-${n}`);
    await api.tasks.cut({ session: sessions[(n * 37) % sessions.length].id, at: 1 + (n % REQUESTS), out });
    for (let copy = 1; copy < 10; copy++) await api.tasks.importFolder({ folder: out });
  }
}

/** From the start of the engine's process until the list shows a row. The browser is running already. */
async function firstScreen(browser, env, route, list) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const start = performance.now();
  return serving(env, async ({ url }) => {
    await page.goto(url + route, { waitUntil: 'commit' });
    const shows = `!!document.querySelector('[aria-label="${list}"] a.list-row')`;
    for (; !(await page.evaluate(shows)); await page.waitForTimeout(10))
      if (performance.now() - start > 60_000) throw new Error(`The list ${list} never showed a row.`);
    const time = performance.now() - start;
    await page.close();
    return time;
  });
}

/** Medians in milliseconds, on a library that `fillLibrary` made. */
export async function measureLibrary(env) {
  const browser = await launchChromium();
  const screens = await inTurns(ROUNDS, {
    sessions: () => firstScreen(browser, env, '', 'Sessions by project'),
    tasks: () => firstScreen(browser, env, '#/tasks', 'Tasks'),
  }).finally(() => browser.close());
  const searches = await serving(env, ({ api }) => {
    const search = (query) => async () => {
      if ((await api.sessions.search({ query })).length === 0) throw new Error(`Nothing was found for ${query}.`);
    };
    return inTurns(ROUNDS, Object.fromEntries(QUERIES.map((query) => [query, () => timed(search(query))])));
  });
  const rescan = (args, isNew) => () => {
    const { value, time } = cutpoint(args, env);
    if (value.some(isNew)) throw new Error(`cutpoint ${args.join(' ')} found something new.`);
    return time;
  };
  const rescans = await inTurns(ROUNDS, {
    found: rescan(['sessions', '--found'], () => true),
    imported: rescan(['import', path.join(env.HOME, '.claude/projects')], ({ status }) => status !== 'unchanged'),
  });
  return { ...screens, searches, ...rescans };
}

export async function fillLibrary(folder, env, size) {
  const bytes = writeSessions(folder, env.HOME, size);
  const { value: sessions, time } = cutpoint(['import', path.join(env.HOME, '.claude/projects')], env);
  await serving(env, ({ api }) => addTasks(api, sessions, size / 2, folder));
  return { bytes, time };
}

export async function rows() {
  const all = [];
  for (const size of SIZES) {
    await inScratch(async (folder, env) => {
      const { bytes, time } = await fillLibrary(folder, env, size);
      const { sessions, tasks, searches, found, imported } = await measureLibrary(env);
      const [query, slowest] = Object.entries(searches).sort(([, a], [, b]) => b - a)[0];
      const of = `${size.toLocaleString('en')} sessions`;
      all.push(
        absolute(`Import ${of} (${Math.round(bytes / 1e6)} MB)`, time / 1000, Infinity, 's'),
        absolute(`First screen with ${of}, from process start`, sessions, 1500, 'ms'),
        absolute(`The same for the list of ${(size / 2).toLocaleString('en')} tasks`, tasks, 1500, 'ms'),
        { ...absolute(`The slowest of ${QUERIES.length} searches`, slowest, 200, 'ms'), basis: `for ${query}` },
        absolute('Rescan with nothing new: `sessions --found`', found, 1000, 'ms'),
        absolute('Rescan with nothing new: `import` of the folder', imported, 1000, 'ms'),
      );
    });
  }
  return all;
}
