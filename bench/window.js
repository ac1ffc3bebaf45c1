// Moving the cut in the real page: from the key or click until the new tree is drawn.
/* global document, location, requestAnimationFrame */
import { launchChromium } from '../test/support/chromium.js';
import { writeClonedSession } from './history.js';
import { bigSession } from './logs.js';
import { cutpoint, inScratch, median, serving } from './measure.js';

const MOVES = 31;

/** Runs in the page. The frame after the tree stops being busy is the one that shows it. */
async function timeMove(at) {
  const shows = () =>
    document.querySelector('[role=slider]').ariaValueNow === String(at) && !document.querySelector('[aria-busy=true]');
  const start = performance.now();
  location.hash = location.hash.replace(/at=\d+/, `at=${at}`);
  while (!shows()) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - start;
}

/** Imports a log, opens it at the cut `first`, and gives `work` a function that times a row of moves. */
async function inWindow(env, importArgs, first, work) {
  const [{ id }] = cutpoint(['import', ...importArgs], env).value;
  const browser = await launchChromium();
  try {
    return await serving(env, async ({ url }) => {
      const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
      await page.goto(`${url}#/sessions/${id}?at=${first}`);
      await page.getByRole('treeitem').first().waitFor({ timeout: 300_000 });
      return work(async (cutAt) => {
        const times = [];
        for (let move = 1; move <= MOVES; move++) times.push(await page.evaluate(timeMove, cutAt(move)));
        return median(times);
      });
    });
  } finally {
    await browser.close();
  }
}

/** Medians in milliseconds: of steps to the next request with no rest between, and of jumps across the session. */
export function measureMoving() {
  return inScratch((folder, env) => {
    const { log, options } = bigSession(folder, { bytes: 20 * 1024 * 1024, requests: 2000, files: 10_000 });
    return inWindow(env, [log, ...options], 1000, async (timeMoves) => ({
      step: await timeMoves((move) => 1000 + move),
      jump: await timeMoves((move) => 1 + ((move * 617) % 2000)),
    }));
  });
}

/** The median of steps where the project is a fresh clone, so that no file's time proves it. */
export function measureMovingInClone() {
  return inScratch((folder, env) => {
    const { file, project } = writeClonedSession(folder, env, MOVES + 1);
    return inWindow(env, [file, '--project', project], 1, (timeMoves) => timeMoves((move) => 1 + move));
  });
}
