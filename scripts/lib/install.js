// Installs and builds. What is there already is told by looking at it, so an install by hand counts too.
import fs from 'node:fs';
import { inRoot, npm, say, SetupError, works } from './run.js';

const PREBUILT = Number(process.versions.napi) >= 10;
/** The same choice as in src-main/platform/library/sqlite.ts. */
const SQLITE = PREBUILT ? 'better-sqlite3' : 'better-sqlite3-node20';

function packagesIn(lockFile) {
  try {
    return JSON.parse(fs.readFileSync(inRoot(lockFile), 'utf8')).packages;
  } catch {
    return undefined;
  }
}

/** npm writes its record inside node_modules last, so an interrupted install has none. */
function isInstalled() {
  const wanted = packagesIn('package-lock.json');
  const installed = packagesIn('node_modules/.package-lock.json');
  if (!wanted || !installed) return false;
  return Object.entries(wanted).every(([folder, { version, integrity, optional }]) => {
    if (folder === '') return true;
    const found = installed[folder];
    if (!found) return optional && folder !== `node_modules/${SQLITE}`;
    return found.version === version && found.integrity === integrity && fs.existsSync(inRoot(folder, 'package.json'));
  });
}

/** In a process of its own, because a binary for another Node can crash the one that loads it. */
function sqliteLoads() {
  return works(process.execPath, ['-e', `new (require('${SQLITE}'))(':memory:').close()`]);
}

/** Enough to build with. */
export function installPackages() {
  if (isInstalled()) return;
  say('Installing dependencies…');
  // With scripts on, npm would ask for a compiler even where SQLite comes prebuilt.
  const flags = ['--ignore-scripts', '--include=dev', '--include=optional', '--no-audit', '--no-fund'];
  // A global install of Cutpoint hands its settings down to this one.
  flags.push('--no-global', '--location=user');
  if (!npm(['ci', ...flags, '--loglevel=error'])) throw new SetupError('`npm ci` failed. Its reason is above.');
}

/** Enough to run with. */
export function install() {
  installPackages();
  if (sqliteLoads()) return;
  if (PREBUILT) {
    throw new SetupError(
      `The prebuilt SQLite does not load here (on Linux it needs glibc 2.34). Use Node 20, which compiles its own.`,
    );
  }
  say(`Building SQLite for Node ${process.versions.node}. This takes a minute or two, once…`);
  if (!npm(['rebuild', SQLITE, '--loglevel=error'], { CFLAGS: '-O1', CXXFLAGS: '-O1', JOBS: '2' }) || !sqliteLoads()) {
    const tools = process.platform === 'darwin' ? 'xcode-select --install' : 'sudo apt-get install g++ make python3';
    throw new SetupError(`SQLite could not be built. Get a compiler with \`${tools}\`, or use Node 22.14 or newer.`);
  }
}

export function build() {
  say('Building…');
  if (!npm(['run', '--silent', 'build'])) throw new SetupError('The build failed. Its reason is above.');
}
