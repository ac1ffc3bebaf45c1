// Stands in for the `electron` module, with the behaviour that its documentation gives and that the host relies on.
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { vi } from 'vitest';
import { CHANNELS } from '../../../src-main/rpc/shared/desktop';

/** Gives a Node port the shape of a MessagePortMain, whose messages come wrapped in an event. */
function mainPort(port) {
  const wrapped = new EventEmitter();
  port.on('close', () => wrapped.emit('close'));
  return Object.assign(wrapped, {
    start: () => port.on('message', (data) => wrapped.emit('message', { data })),
    postMessage: (data) => port.postMessage(data),
    close: () => port.close(),
  });
}

export function electronStandIn({ firstInstance = true, fromDock = false } = {}) {
  let ready = false;
  let becomeReady;
  const whenReady = new Promise((resolve) => (becomeReady = resolve));
  const onlyWhen = (wanted, what) => {
    if (ready !== wanted) throw new Error(`${what} is only allowed ${wanted ? 'after' : 'before'} the app is ready`);
  };
  const seen = { windows: [], children: [], schemes: [], protocols: {}, handlers: {}, permissions: {}, paths: {} };
  seen.parentPort = new EventEmitter();

  class BrowserWindow extends EventEmitter {
    static getAllWindows = () => seen.windows;
    static fromWebContents = (contents) => seen.windows.find((window) => window.webContents === contents) ?? null;
    webContents = Object.assign(new EventEmitter(), {
      send: vi.fn(),
      isLoading: vi.fn(() => false),
      getURL: () => this.url,
      setWindowOpenHandler: (handler) => (this.onOpen = handler),
    });
    focus = vi.fn();
    isMinimized = () => false;
    loadURL = async (url) => void (this.url = url);
    constructor(options) {
      super();
      onlyWhen(true, 'A window');
      this.options = options;
      seen.windows.push(this);
    }
  }

  const electron = {
    app: Object.assign(new EventEmitter(), {
      getPath: (name) =>
        ({ home: os.homedir(), appData: path.join(os.homedir(), 'Application Support'), ...seen.paths })[name],
      setPath(name, folder) {
        onlyWhen(false, 'Moving the profile');
        seen.paths[name] = fs.realpathSync(folder);
      },
      requestSingleInstanceLock() {
        seen.locked = seen.paths.userData;
        return firstInstance;
      },
      whenReady: () => whenReady,
      quit: vi.fn(),
      exit: vi.fn(),
    }),
    BrowserWindow,
    dialog: { showOpenDialog: vi.fn(), showErrorBox: vi.fn(), showMessageBox: vi.fn(), showMessageBoxSync: vi.fn() },
    ipcMain: Object.assign(new EventEmitter(), { handle: (channel, handler) => (seen.handlers[channel] = handler) }),
    Menu: { buildFromTemplate: (template) => template, setApplicationMenu: (menu) => (seen.menu = menu) },
    MessageChannelMain: class {
      constructor() {
        const { port1, port2 } = new MessageChannel();
        Object.assign(this, { port1: mainPort(port1), port2: mainPort(port2) });
      }
    },
    nativeTheme: { shouldUseDarkColors: false },
    net: { fetch: vi.fn(async (url) => new Response(fs.readFileSync(new URL(url)))) },
    protocol: {
      registerSchemesAsPrivileged(schemes) {
        onlyWhen(false, 'Registering a scheme');
        seen.schemes.push(...schemes);
      },
      handle(scheme, handler) {
        onlyWhen(true, 'Handling a scheme');
        seen.protocols[scheme] = handler;
      },
    },
    session: {
      defaultSession: {
        setPermissionRequestHandler: (handler) => (seen.permissions.request = handler),
        setPermissionCheckHandler: (handler) => (seen.permissions.check = handler),
      },
    },
    shell: { openExternal: vi.fn() },
    utilityProcess: {
      fork(script, _arguments, options) {
        onlyWhen(true, 'Forking');
        const child = Object.assign(new EventEmitter(), {
          script,
          options,
          stdout: new PassThrough(),
          stderr: new PassThrough(),
          postMessage: vi.fn((data, ports = []) => seen.parentPort.emit('message', { data, ports })),
          kill: vi.fn(() => child.emit('exit', 1)),
        });
        seen.children.push(child);
        return child;
      },
    },
    contextBridge: { exposeInMainWorld: (name, bridge) => (seen.exposed = { [name]: bridge }) },
    ipcRenderer: Object.assign(new EventEmitter(), { send: vi.fn(), invoke: vi.fn() }),
    webUtils: { getPathForFile: vi.fn() },
  };

  /** Runs the real main script against the stand-in, until its window is open. */
  async function launch() {
    vi.resetModules();
    vi.doMock('electron', () => electron);
    vi.doMock('node:tty', () => ({ isatty: () => !fromDock }));
    await import('../../../src-main/hosts/desktop/main');
    ready = true;
    becomeReady();
    if (firstInstance) await vi.waitUntil(() => seen.windows.length > 0, { timeout: 30_000 });
  }

  /** What the main process receives with a message from a frame that shows `url`. */
  const eventFrom = (url) => ({
    sender: seen.windows[0].webContents,
    senderFrame: url === null ? null : { url, postMessage: vi.fn() },
  });

  /** Asks for a port as the page does, and waits until an engine has got the other end. */
  async function askForPort(event = eventFrom('app://cutpoint/')) {
    const handed = once(seen.parentPort, 'message');
    electron.ipcMain.emit(CHANNELS.port, event);
    await handed;
  }

  return { electron, seen, launch, eventFrom, askForPort };
}
