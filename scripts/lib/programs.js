// The programs that the tests need from the system.
import fs from 'node:fs';
import path from 'node:path';
import { say, SetupError, step, works } from './run.js';

const MAC = process.platform === 'darwin';

const CHROMIUM = {
  names: [
    // The same engine without a browser around it, which saves the page's tests a third of their time.
    'chromium-headless-shell',
    ...['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'],
    ...['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
  ],
  apt: 'chromium',
  // Only Debian has it, so a person is not told to install it.
  leanApt: 'chromium-headless-shell',
  brew: 'google-chrome',
};
const OTHERS = [
  { names: ['python3'], apt: 'python3', brew: 'python' },
  { names: ['git'], apt: 'git', brew: 'git' },
  // macOS has its own sandbox, and its own `ps`.
  ...(MAC
    ? []
    : [
        { names: ['bwrap'], apt: 'bubblewrap' },
        { names: ['ps'], apt: 'procps' },
        { names: ['socat'], apt: 'socat', version: '-V' },
      ]),
];

/** It has to run as well: Ubuntu's `chromium-browser` can be a stand-in that only says how to get a snap. */
function find(names, version = '--version') {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  return names
    .flatMap((name) => (path.isAbsolute(name) ? [name] : folders.map((folder) => path.resolve(folder, name))))
    .find((file) => fs.existsSync(file) && works(file, [version]));
}

export const mayInstall = () => process.getuid?.() === 0 && find(['apt-get']);

export function installWithApt(packages) {
  say(`Installing ${packages.join(', ')}…`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  // One unreachable source fails the update, though the others may be all that is needed.
  step('apt-get', ['update', '-qq'], options);
  step('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages], options);
}

/** Installs what is missing where it may, and returns Chromium's path. */
export function requirePrograms() {
  const chosen = process.env.CUTPOINT_TEST_CHROMIUM;
  let chromium = chosen && find([chosen.includes(path.sep) ? path.resolve(chosen) : chosen]);
  if (chosen && !chromium) throw new SetupError(`CUTPOINT_TEST_CHROMIUM names ${chosen}, which does not run.`);

  const findMissing = () => {
    chromium ||= find(CHROMIUM.names);
    return [...(chromium ? [] : [CHROMIUM]), ...OTHERS.filter(({ names, version }) => !find(names, version))];
  };
  let missing = findMissing();
  if (missing.length > 0 && mayInstall()) {
    installWithApt(missing.map(({ apt, leanApt }) => leanApt ?? apt));
    missing = findMissing();
  }
  if (missing.length === 0) return chromium;

  const packages = missing.map(({ apt, brew }) => (MAC ? brew : apt)).join(' ');
  const command = MAC ? `brew install ${packages}` : `sudo apt-get install -y ${packages}`;
  const elsewhere = chromium ? '' : '\nIf Chromium or Chrome is elsewhere, set CUTPOINT_TEST_CHROMIUM to its path.';
  const names = missing.map((program) => program.names[0]).join(', ');
  throw new SetupError(`The tests need ${names}. Run this, then \`npm test\` again:\n\n  ${command}\n${elsewhere}`);
}
