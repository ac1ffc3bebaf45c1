import { describe, expect, it } from 'vitest';
import { NO_PROGRESS } from '../../src-main/lib/progress';
import { openReplay } from '../support/replay.js';
import { withRerunFiles } from '../../src-main/features/replay/store/rerun-files';
import { planRerun, rerunCommands } from '../../src-main/features/replay/rerun';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { fileOf, Stage, textsOf } from './stage.js';

const plain = (files) => new Stage(files, { backups: false });
const alone = async (log, project) => openReplay(await readLog(log.save()), { project });

describe('a guess', () => {
  it('undoes later edits on today’s file, keeping its BOM and line endings', async () => {
    const text = '\ufeffone\r\ntwo\r\n';
    const stage = plain({ f: text.replace('one', 'six') });
    stage.log
      .request('Go', { at: stage.now - 70_000 })
      .edit('f', 'one', 'six', { before: text, preImage: false, at: stage.now - 59_500, end: stage.now - 58_500 });
    expect(textsOf((await stage.replay()).at(1))).toEqual({ f: text });
  });

  it('places an edit by hand in the right pause, by the file’s time', async () => {
    const stage = plain({ f: 'one\n' }).request().read('f').request().byHand('echo own > f').request().request();
    const replay = await stage.replay();
    expect([2, 3].map((n) => textsOf(replay.at(n)).f)).toEqual(['one\n', 'own\n']);
    expect(fileOf(replay.at(2), 'f')).toMatchObject({ certainty: 'inferred', changedLater: true });
    expect(
      fileOf(replay.at(2), 'f')
        .candidates()
        .map(({ entry }) => entry.content.read().toString()),
    ).toEqual(['one\n', 'own\n']);
  });

  it('takes an append with a date in it off again', async () => {
    const stage = plain({ log: 'first\n' }).request().bash('echo "- $(date +%F) ran" >> log');
    expect(textsOf((await stage.replay()).at(1))).toEqual({ log: 'first\n' });
  });

  it('withholds a file that a later script wrote, and says why', async () => {
    const stage = plain({ 'old.txt': 'x', 'run.py': 'open("answer.txt", "w").write("42")' })
      .request()
      .bash('python3 run.py');
    const answer = fileOf((await stage.replay()).at(1), 'answer.txt');
    expect([answer.certainty, answer.entry]).toEqual(['unknown', undefined]);
    expect(answer.evidence()).toContain('changed after the cut');
  });

  it('withholds it without file times too', async () => {
    const stage = plain()
      .request()
      .write('run.py', 'open("answer.txt", "w").write("42")')
      .request()
      .bash('python3 run.py')
      .read('answer.txt');
    expect(Object.keys(textsOf((await stage.replay({ project: null })).at(2)))).toEqual(['run.py']);
  });

  it('leaves a file that was later renamed by hand under its old name', async () => {
    const stage = plain({ 'docs/old.md': 'draft\n' })
      .request()
      .read('docs/old.md')
      .request()
      .byHand('mkdir attic; mv docs/old.md attic/v1.md');
    expect(textsOf((await stage.replay()).at(2))).toEqual(stage.truth[2]);
  });

  it('says which request wrote a file, through a move', async () => {
    const replay = await plain({ own: 'x' })
      .request()
      .write('first-name', 'one\n')
      .request()
      .bash('mv first-name b')
      .request()
      .replay();
    expect(replay.at(3).files.map(({ path, writtenIn }) => [path, writtenIn])).toEqual([
      ['b', 1],
      ['own', undefined],
    ]);
  });

  it('gives the agent’s work without the edits that a person made afterwards', async () => {
    const stage = plain().request().write('a', 'one\n').byHand('echo own > a').request();
    expect(textsOf((await stage.replay()).after(1))).toEqual({ a: 'one\n' });
  });

  it('marks a file about which the log contradicts itself', async () => {
    const log = new ClaudeLog().request('Go').write('f', 'one\n').edit('f', 'absent', 'two').request('Next');
    expect(fileOf((await alone(log)).at(2), 'f').conflict).toMatch(/contradicts the transcript: an edit in request 1/);
  });

  it('holds no path outside the project, in `.git` or in a dependency folder', async () => {
    const log = new ClaudeLog().request('Go');
    for (const name of ['../up', '/etc/x', 'a/../../../b', '.git/hooks/pre-commit', 'node_modules/x.js', 'kept'])
      log.write(name, 'x');
    expect((await alone(log.request('Next'))).at(2).files.map(({ path }) => path)).toEqual(['kept']);
  });

  it('never makes one name both a file and a folder', async () => {
    const log = new ClaudeLog().request('Go').write('a', 'x').write('a/b', 'y').request('Next');
    expect(textsOf((await alone(log)).at(2))).toEqual({ 'a/b': 'y' });
  });

  it('takes two spellings in a log from Windows as one file', async () => {
    const log = new ClaudeLog({ cwd: 'C:\\Users\\x\\proj' })
      .request('Go')
      .write('C:\\Users\\x\\proj\\Src\\App.py', 'one\n');
    log.edit('c:/users/x/proj/src/app.py', 'one', 'two', { before: 'one\n' }).request('Next');
    expect(textsOf((await alone(log)).at(2))).toEqual({ 'Src/App.py': 'two\n' });
  });

  it('takes two forms of an accent in a log from macOS as one file', async () => {
    const log = new ClaudeLog({ cwd: '/Users/x/proj' }).request('Go').write('caf\u00e9.py', 'one\n');
    log.edit('cafe\u0301.py', 'one', 'two', { before: 'one\n' }).request('Next');
    expect(textsOf((await alone(log)).at(2))).toEqual({ 'caf\u00e9.py': 'two\n' });
  });

  it('says so if the project has moved away', async () => {
    const { warnings } = (await alone(new ClaudeLog({ cwd: '/gone/project' }).request('Go'))).at(1);
    expect(warnings).toEqual([expect.stringContaining('/gone/project is not on this machine')]);
  });
});

