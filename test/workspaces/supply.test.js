import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { newApi, smallStudy } from '../support/api.js';
import { folderWith } from '../support/files.js';

const typed = (text) => ({ choice: 'text', text });

/** Each place where a file can be supplied, as functions that supply one and write the workspace out. */
const PLACES = {
  'a cut': async (api, session) => ({
    supply: ({ base, ...input }) => api.workspace.decide({ session, at: 2, baseText: base, ...input }),
    write: async (out) => (await api.workspace.write({ session, at: 2, out })).out,
  }),
  async 'a task'(api, session) {
    const { id } = await api.tasks.cut({ session, at: 2 });
    return {
      supply: (input) => api.tasks.setFile({ id, part: 'workspace', ...input }),
      write: async (out) => path.join((await api.tasks.saveFolder({ id, out })).folder, 'workspace'),
    };
  },
};

describe.each(Object.keys(PLACES))('a file supplied to %s', (name) => {
  async function open() {
    const { api } = await newApi();
    const [{ id }] = (await api.sessions.import({ paths: [smallStudy().log] })).sessions;
    const { supply, write } = await PLACES[name](api, id);
    return { supply, locate: async (file) => path.join(await write(path.join(folderWith(), 'out')), file) };
  }

  it('is merged with another editor’s change, or refused', async () => {
    const { supply, locate } = await open();
    const base = 'a\nb\nc\n';
    const send = (choose, more) => supply({ path: 'notes', choose, base, ...more });
    await send(typed(base), { base: null });
    await Promise.all([send(typed('A\nb\nc\n')), send(typed('a\nb\nC\n'))]);
    const file = { choice: 'file', file: path.join(folderWith({ other: 'other' }), 'other') };
    for (const late of [[typed('x\nb\nc\n')], [file], [{ choice: 'drop' }], [typed('new'), { base: null }]])
      await expect(send(...late)).rejects.toMatchObject({ code: 'conflict', data: { theirs: 'A\nb\nC\n' } });
    await send(file, { keep: 'theirs' });
    await send(typed('x\nb\nc\n'), { keep: 'mine' });
    expect(fs.readFileSync(await locate('notes'), 'utf8')).toBe('x\nb\nC\n');
  });

  it('keeps its mode when it is typed, and can be run if it is a new script', async () => {
    const { supply, locate } = await open();
    for (const [file, text, mode] of [
      ['tool', 'true\n', 0o755],
      ['sourced', '#!/bin/sh\n', 0o644],
    ]) {
      const source = path.join(folderWith({ [file]: text }), file);
      fs.chmodSync(source, mode);
      await supply({ path: file, choose: { choice: 'file', file: source } });
      await supply({ path: file, choose: typed(`${text}false\n`) });
    }
    await supply({ path: 'new', choose: typed('#!/bin/sh\n') });
    await supply({ path: 'plain', choose: typed('words\n') });
    const folder = await locate('');
    const canRun = (file) => (fs.statSync(path.join(folder, file)).mode & 0o100) !== 0;
    expect(['tool', 'sourced', 'new', 'plain'].filter(canRun)).toEqual(['tool', 'new']);
  });
});
