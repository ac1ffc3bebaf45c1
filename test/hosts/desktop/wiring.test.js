import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { withShellEnv } from '../../../src-main/hosts/desktop/shell-env';
import { CHANNELS } from '../../../src-main/rpc/shared/desktop';
import { folderWith } from '../../support/files.js';
import { electronStandIn } from './electron-stand-in.js';

const PAGE = 'app://cutpoint/#/tasks';
const STRANGERS = [null, 'app://other/', 'app://cutpoint.example/', 'https://cutpoint/', 'about:blank', ''];

async function launched(options) {
  const standIn = electronStandIn(options);
  await standIn.launch();
  return { ...standIn, window: standIn.seen.windows[0] };
}

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe('the window', () => {
  it('loads the page from app:// with every protection on', async () => {
    const { window, seen } = await launched();
    expect(window.url).toBe('app://cutpoint/');
    expect(window.options.webPreferences).toMatchObject({
      preload: expect.stringMatching(/preload.index\.cjs$/),
      sandbox: true,
      contextIsolation: true,
      webSecurity: true,
      nodeIntegration: false,
    });
    expect(seen.schemes).toEqual([
      { scheme: 'app', privileges: { standard: true, secure: true, supportFetchAPI: true } },
    ]);
  });

  it('reloads but never leaves its page, opens no window, and hands only https links to the browser', async () => {
    const { window, electron } = await launched();
    for (const url of [PAGE, ...STRANGERS]) {
      const navigation = { url, preventDefault: vi.fn() };
      window.webContents.emit('will-navigate', navigation);
      expect(navigation.preventDefault, url).toHaveBeenCalledTimes(url === PAGE ? 0 : 1);
    }

    for (const url of ['https://example.invalid/a', 'file:///notes.txt', 'other://https://x', 'no address']) {
      expect(window.onOpen({ url })).toEqual({ action: 'deny' });
    }
    expect(electron.shell.openExternal.mock.calls).toEqual([['https://example.invalid/a']]);
  });

  it('denies every permission but to copy text', async () => {
    const { seen } = await launched();
    const expected = { media: false, 'clipboard-read': false, 'clipboard-sanitized-write': true };
    for (const [permission, granted] of Object.entries(expected)) {
      const answer = vi.fn();
      seen.permissions.request({}, permission, answer);
      expect([answer.mock.calls, seen.permissions.check({}, permission)]).toEqual([[[granted]], granted]);
    }
  });

  it('reopens at the screen that it showed last in that library, and at its size', async () => {
    vi.stubEnv('CUTPOINT_LIBRARY', 'reopened');
    const closeAt = async (url) => Object.assign((await launched()).window, { url }).emit('close');
    await closeAt(`${PAGE}/t-1?tab=grade`);
    expect((await launched()).window).toMatchObject({
      url: `${PAGE}/t-1?tab=grade`,
      options: { name: 'workbench', windowStatePersistence: true },
    });
    vi.stubEnv('CUTPOINT_LIBRARY', 'another');
    expect((await launched()).window.url).toBe('app://cutpoint/');
    await closeAt('about:blank');
    expect((await launched()).window.url).toBe('app://cutpoint/');
  });

  it('is told of a menu command only once its page has loaded', async () => {
    const { seen, window } = await launched();
    window.webContents.isLoading.mockReturnValue(true);
    seen.menu
      .flatMap(({ submenu = [] }) => submenu)
      .find(({ label }) => label === 'Tasks')
      .click();
    expect(window.webContents.send).not.toHaveBeenCalled();
    window.webContents.emit('did-stop-loading');
    expect(window.webContents.send.mock.calls).toEqual([[CHANNELS.menu, 'tasks']]);
  });

  it.each([
    ['stays open', 0, 0],
    ['closes', 1, 1],
  ])('%s over unsaved edits, as the user chooses', async (_, choice, overrides) => {
    const { window, electron } = await launched();
    electron.dialog.showMessageBoxSync.mockReturnValue(choice);
    const event = { preventDefault: vi.fn() };
    window.webContents.emit('will-prevent-unload', event);
    expect(event.preventDefault).toHaveBeenCalledTimes(overrides);
  });

  it('is the only one: a second start quits, and the first comes to the front', async () => {
    const second = await launched({ firstInstance: false });
    expect(second.electron.app.quit).toHaveBeenCalled();
    expect(second.seen.windows).toEqual([]);

    const { electron, seen, window } = await launched();
    window.focus.mockClear();
    electron.app.emit('second-instance');
    expect(seen.windows).toHaveLength(1);
    expect(window.focus).toHaveBeenCalled();
  });

  it('shows the library that was asked for, with a profile that is no library’s folder and no other’s', async () => {
    const opened = async (...args) => {
      vi.spyOn(process, 'argv', 'get').mockReturnValue(['electron', '.', '--disable-gpu', ...args]);
      const { seen, askForPort } = await launched();
      await askForPort();
      return { library: seen.children[0].options.env.CUTPOINT_LIBRARY, profile: seen.locked };
    };
    const usual = await opened();
    const spaced = await opened('--library', 'a b');
    const joined = await opened('--library=a b');
    expect(usual).toEqual({ library: undefined, profile: expect.stringMatching(/Support.cutpoint-window.default$/) });
    expect(spaced.library).toBe(path.resolve('a b'));
    expect(joined).toEqual(spaced);
    vi.stubEnv('CUTPOINT_LIBRARY', 'other');
    expect(await opened('--library', 'a b')).toEqual(spaced);
    expect(new Set([usual.profile, spaced.profile, (await opened()).profile]).size).toBe(3);
  });

  it('is told of each menu command', async () => {
    const { seen, window } = await launched();
    for (const item of seen.menu.flatMap(({ submenu = [] }) => submenu)) item.click?.();
    expect(window.webContents.send.mock.calls).toEqual(
      ['import-file', 'import-folder', 'sample', 'palette', 'sessions', 'tasks', 'results'].map((command) => [
        CHANNELS.menu,
        command,
      ]),
    );
  });
});