describe('another session on the project', () => {
  it('is merged in, and the author is told if it ran at the same time', async () => {
    const stage = plain().request().write('a', 'one\n');
    const other = new ClaudeLog({ id: 'other', start: stage.now }).request('Tidy up', { at: stage.now + 10 });
    other.edit('a', 'one', 'two', { before: 'one\n', at: stage.now + 20 }).write('b', 'new\n', { at: stage.now + 300 });
    const workspace = (await stage.request().replay({ project: null, others: [await readLog(other.save())] })).at(2);
    expect(textsOf(workspace)).toEqual({ a: 'two\n', b: 'new\n' });
    expect(workspace.warnings.join()).toContain(
      'Another session worked in this folder at the same time: the session “Tidy up”',
    );
  });

  it('gives no bytes, and no warning, if it ran later', async () => {
    const stage = plain().request();
    const other = new ClaudeLog({ id: 'other', start: stage.now + 99_000 })
      .request('Go on')
      .write('a', 'new\n', { before: 'old\n' });
    const workspace = (await stage.replay({ project: null, others: [await readLog(other.save())] })).at(1);
    expect([textsOf(workspace), fileOf(workspace, 'a').certainty]).toEqual([{}, 'unknown']);
    expect(workspace.warnings.join()).not.toContain('Another');
  });
});

describe('running commands again', () => {
  const again = async (stage, n) => {
    const replay = await stage.replay();
    const { remade, warnings } = await rerunCommands(replay, n, { hidden: [stage.folder] }, NO_PROGRESS);
    return { replay, warnings, workspace: withRerunFiles(replay.at(n), remade) };
  };
  const DOUBLE = 'open("out.txt", "w").write(open("in.txt").read() * 2)\n';

  it('makes what a script made, from the files as they were then', async () => {
    const stage = plain()
      .request()
      .write('run.py', DOUBLE)
      .write('in.txt', 'a')
      .bash('python3 run.py')
      .bash('ls; git --version')
      .write('in.txt', 'b');
    const { replay, workspace } = await again(stage.request().bash('python3 run.py'), 2);
    expect(planRerun(replay, 2)).toEqual([{ request: 1, command: 'python3 run.py', folder: '.' }]);
    expect(textsOf(replay.at(2))).not.toEqual(stage.truth[2]);
    expect(textsOf(workspace)).toEqual(stage.truth[2]);
    expect(fileOf(workspace, 'out.txt').certainty).toBe('inferred');
  });

  it('never overrules a proof', async () => {
    const stage = plain().request().bash('python3 -c "import os; print(os.urandom(8).hex())" > out.txt').request();
    const { workspace } = await again(stage, 2);
    expect(textsOf(workspace)).toEqual(stage.truth[2]);
  });

  it('uses nothing from a command that ends differently, and keeps it from the project', async () => {
    const stage = plain({ secret: 'x' });
    stage
      .request()
      .bash(`python3 -c 'print(open("${stage.at('secret')}").read())' > out.txt`)
      .request()
      .bash('rm out.txt');
    const { workspace, warnings } = await again(stage, 2);
    expect(warnings).toEqual([expect.stringMatching(/exited with 1, not 0 as logged/)]);
    expect(fileOf(workspace, 'out.txt').certainty).toBe('unknown');
  });
});
