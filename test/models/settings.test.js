import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openModelForRole } from '../../src-main/features/models/open-model';
import { openResponseCache } from '../../src-main/features/models/store';
import { newApi } from '../support/api.js';
import { folderWith, readFiles } from '../support/files.js';
import { KEY, KEY_VARIABLE, startModelServer } from '../support/model-server.js';

async function setUp() {
  const server = await startModelServer(() => ({ ready: true }));
  onTestFinished(server.close);
  return { server, ...(await newApi()) };
}

test('there is no model until one is set up, and the first takes every role', async () => {
  const { api, engine, library, server } = await setUp();
  expect([openModelForRole(engine, 'draft'), (await api.models.list()).models]).toEqual([undefined, []]);
  expect(fs.existsSync(library)).toBe(false);

  await server.addTo(api, 'google');
  await server.addTo(api, 'compatible', { name: 'local' });
  expect((await api.models.list()).models).toMatchObject([
    { roles: ['draft', 'judge', 'audit'], key: { from: 'environment', variable: KEY_VARIABLE, isSet: true } },
    { roles: [], key: { from: 'none' } },
  ]);

  await api.models.assign({ draft: 'local', judge: ['scripted', 'local'], votes: 3 });
  await expect(api.models.assign({ draft: 'other' })).rejects.toThrow('no model called other');
  await server.addTo(api, 'compatible', { name: 'local', window: 9000 });
  expect([openModelForRole(engine, 'draft').window, openModelForRole(engine, 'audit')]).toEqual([9000, undefined]);
  await api.models.remove({ name: 'local' });
  expect((await api.models.list()).roles).toEqual({ judge: ['scripted'], votes: 3 });
});

test('a removed model comes back with its answers, and with its roles unless they were given anew', async () => {
  const { api, engine, server } = await setUp();
  await server.addTo(api, 'google');
  await api.models.test({ model: 'scripted' });
  openResponseCache(engine.library, 'scripted').set('question', 'answer');
  const before = await api.models.list();
  expect(before.models).toMatchObject([{ answers: 1, usage: { calls: 1 } }]);
  await api.models.remove({ name: 'scripted' });
  expect((await api.models.list()).models).toEqual([]);
  await api.trash.restore();
  expect(await api.models.list()).toEqual(before);

  await api.models.remove({ name: 'scripted' });
  await server.addTo(api, 'compatible', { name: 'local' });
  expect(await api.models.clearCache()).toEqual({ removed: 1 });
  await api.trash.restore({ item: 'scripted' });
  expect(await api.models.list()).toMatchObject({
    models: [{ roles: ['draft', 'judge', 'audit'] }, { roles: [], answers: 0 }],
    roles: { judge: ['local'] },
  });
  await api.models.remove({ name: 'scripted', forever: true });
  expect(await api.trash.list()).toEqual([]);
});

test('a test of the connection always asks, also of settings that are not saved', async () => {
  const { api, server } = await setUp();
  await server.addTo(api, 'openai');
  for (const time of ['first', 'second'])
    expect(await api.models.test({ model: 'scripted' }), time).toMatchObject({ ok: true, usage: { calls: 1 } });
  process.env.OTHER_KEY = 'not-the-right-one';
  const wrong = await api.models.test({ model: server.settings('openai', { keyVariable: 'OTHER_KEY' }) });
  expect(wrong).toMatchObject({
    ok: false,
    failure: { reason: 'key', message: expect.stringContaining('Set OTHER_KEY') },
  });
  expect(JSON.stringify(wrong)).not.toContain(process.env.OTHER_KEY);
});

