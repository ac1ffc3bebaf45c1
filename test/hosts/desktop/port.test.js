// The built page and preload in Chromium, against the real main script and engine. Only Electron itself stands in:
// what it would carry between processes, Playwright carries between a MessageChannel here and one in the page.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { CHANNELS } from '../../../src-main/rpc/shared/desktop';
import { ClaudeLog } from '../../support/claude-log.js';
import { CLI } from '../../support/cli.js';
import { folderWith } from '../../support/files.js';
import { button, field, newPage, openFile, region, saved, textIn } from '../../support/page.js';
import { electronStandIn } from './electron-stand-in.js';

const BUILT = path.resolve(CLI, '../..');
const PAGE = 'app://cutpoint/';

/** Runs in the page: the `electron` that a sandboxed preload gets. */
function runPreload(source, portChannel) {
  const listeners = {};
  window.fromMain = (channel, ...values) => listeners[channel]({}, ...values);
  const electron = {
    contextBridge: { exposeInMainWorld: (name, bridge) => (window[name] = bridge) },
    webUtils: { getPathForFile: (file) => file.name },
    ipcRenderer: {
      on: (channel, listener) => (listeners[channel] = listener),
      invoke: window.invokeMain,
      async send(channel) {
        await window.sendToMain(channel);
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = ({ data }) => window.toEngine(data);
        window.fromEngine = (data) => port1.postMessage(data);
        listeners[portChannel]({ ports: [port2] });
      },
    },
  };
  return source((name) => (name === 'electron' ? electron : undefined));
}

async function openDesktop() {
  const { electron, seen, launch, eventFrom } = electronStandIn();
  await launch();
  (await import('../../../src-main/hosts/desktop/protocol')).servePage(path.join(BUILT, 'renderer'));
  const page = await newPage();
  const requested = [];
  await page.context().route('**/*', async (route) => {
    const { pathname } = new URL(route.request().url());
    requested.push(pathname);
    const response = await seen.protocols.app({ url: new URL(pathname, PAGE).href });
    const contentType = { '': 'text/html', '.js': 'text/javascript', '.css': 'text/css' }[path.extname(pathname)];
    const body = Buffer.from(await response.arrayBuffer());
    await route.fulfill({ status: response.status, headers: Object.fromEntries(response.headers), contentType, body });
  });

  let port;
  await page.exposeFunction('sendToMain', async (channel) => {
    const event = eventFrom(PAGE);
    electron.ipcMain.emit(channel, event);
    [port] = event.senderFrame.postMessage.mock.calls[0][2];
    // A message may still be on its way when the test closes the page.
    port.on('message', ({ data }) => page.evaluate((sent) => window.fromEngine(sent), data).catch(() => undefined));
    port.start();
  });
  await page.exposeFunction('toEngine', (data) => port.postMessage(data));
  await page.exposeFunction('invokeMain', (channel, value) => seen.handlers[channel](eventFrom(PAGE), value));
  const preload = fs.readFileSync(path.join(BUILT, 'preload/index.cjs'), 'utf8');
  await page.addInitScript(`(${runPreload})((require) => {${preload}\n}, '${CHANNELS.port}')`);

  process.parentPort = seen.parentPort;
  await import('../../../src-main/hosts/desktop/engine');
  onTestFinished(async () => {
    port.close();
    const exit = vi.spyOn(process, 'exit').mockImplementation(() => seen.children[0].emit('exit', 0));
    electron.app.emit('will-quit', { preventDefault() {} });
    await vi.waitUntil(() => electron.app.quit.mock.calls.length > 0, { timeout: 30_000 });
    expect(exit).toHaveBeenCalled();
  });

  await page.goto('http://localhost/');
  const clickMenu = (label) => {
    seen.menu
      .flatMap(({ submenu = [] }) => submenu)
      .find((item) => item.label === label)
      .click();
    return page.evaluate((sent) => window.fromMain(...sent), seen.windows[0].webContents.send.mock.lastCall);
  };
  return { page, electron, requested, clickMenu };
}

it('imports, cuts and edits over a MessagePort, with native dialogs, menus and drops', async () => {
  const cwd = folderWith({ 'a.txt': 'one\n' });
  const log = new ClaudeLog({ cwd }).request('Add a file').write('a.txt', 'one\n').request('Now test it').save();
  const { page, electron, requested, clickMenu } = await openDesktop();
  await button(page, 'Open the sample').waitFor();

  electron.dialog.showOpenDialog.mockResolvedValue({ canceled: false, filePaths: [log] });
  await clickMenu('Import a Log…');
  await openFile(page, 'a.txt');
  await textIn(region(page, 'File')).toContain('one');

  await button(page, 'Cut task').click();
  await button(page.getByRole('dialog'), 'Cut task').click();
  await field(page, 'Requirements').fill('Use pytest.');
  await saved(page);
  await clickMenu('Tasks');
  await page.getByRole('link', { name: /test it/i }).click();
  expect(await field(page, 'Requirements').inputValue()).toBe('Use pytest.');

  // The window is given a dropped file's place, and an engine error crosses the port as its message.
  const missing = path.join(cwd, 'gone.jsonl');
  await page.evaluate((name) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([], name));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  }, missing);
  await textIn(page.getByRole('main').getByRole('alert')).toContain(`${missing} does not exist.`);
  expect(requested.filter((name) => !/^\/(assets\/.+)?$/.test(name))).toEqual([]);
});
