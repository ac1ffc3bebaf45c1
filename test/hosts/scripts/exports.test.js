import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { router } from '../../../src-main/api';
import * as exported from '../../../src-main/hosts/scripts/main';
import { CLI } from '../../support/cli.js';
import { folderWith, ROOT } from '../../support/files.js';
import { expectScriptToWork, outputOf } from './support.js';

test('a script type-checks and runs against the built package, whose types have every route', () => {
  const project = folderWith({
    'node_modules/cutpoint/package.json': fs.readFileSync(path.join(ROOT, 'package.json')),
  });
  const out = path.join(project, 'node_modules/cutpoint/out');
  fs.mkdirSync(out);
  fs.symlinkSync(path.dirname(CLI), path.join(out, 'main'));
  outputOf(process.execPath, [path.join(ROOT, 'scripts/build-types.js'), path.join(out, 'index.d.ts')]);
  expectScriptToWork(project, { PATH: process.env.PATH, HOME: folderWith() });

  const routesIn = (part) => ('~orpc' in part ? 1 : Object.values(part).reduce((sum, one) => sum + routesIn(one), 0));
  expect(fs.readFileSync(path.join(out, 'index.d.ts'), 'utf8').match(/: Call</g)).toHaveLength(routesIn(router));
}, 300_000);

test('the surface is two functions, which refuse an empty library and tell a cancel from a fault', async () => {
  const { open, errorCode } = exported;
  expect(Object.keys(exported).sort()).toEqual(['errorCode', 'open']);
  expect(() => open({ library: '' })).toThrow('is empty');
  expect(errorCode(Object.assign(new Error(), { code: 'not-found' }))).toBeUndefined();

  const stopping = new AbortController();
  const { api, close } = open({ library: folderWith(), signal: stopping.signal, onProgress: () => stopping.abort() });
  await api.jobs.list();
  expect(await api.sample.open().catch(errorCode)).toBe('cancelled');
  expect(await api.jobs.list().catch(errorCode)).toBe('cancelled');
  await close();
});
