// Whether the Electron window can be opened here.
import fs from 'node:fs';
import path from 'node:path';
import { inRoot, say, step } from './run.js';

const DOWNLOAD_LIMIT_MS = 300_000;
const APPARMOR_SETTING = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const SETUID = 0o4000;

/** Importing `electron` would tell this too, but it starts a download that has no time limit. */
function installedBinary() {
  const record = inRoot('node_modules/electron/path.txt');
  const binary = fs.existsSync(record) && inRoot('node_modules/electron/dist', fs.readFileSync(record, 'utf8').trim());
  return binary && fs.existsSync(binary) ? binary : undefined;
}

/** Gives Electron's `binary`, or the `reason` why there will be no window. */
export function findWindow(args) {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  if (args.some((arg) => /^--port(=|$)/.test(arg))) return { reason: '--port asks for a server' };
  if (process.platform === 'linux' ? !DISPLAY && !WAYLAND_DISPLAY : SSH_CONNECTION) {
    return { reason: 'there is no display' };
  }
  if (!installedBinary()) {
    say('Fetching Electron…');
    step(process.execPath, [inRoot('node_modules/electron/install.js')], {
      stdio: 'ignore',
      timeout: DOWNLOAD_LIMIT_MS,
    });
  }
  const binary = installedBinary();
  return binary
    ? { binary }
    : { reason: "Electron's binary could not be downloaded (`npx install-electron` says why)" };
}

/** Ubuntu 24.04 denies Chromium's sandbox its user namespaces, unless the sandbox's helper belongs to root. */
export function explainFailedStart(binary, status) {
  const isRestricted = fs.existsSync(APPARMOR_SETTING) && fs.readFileSync(APPARMOR_SETTING, 'utf8').trim() === '1';
  const helper = path.join(path.dirname(binary), 'chrome-sandbox');
  const isSetuid = fs.statSync(helper, { throwIfNoEntry: false })?.mode & SETUID;
  const reason = `Electron did not start (exit status ${status})`;
  if (!isRestricted || isSetuid) return reason;
  const remedy = `sudo chown root '${helper}' && sudo chmod 4755 '${helper}'`;
  return `${reason}. AppArmor restricts user namespaces here, so for a window run \`${remedy}\``;
}
