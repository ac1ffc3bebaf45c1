// A small Node project with scripted sessions on it, for mining. It needs no package, so it is mined offline.
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeLog } from './claude-log.js';
import { folderWith, writeFiles } from './files.js';

export const testFile = (imports, from, tests) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { ${imports} } from '../src/${from}.js';\n` +
  Object.entries(tests)
    .map(
      ([title, lines]) =>
        `\ntest('${title}', () => {\n${[lines]
          .flat()
          .map((line) => `  ${line}\n`)
          .join('')}});\n`,
    )
    .join('');

export const functionFile = (name, body) => `export function ${name}(n) {\n  return ${body};\n}\n`;

export const kindsByRequest = ({ rejected }) =>
  Object.fromEntries(rejected.map(({ request, kind }) => [request, kind]));

const WORDS = `export function countWords(text) {\n  return text.split(' ').length;\n}\n`;
const COUNTS = { 'counts words': `assert.equal(countWords('a b'), 2);` };

const FILES = {
  'package.json': '{ "name": "textkit", "type": "module", "scripts": { "test": "node --test" } }\n',
  'data/stop-words.txt': 'the\n',
  'src/words.js': WORDS,
  'test/words.test.js': testFile('countWords', 'words', COUNTS),
};

/** A session whose steps also change the project on disk, as an agent's would. */
export class WorkSession {
  static #made = 0;

  constructor(files = FILES) {
    this.project = folderWith();
    this.writer = new ClaudeLog({ cwd: this.project, id: `work-${++WorkSession.#made}` });
    this.files = {};
    for (const [name, text] of Object.entries(files)) this.put(name, text, this.writer.now - 86_400_000);
  }

  put(name, text, time) {
    writeFiles(this.project, { [name]: text });
    for (const changed of [name, path.dirname(name), '.'])
      fs.utimesSync(path.join(this.project, changed), time / 1000, time / 1000);
    this.files[name] = text;
  }

  turn(request, changes = {}, reply = 'Done.') {
    this.writer.request(request);
    for (const [name, text] of Object.entries(changes)) {
      this.writer.write(name, text, { before: this.files[name] });
      this.put(name, text, this.writer.now - 50);
    }
    this.writer.reply(reply);
    return this;
  }

  /** Asks for a function of `n` in a module of its own, and writes it with its tests. */
  addFunction(name, body, tests) {
    return this.turn(`Add ${name}(n) to src/${name}.js, which gives ${body}.`, {
      [`src/${name}.js`]: functionFile(name, body),
      ...(tests && { [`test/${name}.test.js`]: testFile(name, name, tests) }),
    });
  }

  /** The same, with a test that holds. */
  addMultiple(name, factor) {
    return this.addFunction(name, `${factor} * n`, { [name]: `assert.equal(${name}(2), ${2 * factor});` });
  }

  save() {
    return this.writer.save((this.home ??= folderWith()));
  }
}

const SLUG = `export function _stripMarks(text) {
  return text.normalize('NFKD').replace(/\\p{M}/gu, '');
}

/** The title as a part of an address. */
export function slugify(title, separator = '-') {
  if (title.trim() === '') throw new Error('Nothing here to slug');
  return _stripMarks(title).toLowerCase().trim().split(/\\s+/).join(separator);
}
`;

const SLUG_TESTS = {
  'joins lower-case words with hyphens': `assert.equal(slugify('Hello Big World'), 'hello-big-world');`,
  'takes another separator': `assert.equal(slugify('a b', '_'), 'a_b');`,
  'refuses a blank title': [
    `assert.throws(() => slugify(' '));`,
    `assert.throws(() => slugify(' '), /Nothing here to slug/);`,
  ],
  'strips marks': `assert.equal(_stripMarks('é'), 'e');`,
};

const countWith = (pattern) =>
  `export function countWords(text) {\n  const words = text.match(${pattern});\n  return words ? words.length : 0;\n}\n`;
const SPACES = { ...COUNTS, 'ignores repeated spaces': `assert.equal(countWords('a   b'), 2);` };
const HYPHENS = { ...SPACES, 'counts a hyphenated word as one': `assert.equal(countWords('well-known  fact'), 2);` };

/** Gives two tasks, at requests 2 and 4. Request 3 is a go-ahead, 5 a correction, and 6 has no tests. */
export function textkitSession() {
  return new WorkSession()
    .turn('Never edit data/stop-words.txt.', {}, 'Understood.')
    .turn(
      'Add a function that turns a title into a slug: lower-case words joined with hyphens. It refuses a blank title.',
      {},
      'That is a small module. Shall I go ahead?',
    )
    .turn('yes', { 'src/slug.js': SLUG, 'test/slug.test.js': testFile('_stripMarks, slugify', 'slug', SLUG_TESTS) })
    .turn('The word count is wrong for repeated spaces. A hyphenated word counts as one, as it does today.', {
      'src/words.js': countWith('/\\w+/g'),
      'test/words.test.js': testFile('countWords', 'words', SPACES),
    })
    .turn('No, that is wrong: you broke hyphens.', {
      'src/words.js': countWith('/\\S+/g'),
      'test/words.test.js': testFile('countWords', 'words', HYPHENS),
    })
    .turn('Write a README that explains both functions.', { 'README.md': '# Textkit\n' });
}
