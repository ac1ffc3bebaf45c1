// The application menu. Its own items only send a command to the page.
import { type BrowserWindow, Menu, type MenuItemConstructorOptions } from 'electron';
import { CHANNELS, type MenuCommand } from '../../rpc/shared/desktop';

/** On macOS the menu outlives the window, so the command may be for a page that is still loading. */
function sendCommand({ webContents }: BrowserWindow, command: MenuCommand): void {
  const send = (): void => webContents.send(CHANNELS.menu, command);
  if (webContents.isLoading()) webContents.once('did-stop-loading', send);
  else send();
}

export function buildMenu(showWindow: () => BrowserWindow): Menu {
  const mac = process.platform === 'darwin';
  const separator = { type: 'separator' } as const;
  const item = (label: string, command: MenuCommand, accelerator?: string): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () => sendCommand(showWindow(), command),
  });

  return Menu.buildFromTemplate([
    ...(mac ? [{ role: 'appMenu' } as const] : []),
    {
      label: 'File',
      submenu: [
        item('Import a Log…', 'import-file', 'CmdOrCtrl+O'),
        item('Import a Folder of Logs…', 'import-folder', 'CmdOrCtrl+Shift+O'),
        item('Open the Sample', 'sample'),
        separator,
        { role: mac ? 'close' : 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: 'View',
      submenu: [
        item('Commands…', 'palette', 'CmdOrCtrl+K'),
        separator,
        item('Sessions', 'sessions', 'CmdOrCtrl+1'),
        item('Tasks', 'tasks', 'CmdOrCtrl+2'),
        item('Results', 'results', 'CmdOrCtrl+3'),
        separator,
        { role: 'reload' },
        { role: 'toggleDevTools' },
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'togglefullscreen' },
      ],
    },
    { role: 'windowMenu' },
  ]);
}
