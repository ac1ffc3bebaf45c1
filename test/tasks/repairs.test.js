import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { newApi, rubricOf } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';

const AT_CUT = 'one\ntwo\nthree\nfour\n';
const DELIVERED = AT_CUT.replace('four', 'by the agent');
const text = (content) => ({ choice: 'text', text: content });

describe.each(['at the cut', 'in the task'])('a repair %s of a file that the agent changed next', (when) => {
  async function repair(choose) {
    const { api } = await newApi();
    const log = new ClaudeLog({ cwd: folderWith({ 'a.txt': DELIVERED }) }).request('Write it').write('a.txt', AT_CUT);
    log.request('Change it').edit('a.txt', 'four', 'by the agent', { before: AT_CUT }).reply('Done.');
    const decide = when === 'at the cut' ? [{ path: 'a.txt', choose }] : [];
    const { id } = await api.tasks.cut({ session: log.save(), at: 2, decide });
    await api.tasks.setReference({ id, from: { at: 3 } });
    if (decide.length === 0) await api.tasks.setFile({ id, part: 'workspace', path: 'a.txt', choose });
    await api.tasks.edit({ id, fields: { rubric: rubricOf({ a: { kind: 'exists', path: 'a.txt' } }) } });
    const { folder } = await api.tasks.saveFolder({ id, out: path.join(folderWith(), 'task') });
    const read = async (delivery) => ({
      content: fs.readFileSync(path.join(folder, 'private', delivery, 'a.txt'), 'utf8'),
      warnings: (await api.results.grade({ task: id, delivery })).warnings,
    });
    return [await read('original'), await read('reference')];
  }

  it('is in the deliveries too', async () => {
    const merged = { content: `é\n${DELIVERED}`, warnings: [] };
    expect(await repair(text(`é\n${AT_CUT}`))).toEqual([merged, merged]);
  });

  it.each([text(AT_CUT.replace('four', 'by the author')), { choice: 'drop' }])(
    'is warned of where it cannot be merged: $choice',
    async (choose) => {
      const kept = { content: DELIVERED, warnings: [expect.stringContaining('repair of a.txt could not be merged')] };
      expect(await repair(choose)).toEqual([kept, kept]);
    },
  );
});
