// The preload script: all that the sandboxed page gets of Electron, as `window.cutpoint`.
import { contextBridge, ipcRenderer, type IpcRendererEvent, webUtils } from 'electron';
import { CHANNELS, type DesktopBridge, type MenuCommand } from '../src-main/rpc/shared/desktop';

// The bridge cannot carry a port, but a message to the window can.
ipcRenderer.on(CHANNELS.port, (event) => window.postMessage(CHANNELS.port, '*', event.ports));

const bridge: DesktopBridge = {
  requestPort: () => ipcRenderer.send(CHANNELS.port),
  choosePath: (question) => ipcRenderer.invoke(CHANNELS.choose, question) as Promise<string | undefined>,
  pathOf: (file) => webUtils.getPathForFile(file),
  onMenu(listener) {
    const relay = (_event: IpcRendererEvent, command: MenuCommand): void => listener(command);
    ipcRenderer.on(CHANNELS.menu, relay);
    return () => void ipcRenderer.off(CHANNELS.menu, relay);
  },
};

contextBridge.exposeInMainWorld('cutpoint', bridge);
