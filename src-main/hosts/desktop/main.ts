// The main process only wires things up. The engine runs in a utility process, so no work can freeze the window.
import path from 'node:path';
import { isatty } from 'node:tty';
import { app, BrowserWindow, dialog, Menu } from 'electron';
import { errorMessage } from '../../lib/errors';
import { EngineProcess } from './engine-process';
import { handlePageIpc } from './ipc';
import { buildMenu } from './menu';
import { ensureProfileFolder, parseLibraryArg } from './profile';
import { registerScheme, servePage } from './protocol';
import { withShellEnv } from './shell-env';
import { restrictPermissions, openWindow } from './window';

const builtPath = (...names: string[]): string => path.join(import.meta.dirname, '..', ...names);

const library = parseLibraryArg(process.argv, process.env);

function showWindow(): BrowserWindow {
  const window = BrowserWindow.getAllWindows()[0] ?? openWindow(builtPath('preload', 'index.cjs'));
  if (window.isMinimized()) window.restore();
  window.focus();
  return window;
}

async function readEngineEnv(): Promise<NodeJS.ProcessEnv> {
  // A terminal's own variables, with whatever environment is active in it, are the ones that its user means.
  const { env, warning } = isatty(2) ? { env: process.env } : await withShellEnv(process.env);
  if (warning) void dialog.showMessageBox(showWindow(), { type: 'warning', message: warning });
  return { ...env, ...(library && { CUTPOINT_LIBRARY: library }) };
}

function start(): void {
  const engine = new EngineProcess(builtPath('main', 'engine.js'), readEngineEnv());
  restrictPermissions();
  servePage(builtPath('renderer'));
  handlePageIpc(engine);
  Menu.setApplicationMenu(buildMenu(showWindow));

  app.on('second-instance', showWindow);
  app.on('activate', showWindow);
  app.on('window-all-closed', () => {
    if (process.platform !== 'darwin') app.quit();
  });
  app.on('will-quit', (event) => {
    if (!engine.running) return;
    event.preventDefault();
    void engine.stop().then(() => app.quit());
  });
  showWindow();
}

app.setPath('userData', ensureProfileFolder(app.getPath('appData'), library));
if (app.requestSingleInstanceLock()) {
  registerScheme();
  // Awaiting this at the top level of a module would hang: Electron is ready only once the module has run.
  app
    .whenReady()
    .then(start)
    .catch((error: unknown) => {
      dialog.showErrorBox('Cutpoint could not start', errorMessage(error));
      app.exit(1);
    });
} else {
  app.quit();
}
