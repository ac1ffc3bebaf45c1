// The preload script: all that the sandboxed page gets of Electron, as `window.cutpoint`.
import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { CHANNELS, type DesktopBridge, type MenuCommand } from '../src-main/rpc/shared/desktop';

// The bridge cannot carry a port, but a message to the window can.
ipcRenderer.on(CHANNELS.port, (event) => window.postMessage(CHANNELS.port, '*', event.ports));

// The page starts to listen some time after it has loaded.
let menuListener: ((command: MenuCommand) => void) | undefined;
const waiting: MenuCommand[] = [];
ipcRenderer.on(CHANNELS.menu, (_event, command: MenuCommand) => {
  if (menuListener) menuListener(command);
  else waiting.push(command);
});

const bridge: DesktopBridge = {
  requestPort: () => ipcRenderer.send(CHANNELS.port),
  choosePath: (question) => ipcRenderer.invoke(CHANNELS.choose, question) as Promise<string | undefined>,
  pathOf: (file) => webUtils.getPathForFile(file),
  onMenu(listener) {
    menuListener = listener;
    for (const command of waiting.splice(0)) listener(command);
    return () => (menuListener = undefined);
  },
};

contextBridge.exposeInMainWorld('cutpoint', bridge);
