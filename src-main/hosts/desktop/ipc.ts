// What the page may ask of the main process: a port to the engine, and a native file dialog.
import path from 'node:path';
import { app, BrowserWindow, dialog, ipcMain, type OpenDialogOptions, type WebFrameMain } from 'electron';
import { z } from 'zod';
import { CHANNELS, PATH_KINDS, type PathQuestion } from '../../rpc/shared/desktop';
import type { EngineProcess } from './engine-process';
import { isOwnPage } from './protocol';

const PathQuestionSchema = z.object({ title: z.string(), kind: z.enum(PATH_KINDS) });

const DIALOGS: Record<PathQuestion['kind'], OpenDialogOptions['properties']> = {
  // Agents keep their logs in dot folders. On Linux only the user can have those shown.
  file: ['openFile', 'showHiddenFiles'],
  folder: ['openDirectory', 'showHiddenFiles'],
  'new-folder': ['openDirectory', 'createDirectory', 'promptToCreate'],
};

/** Call this before any await: a frame that navigates meanwhile becomes null or another page. */
const isTrusted = (frame: WebFrameMain | null): frame is WebFrameMain => frame !== null && isOwnPage(frame.url);

export function handlePageIpc(engine: EngineProcess): void {
  ipcMain.on(CHANNELS.port, ({ senderFrame }) => {
    if (isTrusted(senderFrame)) senderFrame.postMessage(CHANNELS.port, null, [engine.connect()]);
  });

  // Without a folder to start in, every dialog opens in Downloads.
  let defaultPath = app.getPath('home');
  ipcMain.handle(CHANNELS.choose, async ({ sender, senderFrame }, question: unknown) => {
    const window = BrowserWindow.fromWebContents(sender);
    if (!isTrusted(senderFrame) || !window) throw new Error('Only Cutpoint’s own page may open a dialog.');
    const { title, kind } = PathQuestionSchema.parse(question);
    const chosen = await dialog.showOpenDialog(window, {
      title,
      message: title,
      defaultPath,
      properties: DIALOGS[kind],
    });
    const [file] = chosen.canceled ? [] : chosen.filePaths;
    if (file) defaultPath = path.dirname(file);
    return file;
  });
}
