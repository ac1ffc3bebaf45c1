import { build, install } from './lib/install.js';
import { handOver, inRoot, main, ROOT, say } from './lib/run.js';
import { explainFailedStart, findWindow } from './lib/window.js';

/** A window that fails sooner than this never came up: a library is missing, or the display refused it. */
const OPENING_MS = 10_000;

await main(async () => {
  install();
  build();

  const args = process.argv.slice(2);
  // npm moves to the package's folder, but paths in the arguments are meant from where it was typed.
  const cwd = process.env.INIT_CWD ?? process.cwd();
  let { binary, reason } = findWindow(args);
  if (binary) {
    // An editor's terminal can leave this set, and Electron then acts as plain Node.
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
    const started = Date.now();
    const { status, stopped } = await handOver(binary, [ROOT, ...args], { cwd, env });
    if (status === 0 || stopped || Date.now() - started > OPENING_MS) return status;
    reason = explainFailedStart(binary, status);
  }
  say(`Opening the workbench in a browser instead of a window, because ${reason}.`);
  return (await handOver(process.execPath, [inRoot('out/main/cli.js'), 'serve', '--open', ...args], { cwd })).status;
});