describe('the app:// protocol', () => {
  it('serves the page under the content policy, and nothing outside its folder', async () => {
    const { seen } = await launched();
    const folder = folderWith({ 'page/index.html': 'the page', 'page/assets/a b.js': 'a script', 'beside.txt': 'no' });
    (await import('../../../src-main/hosts/desktop/protocol')).servePage(path.join(folder, 'page'));
    const get = (url) => seen.protocols.app({ url });

    const page = await get('app://cutpoint/');
    expect(await page.text()).toBe('the page');
    expect(page.headers.get('content-security-policy')).toContain("script-src 'self';");
    expect(await (await get('app://cutpoint/assets/a%20b.js')).text()).toBe('a script');

    const outside = ['/..%2Fbeside.txt', '/../beside.txt', `/${folder}/beside.txt`, '/missing.js', '/%E0%A4%A'];
    for (const url of [...outside.map((name) => `app://cutpoint${name}`), 'app://other/index.html']) {
      expect((await get(url)).status, url).toBe(404);
    }
  });
});

describe('messages from the page', () => {
  it('get a new port at each asking, all to one engine', async () => {
    const { seen, eventFrom, askForPort } = await launched();
    const events = [eventFrom(PAGE), eventFrom(PAGE)];
    for (const event of events) await askForPort(event);
    expect(seen.children).toHaveLength(1);
    const [child] = seen.children;
    expect(child.script).toMatch(/main.engine\.js$/);
    expect(child.options).toMatchObject({ stdio: 'pipe', env: { HOME: process.env.HOME } });

    for (const [index, { senderFrame }] of events.entries()) {
      const [channel, , [pagePort]] = senderFrame.postMessage.mock.calls[0];
      const [, [enginePort]] = child.postMessage.mock.calls[index];
      const arrived = new Promise((resolve) => enginePort.once('message', resolve).start());
      pagePort.postMessage(`from page ${index}`);
      expect([channel, await arrived]).toEqual([CHANNELS.port, { data: `from page ${index}` }]);
      pagePort.close();
    }
  });

  it.each(STRANGERS)('are ignored if the frame shows %j', async (url) => {
    const { electron, seen, eventFrom } = await launched();
    electron.ipcMain.emit(CHANNELS.port, eventFrom(url));
    await expect(seen.handlers[CHANNELS.choose](eventFrom(url), { title: 'A', kind: 'file' })).rejects.toThrow(
      'own page',
    );
    expect(seen.children).toEqual([]);
    expect(electron.dialog.showOpenDialog).not.toHaveBeenCalled();
  });

  it('open a native dialog of the kind asked for', async () => {
    const { electron, seen, eventFrom, window } = await launched();
    const choose = (question) => seen.handlers[CHANNELS.choose](eventFrom(PAGE), question);
    electron.dialog.showOpenDialog.mockResolvedValueOnce({ canceled: false, filePaths: ['/logs'] });
    expect(await choose({ title: 'Import', kind: 'folder' })).toBe('/logs');
    expect(electron.dialog.showOpenDialog).toHaveBeenCalledWith(
      window,
      expect.objectContaining({ title: 'Import', properties: expect.arrayContaining(['openDirectory']) }),
    );
    electron.dialog.showOpenDialog.mockResolvedValueOnce({ canceled: true, filePaths: [] });
    expect(await choose({ title: 'Import', kind: 'file' })).toBeUndefined();
    const starts = electron.dialog.showOpenDialog.mock.calls.map(([, { defaultPath }]) => defaultPath);
    expect(starts).toEqual([process.env.HOME, '/']);
    await expect(choose({ title: 'Import', kind: 'printer' })).rejects.toThrow('kind');
  });
});

