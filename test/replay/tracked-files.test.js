// What a workspace takes from the base commit, and what it may not take from later.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, writeFiles } from '../support/files.js';
import { cloneOf, COMMIT, repository } from './repositories.js';
import { fileOf, Stage, textsOf } from './stage.js';

const doubtfulIn = ({ files }) => files.flatMap((file) => (file.doubtful ? file.path : []));
const fromClone = async (stage, n, ...options) => (await stage.replay({ project: cloneOf(stage, ...options) })).at(n);

describe('a tracked file', () => {
  it.each(['npm run format', 'python3 tools/generate.py', 'npx prettier --write .', 'make'])(
    'is kept although `%s` may have changed it',
    async (logged) => {
      const stage = repository().request().bash('true', { logged }).request().wait(48);
      const workspace = await fromClone(stage.byHand(`echo later > a.txt && git rm -q b.txt && ${COMMIT('Later')}`), 2);
      expect([textsOf(workspace), doubtfulIn(workspace)]).toEqual([stage.truth[2], []]);
    },
  );

  it('is kept, as doubtful, where the log shows a change and not its result', async () => {
    const stage = repository().request().bash('date > a.txt').request().wait(48);
    const workspace = await fromClone(stage.byHand(`echo later > a.txt && ${COMMIT('Later')}`), 2);
    expect([textsOf(workspace)['a.txt'], doubtfulIn(workspace)]).toEqual(['one\n', ['a.txt']]);
  });

  it('is doubtful if the agent’s next edit does not fit it', async () => {
    const stage = repository().unseen('echo own > a.txt').request();
    stage.log.edit('a.txt', 'own', 'six', { at: stage.now + 500 });
    const workspace = await fromClone(stage.byHand('git checkout -q a.txt'), 1);
    expect(doubtfulIn(workspace)).toEqual(['a.txt']);
  });

  it('is kept under node_modules, without the untracked files beside it', async () => {
    const stage = repository({ files: { 'test/node_modules/fake/index.js': 'tracked\n' } })
      .unseen('echo installed > test/node_modules/other.js')
      .request();
    const texts = textsOf((await stage.replay()).at(1));
    expect(Object.keys(texts).filter((name) => name.includes('node_modules'))).toEqual([
      'test/node_modules/fake/index.js',
    ]);
  });

  it('is unknown, with the reason, if a partial clone lacks its object', async () => {
    const stage = repository()
      .request()
      .wait(48)
      .byHand(`echo later > a.txt && ${COMMIT('Later')}`);
    const workspace = await fromClone(stage.unseen('git config uploadpack.allowFilter true'), 1, '--filter=blob:none');
    expect([workspace.base.commit, Object.keys(textsOf(workspace))]).toEqual([stage.heads[1], ['.gitignore', 'b.txt']]);
    expect(fileOf(workspace, 'a.txt').evidence()).toContain('the project lacks its object');
  });

  it.each([
    'sed -i s/o/0/ $(ls *.txt)',
    'for f in $(ls); do date > $f; done',
    'date > new.txt',
    'perl -pi -e s/o/0/ *.txt',
  ])('is not yet as `%s` left it for the next commit', async (command) => {
    const stage = repository()
      .request()
      .request()
      .bash(`${command} && ${COMMIT('Answer')}`);
    expect(textsOf(await fromClone(stage, 2))).toEqual(stage.truth[2]);
  });
});

describe('a file from later', () => {
  it('is not taken from a copy without git and without file times', async () => {
    const stage = new Stage({ 'a.txt': 'one\n', 'b.txt': 'two\n' }).request().read('a.txt').request();
    const project = folderWith({ 'a.txt': 'later\n', 'b.txt': 'later\n', 'later.txt': 'later\n' });
    const workspace = (await stage.replay({ project })).at(2);
    expect([textsOf(workspace), fileOf(workspace, 'b.txt').certainty]).toEqual([{ 'a.txt': 'one\n' }, 'unknown']);
  });

  it('is not taken from among the ignored files of a fresh copy', async () => {
    const stage = repository().request();
    const project = cloneOf(stage);
    writeFiles(project, { 'run.log': 'later\n' });
    expect(textsOf((await stage.replay({ project })).at(1))).toEqual(stage.truth[1]);
  });

  it('is not taken from what a later session read', async () => {
    const stage = repository().request();
    const other = new ClaudeLog({ id: 'other', start: stage.now + 86_400_000 }).request('Go on');
    const others = [await readLog(other.read('a.txt', 'later\n').read('later.txt', 'later\n').save())];
    const workspace = (await stage.replay({ project: cloneOf(stage), others })).at(1);
    expect([textsOf(workspace), doubtfulIn(workspace)]).toEqual([stage.truth[1], []]);
  });
});

