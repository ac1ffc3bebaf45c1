import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { readTaskFolder, writeTaskFolder } from '../../src-main/features/tasks/task-folder';
import { RUBRIC } from '../support/api.js';
import { folderWith, readFiles } from '../support/files.js';

const BY_HAND = {
  'task.yaml': 'format: 1\ntitle: Café\n',
  'instruction.md': 'Make it print 2.\n',
  'workspace/train.py': 'print(1)\n',
  'private/rubric.yaml': RUBRIC,
};
const taskWith = (files) => folderWith({ ...BY_HAND, ...files });
const withHeader = (header) => readTaskFolder(taskWith({ 'task.yaml': header })).text;

it('reads a folder that was written by hand, with no provenance', () => {
  const { text, parts } = readTaskFolder(taskWith());
  expect(text).toMatchObject({ title: 'Café', request: 'Make it print 2.', background: [], rubric: RUBRIC });
  expect([...parts.workspace.entries.keys()]).toEqual(['train.py']);
});

it('writes again what it read', () => {
  const instruction = '## Background\n\n- Two\n  lines. (requests 1, 3)\n\n## Request\n\nDo it.\n\n## Notes\n\nMine.\n';
  const given = {
    'instruction.md': instruction,
    'private/reference/a.txt': 'a',
    'private/reference.message.md': 'Done.',
  };
  const out = folderWith();
  writeTaskFolder(readTaskFolder(taskWith(given)), out);
  expect(readFiles(out)).toMatchObject({ ...given, 'private/rubric.yaml': RUBRIC, 'workspace/train.py': 'print(1)\n' });
});

it.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['a BOM', (text) => `\ufeff${text}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['Windows-1252', (text) => Buffer.from(text, 'latin1')],
])('reads text files saved with %s', (_, saved) => {
  const names = ['task.yaml', 'instruction.md', 'private/rubric.yaml'];
  const folder = taskWith(Object.fromEntries(names.map((name) => [name, saved(BY_HAND[name])])));
  expect(readTaskFolder(folder).text).toEqual(readTaskFolder(taskWith()).text);
});

describe('task.yaml', () => {
  it('keeps a title that looks like a number, and takes one stage without a list', () => {
    expect(withHeader('title: 1.10\nstages: code')).toMatchObject({ title: '1.10', stages: ['code'] });
  });

  it('may be empty', () => expect(withHeader('# nothing yet\n')).toMatchObject({ stages: [], limits: {} }));

  it.each([
    ['format: 2\nstages: 7', 'A newer Cutpoint'],
    ['title: x\nstages: [coding]', 'line 2: stages[0] must be one of survey'],
    ['limits:\n  minute: 5', 'line 2: limits.minute is not a known field'],
    ['title: [', 'task.yaml is not valid'],
  ])('is refused if it is %j', (header, message) => expect(() => withHeader(header)).toThrow(message));
});

it.each(['task.yaml', 'instruction.md', 'private/rubric.yaml'])('names a missing %s', (name) => {
  const folder = taskWith();
  fs.rmSync(path.join(folder, name));
  expect(() => readTaskFolder(folder)).toThrow(name);
});

it('refuses an empty instruction', () => {
  expect(() => readTaskFolder(taskWith({ 'instruction.md': '\n' }))).toThrow('instruction.md is empty');
});

it('names a broken provenance, and a workspace that it lists but that is gone', () => {
  expect(() => readTaskFolder(taskWith({ 'private/provenance.json': '{' }))).toThrow('provenance.json is not valid');
  const files = [{ path: 'train.py', certainty: 'verified', evidence: '' }];
  const folder = taskWith({ 'private/provenance.json': JSON.stringify({ files }) });
  fs.rmSync(path.join(folder, 'workspace'), { recursive: true });
  expect(() => readTaskFolder(folder)).toThrow(/workspace does not exist/);
});

it.each(['instruction.md', 'workspace', 'private'])('follows no link from %s out of the folder', (name) => {
  const folder = taskWith();
  const outside = taskWith();
  fs.rmSync(path.join(folder, name), { recursive: true });
  fs.symlinkSync(path.join(outside, name), path.join(folder, name));
  expect(() => readTaskFolder(folder)).toThrow('leads out of the task folder');
});
