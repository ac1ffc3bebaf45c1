// `npm run dist` for Linux, with a file that holds only the fuses in place of Electron's binary.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { outputOf } from '../hosts/scripts/support.js';
import { folderWith, ROOT } from '../support/files.js';

/** The mark that Electron's fuses follow, their version and number, and their settings as it ships. */
const MARK = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\x01\x09';
const SHIPPED = '101100011';

/** Gives the engine the parent port of a utility process, and calls it as the page does. */
const PAGE = `
  import { EventEmitter } from 'node:events';
  import { createORPCClient } from '@orpc/client';
  import { RPCLink } from '@orpc/client/message-port';
  process.parentPort = new EventEmitter();
  await import(process.argv[1]);
  const { port1, port2 } = new MessageChannel();
  process.parentPort.emit('message', { data: 'connect', ports: [port1] });
  const api = createORPCClient(new RPCLink({ port: port2 }));
  const { task } = await api.sample.open();
  const { items } = await api.results.grade({ task, delivery: 'reference' });
  await api.harbor.export({ tasks: [{ id: task }], out: process.env.HOME + '/dataset' });
  await api.recorder.install({ agents: ['claude-code'] });
  console.log(JSON.stringify({ items, ...(await api.system.doctor()) }));
  process.parentPort.emit('message', { data: 'stop', ports: [] });`;

let app;
beforeAll(() => {
  const electron = folderWith({ electron: MARK + SHIPPED, 'resources/.keep': '' });
  const out = folderWith();
  const settings = [`-c.electronDist=${electron}`, `-c.directories.output=${out}`];
  const builder = path.join(ROOT, 'node_modules/electron-builder/cli.js');
  outputOf(process.execPath, [builder, '--linux', '--x64', '--dir', ...settings], { cwd: ROOT });
  app = path.join(out, 'linux-unpacked');
});

test('the fuses are set', () => {
  const wire = fs.readFileSync(path.join(app, 'cutpoint-desktop'), 'latin1').slice(MARK.length);
  const [runAsNode, , nodeOptions, inspect, integrity, onlyAsar, , filePrivileges] = wire;
  expect([runAsNode, nodeOptions, inspect, filePrivileges].join('')).toBe('0000');
  expect([integrity, onlyAsar].join('')).toBe('11');
});

test('the archive holds the main script, the preload and the page, and no source', () => {
  const asar = path.join(ROOT, 'node_modules/@electron/asar/bin/asar.js');
  const listed = outputOf(process.execPath, [asar, 'list', '--is-pack', path.join(app, 'resources/app.asar')]);
  const packed = [...listed.matchAll(/^pack +: \/(.*\.\w+)$/gm)].map(([, name]) => name);
  expect(packed.filter((name) => !name.startsWith('out/renderer/assets/')).sort()).toEqual([
    'out/main/desktop.js',
    'out/preload/index.cjs',
    'out/renderer/index.html',
  ]);
  expect(listed).not.toMatch(/: \/(src-|test|fixtures|node_modules\/(electron|better-sqlite3-node20)\b)/);
});

test('the engine works from the unpacked files alone: SQLite, the sandbox, the verifier and the hook', () => {
  const unpacked = path.join(app, 'resources/app.asar.unpacked');
  // Electron loads the prebuilt SQLite, which this Node cannot.
  if (Number(process.versions.napi) < 10) {
    const own = 'node_modules/better-sqlite3-node20';
    fs.symlinkSync(path.join(ROOT, own), path.join(unpacked, own));
  }
  const home = folderWith();
  const args = ['--input-type=module', '-e', PAGE, path.join(unpacked, 'out/main/engine.js')];
  const options = { cwd: ROOT, env: { PATH: process.env.PATH, HOME: home } };
  const { items, checks } = JSON.parse(outputOf(process.execPath, args, options));
  expect(new Set(items.map(({ verdict }) => verdict))).toEqual(new Set(['pass']));
  expect(checks.filter(({ state }) => state === 'problem')).toEqual([]);
  expect(fs.readFileSync(path.join(home, '.claude/settings.json'), 'utf8')).toContain(`${unpacked}/out/main/hook.js`);
});
