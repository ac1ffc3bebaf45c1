// The sandboxed window, which may not leave its page, open other windows or get any permission but to copy text.
import { BrowserWindow, dialog, nativeTheme, session, shell } from 'electron';
import { loadLastPage, saveLastPageOnClose } from './last-page';
import { isOwnPage } from './protocol';

const isGranted = (permission: string): boolean => permission === 'clipboard-sanitized-write';

export function restrictPermissions(): void {
  session.defaultSession.setPermissionRequestHandler((_contents, permission, answer) => answer(isGranted(permission)));
  session.defaultSession.setPermissionCheckHandler((_contents, permission) => isGranted(permission));
}

export function openWindow(preload: string): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Cutpoint',
    // Electron keeps the size and position under this name.
    name: 'workbench',
    windowStatePersistence: true,
    width: 1440,
    height: 900,
    minWidth: 1024,
    minHeight: 600,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#15171c' : '#ffffff',
    webPreferences: {
      preload,
      sandbox: true,
      contextIsolation: true,
      webSecurity: true,
      nodeIntegration: false,
      // The spell checker would download its dictionaries.
      spellcheck: false,
    },
  });
  const { webContents } = window;
  // A reload counts as a navigation too.
  webContents.on('will-navigate', (event) => {
    if (!isOwnPage(event.url)) event.preventDefault();
  });
  webContents.setWindowOpenHandler(({ url }) => {
    if (URL.canParse(url) && new URL(url).protocol === 'https:') void shell.openExternal(url);
    return { action: 'deny' };
  });
  // The page objects to closing while an edit is unsaved. Electron would then ignore the close without a word.
  webContents.on('will-prevent-unload', (event) => {
    const choice = dialog.showMessageBoxSync(window, {
      type: 'warning',
      message: 'Your latest edits have not been saved.',
      buttons: ['Keep editing', 'Discard them'],
      defaultId: 0,
      cancelId: 0,
    });
    if (choice === 1) event.preventDefault();
  });
  saveLastPageOnClose(window);
  void window.loadURL(loadLastPage());
  return window;
}
