import { expect, test } from 'vitest';
import * as exported from '../../../src-main/hosts/scripts/main';
import { folderWith } from '../../support/files.js';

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
