// Remembers which screen the window showed, in the profile of its library.
import fs from 'node:fs';
import path from 'node:path';
import { app, type BrowserWindow } from 'electron';
import { isOwnPage, PAGE_URL } from './protocol';

const findFile = (): string => path.join(app.getPath('userData'), 'last-page');

export function loadLastPage(): string {
  const saved = fs.existsSync(findFile()) ? fs.readFileSync(findFile(), 'utf8') : '';
  return isOwnPage(saved) ? PAGE_URL + new URL(saved).hash : PAGE_URL;
}

export function saveLastPageOnClose(window: BrowserWindow): void {
  window.on('close', () => {
    try {
      fs.writeFileSync(findFile(), window.webContents.getURL());
    } catch {
      // A full disk must not keep the window from closing.
    }
  });
}