describe('a log whose publisher replaced text', () => {
  const LOCK = 'name = "x"\nhash = "9f86d081884c7d659a2f"\nversion = 1\n';
  const published = async (stage) => {
    stage.log.rows = JSON.parse(JSON.stringify(stage.log.rows).replace(/9f86d08\w+|60303ae\w+/g, 'REDACTED'));
    return fromClone(stage, 2);
  };
  const locked = () => repository({ files: { 'x.lock': LOCK } }).request();

  it.each([
    ['read', (stage) => stage.read('x.lock')],
    ['edited elsewhere', (stage) => stage.read('x.lock').edit('x.lock', 'version = 1', 'version = 2')],
    ['edited across that text', (stage) => stage.edit('x.lock', LOCK.slice(11), LOCK.slice(11).replace('= 1', '= 2'))],
    ['written over', (stage) => stage.write('x.lock', `${LOCK}more = true\n`)],
  ])('gives git’s lines for a file that was %s', async (_, work) => {
    const stage = work(locked()).request();
    const workspace = await published(stage);
    expect([textsOf(workspace), doubtfulIn(workspace)]).toEqual([stage.truth[2], []]);
  });

  it('leaves a file doubtful if git does not have those lines', async () => {
    const workspace = await published(locked().write('key.txt', 'key = 60303ae22b998861bce3\n').request());
    expect([textsOf(workspace)['key.txt'], doubtfulIn(workspace)]).toEqual(['key = REDACTED\n', ['key.txt']]);
  });

  it('does not doubt a file that really holds the word', async () => {
    const stage = repository({ files: { 'mask.py': 'MASK = "REDACTED"\nn = 1\n' } }).request();
    const workspace = await published(stage.edit('mask.py', 'n = 1', 'n = 2').request());
    expect([textsOf(workspace), doubtfulIn(workspace)]).toEqual([stage.truth[2], []]);
  });
});

describe('a submodule', () => {
  function withSubmodule() {
    const library = repository({ files: { 'lib.c': 'old\n' } });
    const stage = repository()
      .unseen(`git -c protocol.file.allow=always submodule -q add ${library.folder} vendor && ${COMMIT('Vendor')}`)
      .request()
      .wait(48);
    library.unseen(`echo later > lib.c && ${COMMIT('Later')}`);
    return stage.byHand(`git -C vendor pull -q && ${COMMIT('Update')}`);
  }

  it('is as the base commit pinned it', async () => {
    expect(textsOf(await fromClone(withSubmodule(), 1, '--recurse-submodules'))['vendor/lib.c']).toBe('old\n');
  });

  it('is an empty folder, with the remedy, if the clone lacks it', async () => {
    const { emptyFolders, warnings } = await fromClone(withSubmodule(), 1);
    expect([emptyFolders, warnings.join()]).toEqual([['vendor'], expect.stringContaining('git submodule update')]);
  });
});

describe('a file in Git LFS', () => {
  const sha256 = (text) => createHash('sha256').update(text).digest('hex');
  const pointer = (text) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(text)}\nsize ${text.length}\n`;

  async function modelAtCut({ today, stored }) {
    const files = { '.gitattributes': '*.bin filter=lfs -text\n', 'model.bin': pointer('weights') };
    const stage = repository({ files }).request();
    const project = cloneOf(stage);
    fs.writeFileSync(path.join(project, 'model.bin'), today);
    const id = sha256('weights');
    if (stored) writeFiles(project, { [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: stored });
    return textsOf((await stage.replay({ project })).at(1))['model.bin'];
  }

  it.each([
    ['comes from the store', { today: 'retrained', stored: 'weights' }, 'weights'],
    ['comes from today’s file, if that has the hash', { today: 'weights' }, 'weights'],
    ['is left out if neither has it', { today: 'retrained' }, undefined],
    ['is left out if the store’s copy is damaged', { today: 'retrained', stored: 'wexghts' }, undefined],
  ])('%s', async (_, project, expected) => expect(await modelAtCut(project)).toBe(expected));
});