describe('the engine process', () => {
  async function connected() {
    const standIn = await launched();
    await standIn.askForPort();
    return { ...standIn, child: standIn.seen.children[0] };
  }

  it.each([
    ['/opt/app.asar/resources/app.asar/out/engine.js', '/opt/app.asar/resources/app.asar.unpacked/out/engine.js'],
    ['C:\\resources\\app.asar\\out\\engine.js', 'C:\\resources\\app.asar.unpacked\\out\\engine.js'],
    ['/clone/out/engine.js', '/clone/out/engine.js'],
  ])('starts %s from outside any archive', async (script, started) => {
    const { seen } = await launched();
    const { EngineProcess } = await import('../../../src-main/hosts/desktop/engine-process');
    new EngineProcess(script, Promise.resolve({})).connect().close();
    await vi.waitUntil(() => seen.children.length > 0);
    expect(seen.children[0].script).toBe(started);
  });

  it('reports a crash with its last output, and starts again at the next asking', async () => {
    const { electron, seen, askForPort, child } = await connected();
    child.stderr.emit('data', Buffer.from('out of memory'));
    child.emit('exit', 9);
    expect(electron.dialog.showErrorBox).toHaveBeenCalledWith(
      expect.stringContaining('code 9'),
      expect.stringContaining('out of memory'),
    );
    await askForPort();
    expect(seen.children).toHaveLength(2);
  });

  it.each(['stops', 'hangs'])('holds up quitting until it has ended, when it %s', async (behaviour) => {
    const { electron, child } = await connected();
    vi.useFakeTimers();
    const quitting = { preventDefault: vi.fn() };
    electron.app.emit('will-quit', quitting);
    expect(quitting.preventDefault).toHaveBeenCalled();
    expect(child.postMessage).toHaveBeenLastCalledWith('stop');
    expect(electron.app.quit).not.toHaveBeenCalled();

    if (behaviour === 'stops') child.emit('exit', 0);
    await vi.runAllTimersAsync();
    expect(child.kill).toHaveBeenCalledTimes(behaviour === 'hangs' ? 1 : 0);
    expect(electron.app.quit).toHaveBeenCalledOnce();
    expect(electron.dialog.showErrorBox).not.toHaveBeenCalled();
  });
});