test.each([
  [{ provider: 'openai' }, "openai needs a model's id"],
  [{ provider: 'compatible', model: 'm' }, 'needs an address'],
  [{ provider: 'compatible', model: 'm', url: 'localhost:11434' }, 'must start with http'],
  [{ provider: 'compatible', model: 'm', url: `http://localhost/v1?key=${KEY}` }, 'must not hold'],
  [{ provider: 'compatible', model: 'm', url: `http://me:${KEY}@localhost/v1` }, 'must not hold'],
  [{ provider: 'openai', model: 'm', keyVariable: KEY }, 'not the key itself'],
  [{ provider: 'openai', model: 'm', apiKey: KEY }, 'apiKey'],
  [{ provider: 'openai', model: 'm', window: 100 }, 'at least 8000'],
  [{ provider: 'claude', keyVariable: 'A' }, 'uses its own login'],
  [{ provider: 'claude', model: '--tools' }, "must be a model's id"],
  [{ provider: 'codex', program: 'bin/codex' }, 'a whole path'],
  [{ provider: 'claude', name: 'my model' }, 'letters, digits'],
])('refuses bad settings without repeating a key (%#)', async (settings, message) => {
  const { api } = await newApi();
  const error = await api.models.save({ name: 'a', ...settings }).then(expect.unreachable, (error) => error);
  expect(error).toMatchObject({ code: 'bad-input', message: expect.stringContaining(message) });
  expect(error.message).not.toContain(KEY);
});

/** Each keeps one key in a file beside it, and notes its arguments. */
const KEYCHAINS = {
  linux: [
    'secret-tool',
    'case $1 in store) /bin/cat >"$0.key";; lookup) /bin/cat "$0.key";; clear) /bin/rm "$0.key";; esac',
  ],
  darwin: [
    'security',
    `case $1 in -i) read -r line; key=\${line#*-w \\"}; echo "\${key%\\"}" >"$0.key";;
      find-generic-password) /bin/cat "$0.key";; delete-generic-password) /bin/rm "$0.key";; esac`,
  ],
};

describe.each(Object.entries(KEYCHAINS))('the keychain on %s', (platform, [program, script]) => {
  /** The PATH holds nothing else, so the machine's own keychain cannot be reached. */
  async function withKeychain(files) {
    const ready = await setUp();
    await ready.api.models.save(ready.server.settings('anthropic', { keyVariable: 'UNSET' }));
    const folder = folderWith(files);
    for (const name of Object.keys(files)) fs.chmodSync(path.join(folder, name), 0o755);
    vi.stubEnv('PATH', folder);
    const system = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
    onTestFinished(() => void [vi.unstubAllEnvs(), system.mockRestore()]);
    return { ...ready, folder };
  }

  test('holds the key, which is in no argument and not in the library', async () => {
    const { api, library, folder } = await withKeychain({ [program]: `#!/bin/sh\necho "$@" >>"$0.args"\n${script}` });
    await api.models.storeKey({ name: 'scripted', key: `${KEY}\n` });
    expect(await api.models.test({ model: 'scripted' })).toMatchObject({ ok: true });
    expect(
      JSON.stringify([await api.models.list(), readFiles(library), readFiles(folder)[`${program}.args`]]),
    ).not.toContain(KEY);
    await api.models.remove({ name: 'scripted' });
    expect(Object.keys(readFiles(folder))).toEqual([program, `${program}.args`]);
    await api.trash.restore();
    expect((await api.models.test({ model: 'scripted' })).failure.message).toContain('Store the key again');
  });

  test.each([
    [{}, `${program} is not installed`],
    [{ [program]: '#!/bin/sh\necho It is locked >&2' }, 'It is locked'],
  ])('says why it cannot be used, and changes nothing (%#)', async (files, cause) => {
    const { api } = await withKeychain(files);
    await expect(api.models.storeKey({ name: 'scripted', key: KEY })).rejects.toThrow(cause);
    await expect(api.models.storeKey({ name: 'scripted', key: 'a" b' })).rejects.toThrow('a space, a quote');
    expect((await api.models.list()).models[0].key).toMatchObject({ variable: 'UNSET', isSet: false });
  });
});
