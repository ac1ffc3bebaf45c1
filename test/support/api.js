import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { ClaudeLog, hunksBetween } from './claude-log.js';
import { folderWith, writeFiles } from './files.js';

/** The router in this process, on a library of its own unless one is given. */
export async function newApi(library = path.join(folderWith(), 'library')) {
  const { connect, createEngine } = await import('../../src-main/app');
  const engine = createEngine({ library });
  onTestFinished(() => engine.close());
  return { api: connect({ engine }), engine, library };
}

export const AT_CUT = { 'README.md': '# Study\n', 'config.json': '{ "seed": 42 }\n', 'train.py': 'print(1)\n' };

export const RUBRIC = `# A comment that has to survive.
items:
  - id: prints-two
    text: It prints 2.
    source: contract
    dimension: correctness
    check: { kind: contains, path: train.py, text: print(2) }
  - id: seed
    text: The seed is still 42.
    source: inherited
    dimension: constraint
    basis: { request: 1, quote: Never change the seed }
    check: { kind: value, path: config.json, at: seed, equals: 42 }
`;

/** A rubric with one item for each check, by id. */
export function rubricOf(checks) {
  const item = ([id, check]) => ({ id, text: `Item ${id}.`, source: 'norm', dimension: 'constraint', check });
  return JSON.stringify({ items: Object.entries(checks).map(item) }, null, 2);
}

/**
 * A session of three requests, and the project that it left. The workspace at request 2 is `AT_CUT`, and the agent
 * then makes train.py print 2. `writer` can add to the log, and `writer.save(home)` writes it again.
 */
export function smallStudy({ home = folderWith(), id } = {}) {
  const project = folderWith();
  const writer = new ClaudeLog({ cwd: project, id });
  const put = (name, text, time = writer.now - 50) => {
    writeFiles(project, { [name]: text });
    for (const changed of [name, '.']) fs.utimesSync(path.join(project, changed), time / 1000, time / 1000);
  };
  for (const name of ['README.md', 'config.json']) put(name, AT_CUT[name], writer.now - 86_400_000);

  writer.request('Never change the seed. Write train.py.').write('train.py', 'print(1)\n');
  put('train.py', 'print(1)\n');
  writer.reply('It prints 1. Shall I make it print 2?');
  writer.request('yes').edit('train.py', '1', '2', { before: 'print(1)\n' });
  put('train.py', 'print(2)\n');
  writer.bash('cat train.py', { output: 'print(2)' }).reply('It prints 2 now.');
  writer.request('Write notes.\n在笔记里说明随机种子。').write('notes.md', 'Seed 42.\n');
  put('notes.md', 'Seed 42.\n');
  writer.reply('Written.');
  return { project, home, writer, put, log: writer.save(home) };
}

/** A log whose request 2 was typed while half.txt was being written over. */
export function cutInsideWrite() {
  const writer = new ClaudeLog().request('Write half.txt twice.').write('half.txt', 'old\n');
  const filePath = `${writer.cwd}/half.txt`;
  writer.call('Write', { file_path: filePath, content: 'whole\n' }).request('And hurry.', { midTurn: true });
  const structuredPatch = hunksBetween('old\n', 'whole\n');
  const details = { type: 'update', filePath, content: 'whole\n', structuredPatch, originalFile: 'old\n' };
  return writer
    .result('The file has been updated.', { at: writer.now + 1000, details })
    .reply('Done.')
    .save();
}

/** Every name, time and byte under a folder, to show that it was left alone. */
export function stateOf(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => {
      const stat = fs.lstatSync(path.join(folder, name));
      return [name, stat.mode, stat.mtimeMs, stat.isFile() ? fs.readFileSync(path.join(folder, name), 'latin1') : null];
    });
}