describe('the environment', () => {
  function shell(body) {
    const file = path.join(folderWith({ shell: `#!/bin/sh\n${body}\n` }), 'shell');
    fs.chmodSync(file, 0o755);
    return { SHELL: file, PATH: '/usr/bin' };
  }

  it('is the login shell’s but on Windows, whatever that shell prints', async () => {
    const env = shell(`echo Welcome; PATH=/opt/tools:/bin MY_KEY='a=b\nc' /bin/sh -c "$2"; echo Goodbye`);
    for (const platform of ['darwin', 'linux'])
      expect(await withShellEnv(env, platform)).toEqual({ env: { ...env, PATH: '/opt/tools:/bin', MY_KEY: 'a=b\nc' } });
    expect(await withShellEnv(env, 'win32')).toEqual({ env });
  });

  it('stays as it is, with a warning, if the shell fails, is missing or hangs', async () => {
    for (const env of [shell('exit 1'), { SHELL: path.join(folderWith(), 'none'), PATH: '/usr/bin' }]) {
      expect(await withShellEnv(env, 'darwin')).toEqual({ env, warning: expect.stringContaining(env.SHELL) });
    }
    vi.useFakeTimers();
    const waiting = withShellEnv(shell('exec /bin/sleep 600'), 'darwin');
    vi.runAllTimers();
    expect((await waiting).warning).toContain('took over');
  });

  it('reaches the engine of an app in the Dock, whose window does not wait for it', async () => {
    const gate = path.join(folderWith(), 'open');
    const wait = `until test -e ${gate}; do sleep 0.05; done`;
    vi.stubEnv('SHELL', shell(`${wait}; MY_KEY=made-up CUTPOINT_LIBRARY=/mine /bin/sh -c "$2"`).SHELL);
    const { electron, seen, askForPort } = await launched({ fromDock: true });
    const asked = askForPort();
    fs.writeFileSync(gate, '');
    await asked;
    expect(seen.children[0].options.env).toMatchObject({ MY_KEY: 'made-up', CUTPOINT_LIBRARY: '/mine' });
    expect(electron.dialog.showMessageBox).not.toHaveBeenCalled();
  });

  it('is said to be missing if the shell fails', async () => {
    vi.stubEnv('SHELL', shell('exit 1').SHELL);
    const { electron, window, askForPort } = await launched({ fromDock: true });
    await askForPort();
    const message = expect.stringContaining('were not read');
    expect(electron.dialog.showMessageBox).toHaveBeenCalledWith(window, { type: 'warning', message });
  });
});

describe('the preload', () => {
  it('exposes four narrow functions, and relays the port to the window', async () => {
    const { electron, seen } = await launched();
    const postMessage = vi.fn();
    vi.stubGlobal('window', { postMessage });
    await import('../../../src-preload/index');
    const bridge = seen.exposed.cutpoint;
    expect(Object.keys(bridge)).toEqual(['requestPort', 'choosePath', 'pathOf', 'onMenu']);

    bridge.requestPort();
    expect(electron.ipcRenderer.send).toHaveBeenCalledWith(CHANNELS.port);
    electron.ipcRenderer.emit(CHANNELS.port, { ports: ['a port'] });
    expect(postMessage).toHaveBeenCalledWith(CHANNELS.port, '*', ['a port']);

    void bridge.choosePath({ title: 'A', kind: 'file' });
    expect(electron.ipcRenderer.invoke).toHaveBeenCalledWith(CHANNELS.choose, { title: 'A', kind: 'file' });
    bridge.pathOf('a file');
    expect(electron.webUtils.getPathForFile).toHaveBeenCalledWith('a file');

    const listener = vi.fn();
    electron.ipcRenderer.emit(CHANNELS.menu, {}, 'sample');
    const stop = bridge.onMenu(listener);
    electron.ipcRenderer.emit(CHANNELS.menu, { sender: electron.ipcRenderer }, 'tasks');
    stop();
    electron.ipcRenderer.emit(CHANNELS.menu, {}, 'results');
    // The event holds `ipcRenderer` itself, so it must not reach the page.
    expect(listener.mock.calls).toEqual([['sample'], ['tasks']]);
  });
});
