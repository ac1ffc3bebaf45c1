// Each guard has a history in which the proof would be false without it, beside one in which the proof holds.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { openReplay } from '../support/replay.js';
import { Replay } from '../../src-main/features/replay/replay';
import { findWorkFolders } from '../../src-main/features/replay/work-folders';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { CodexLog } from '../support/codex-log.js';
import { folderWith } from '../support/files.js';
import { cloneOf, COMMIT, repository } from './repositories.js';
import { falselyVerified, fileOf, Stage } from './stage.js';

/** The proof of one file at one cut, after checking that nothing at any cut is falsely verified. */
async function proofOf(stage, name, n, options) {
  const replay = await stage.replay(options);
  stage.truth.forEach((truth, cut) => expect(falselyVerified(replay.at(cut), truth)).toEqual([]));
  return fileOf(replay.at(n), name)?.proof;
}
const LOG_ALONE = { project: null };

/** `adjust` may change the session before it is replayed. */
async function replayOf(log, { project, adjust } = {}) {
  const session = await readLog(log.save());
  adjust?.(session);
  return openReplay(session, { project });
}
const sentEarlier = ({ requests }) => (requests[1].earliest = requests[0].time + 1);

describe('a snapshot', () => {
  const edited = () => new Stage({ f: 'one\n' }).request().edit('f', 'one', 'two');

  it('proves the bytes that the agent saved for the request', async () => {
    expect(await proofOf(edited().byHand('echo own > f').request(), 'f', 2, LOG_ALONE)).toBe('snapshot');
  });

  it('proves them from an older copy while nothing could have kept the time', async () => {
    expect(await proofOf(edited().request().bash('python3 -V').request(), 'f', 3, LOG_ALONE)).toBe('snapshot');
  });

  it('proves nothing while a command is running', async () => {
    const stage = edited().bash('true', { logged: 'nohup ./loop &' }).request();
    expect(await proofOf(stage, 'f', 2, LOG_ALONE)).toBeUndefined();
  });

  it('proves nothing for another request', async () => {
    const stage = edited().byHand('echo own > f');
    stage.log.request('With no snapshot', { at: (stage.now += 1000) });
    stage.truth.push(stage.files());
    expect(await proofOf(stage.byHand('echo later > f').request(), 'f', 2, LOG_ALONE)).toBeUndefined();
  });

  it('proves nothing if it was finished after the first change began', async () => {
    const log = new ClaudeLog().request('Go');
    const sent = log.now;
    log
      .write('f', 'two\n', { before: 'one\n', at: sent + 100, end: sent + 900 })
      .snapshot({ f: 'two\n' }, { at: sent + 500 });
    const replay = await replayOf(log);
    expect(fileOf(replay.at(1), 'f').proof).toBeUndefined();
  });

  it.each([
    ['names the file', 'python3 -c \'import os; os.rename("g", "f")\''],
    ['may reach any file', 'tar xf old.tar'],
  ])('is not trusted as an older copy after a command that keeps times and %s', async (_, command) => {
    const stage = new Stage({ f: 'old\n', g: 'ten\n' }).unseen('tar cf old.tar f').request().edit('f', 'old', 'two');
    expect(await proofOf(stage.request().bash(command).request().request(), 'f', 3, LOG_ALONE)).toBeUndefined();
  });

  it('of a path that later became a link proves nothing about the link’s target', async () => {
    const stage = new Stage({ f: 'one\n', g: 'own\n' })
      .request()
      .edit('f', 'one', 'two')
      .request()
      .byHand('ln -sf g f; echo later > g');
    expect(await proofOf(stage, 'g', 2)).toBeUndefined();
  });

  it('of a file that is gone proves no file', async () => {
    expect(await proofOf(edited().byHand('rm f').request(), 'f', 2, LOG_ALONE)).toBeUndefined();
  });

  it('proves nothing if its copy is missing', async () => {
    const log = new ClaudeLog().request('Go').write('f', 'one\n').request('Again').snapshot({ f: 'own\n' });
    const home = folderWith();
    const file = log.save(home);
    fs.rmSync(`${home}/.claude/file-history`, { recursive: true });
    const replay = openReplay(await readLog(file));
    expect(fileOf(replay.at(2), 'f').certainty).toBe('inferred');
  });
});

describe('a file that is untouched since', () => {
  const project = (files = { 'lib/f': 'one\n', g: 'two\n' }, options) =>
    new Stage(files, { backups: false, ...options });
  /** The last known content is today's, so that only the guard under test stands in the way. */
  const seenThenChanged = () =>
    project().unseen('tar cf old.tar lib/f').request().read('lib/f').byHand('echo own > lib/f').request();
  const PUT_BACK = 'tar xf old.tar';

  it('is proved by old folders above it', async () => {
    expect(await proofOf(project().request().bash('python3 -V').request(), 'lib/f', 1)).toBe('untouched-since');
  });

  it('is proved by its last known content where a folder above it has changed', async () => {
    const stage = project().request().read('lib/f').request().bash('echo new > lib/h');
    expect([await proofOf(stage, 'lib/f', 1), await proofOf(stage, 'lib/f', 2)]).toEqual([
      undefined,
      'untouched-since',
    ]);
  });

  it('is not proved if a person moved it there', async () => {
    expect(await proofOf(project().request().read('lib/f').request().byHand('mv g lib/f'), 'lib/f', 2)).toBeUndefined();
  });

  it('is not proved if a person renamed its folder', async () => {
    expect(await proofOf(project().request().byHand('mv lib src'), 'src/f', 1)).toBeUndefined();
  });

  it('is not proved by a time after the cut', async () => {
    expect(await proofOf(project().request().byHand('echo own > lib/f'), 'lib/f', 1)).toBeUndefined();
  });

  it('is not proved by a whole second that spans the cut', async () => {
    const stage = project(undefined, { step: 100, wholeSeconds: true }).request().byHand('echo own > lib/f');
    expect(await proofOf(stage, 'lib/f', 1)).toBeUndefined();
  });

  it('is not proved if it is a link', async () => {
    const stage = project().unseen('ln -s g link').request().bash('echo new > g');
    expect(await proofOf(stage, 'link', 1)).toBeUndefined();
  });

  it('is not proved after a logged change, whatever its time', async () => {
    expect(await proofOf(seenThenChanged().bash('echo six > lib/f').unseen(PUT_BACK), 'lib/f', 2)).toBeUndefined();
  });

  it('is not proved after a sighting of other content', async () => {
    expect(await proofOf(seenThenChanged().read('lib/f').unseen(PUT_BACK), 'lib/f', 2)).toBeUndefined();
  });

  it('is not proved after a look at the whole folder that shows other content', async () => {
    const stage = project({ 'lib/f': 'own\n' }).unseen('git init -q; git add -A; git commit -qm Own');
    stage
      .unseen('echo one > lib/f')
      .unseen('tar cf .git/old.tar lib/f')
      .request()
      .read('lib/f')
      .byHand('echo own > lib/f');
    stage.request().bash('git status --short; echo ---').unseen('tar xf .git/old.tar');
    expect(await proofOf(stage, 'lib/f', 2)).toBe('git-status');
  });

  it.each([
    'tar xf old.tar',
    'false || tar xf old.tar',
    'sh -c "tar xf old.tar"',
    'echo old.tar | xargs tar xf',
    'python3 -c "import tarfile; tarfile.open(\'old.tar\').extractall()"',
    'echo one > lib/f; touch -d 2024-01-01 lib/f',
  ])('is not proved after `%s`', async (command) => {
    expect(await proofOf(seenThenChanged().bash(command), 'lib/f', 2)).toBeUndefined();
  });

  it.each([
    ['restore.sh', 'tar xf old.tar\n', 'bash restore.sh'],
    ['Makefile', 'back:\n\t@tar xf old.tar\n', 'make back'],
    [
      'tools/back.py',
      'import os\nopen("lib/f", "w").write("one\\n")\nos.utime("lib/f", (1e9, 1e9))\n',
      'python3 -B -m tools.back',
    ],
  ])('is not proved after a command that runs %s, which keeps times', async (script, text, command) => {
    const stage = seenThenChanged().write(script, text).bash('true', { logged: command }).unseen(PUT_BACK);
    expect(await proofOf(stage, 'lib/f', 2)).toBeUndefined();
  });

  it.each([
    ['bash run.sh', { 'run.sh': 'cd "$(dirname "$0")"\npython3 back.py\n' }],
    ['bash run.sh', { 'run.sh': 'say() { echo; }\npython3 back.py\n' }],
    ['cd "$(realpath .)" && python3 back.py', {}],
    ['python3 < back.py', {}],
    ['make -C tools', { 'tools/Makefile': 'all:\n\tmv ../../old ../lib\n' }],
    ['python3 main.py', { 'main.py': 'import pkg.sub\n', 'pkg/__init__.py': 'os.rename("../old", "lib")\n' }],
    ['python3 main.py', { 'main.py': 'Path("../old").replace("lib")\n' }],
    ['python3 main.py', { 'main.py': 'import shutil as sh\nsh.move(old, new)\n' }],
    ['mv /work/old /work/alias/lib', {}],
    ['cp -RPp ../old/. .', {}],
    ['find ../old -type f -exec cp -Rp {} lib \\;', {}],
  ])('is not proved after `%s`, with %j', async (command, scripts) => {
    const files = { 'lib/f': 'one\n', 'back.py': 'import os\nos.rename("../old", "lib")\n', ...scripts };
    const stage = project(files).request().read('lib/f').byHand('mkdir .git; mv lib .git/old').request();
    expect(await proofOf(stage.bash('mv .git/old lib', { logged: command }), 'lib/f', 2)).toBeUndefined();
  });

  it('is not proved after an unread program moves a file onto it by name', async () => {
    const stage = project().unseen('echo one > spare').request().read('lib/f').byHand('echo own > lib/f').request();
    expect(
      await proofOf(stage.bash('python3 -c \'import os; os.rename("spare", "lib/f")\''), 'lib/f', 2),
    ).toBeUndefined();
  });

  it('is still proved after a move that names other files', async () => {
    expect(await proofOf(project().request().read('lib/f').request().bash('mv g h'), 'lib/f', 2)).toBe(
      'untouched-since',
    );
  });

  it('is not proved across a line of the log that could not be read', async () => {
    const stage = seenThenChanged().read('g');
    stage.log.raw('{"type":"assistant","mess');
    expect(await proofOf(stage.unseen(PUT_BACK).read('g'), 'lib/f', 2)).toBeUndefined();
  });

  it('is not proved if another file has the same bytes and time', async () => {
    expect(await proofOf(project().request().byHand('cp -p g lib/f'), 'lib/f', 1)).toBeUndefined();
  });

  it('is not proved in the original folder if it was put back since', async () => {
    const folder = folderWith({ f: 'own\n', g: 'other\n' });
    await sleep(60);
    const log = new ClaudeLog({ cwd: folder, start: Date.now() }).request('Go', { at: Date.now() });
    await sleep(60);
    fs.writeFileSync(`${folder}/f`, 'old\n');
    fs.utimesSync(`${folder}/f`, 1e9, 1e9);
    const { files } = (await replayOf(log)).at(1);
    expect(files.map(({ path, proof }) => [path, proof])).toEqual([
      ['f', undefined],
      ['g', 'untouched-since'],
    ]);
  });

  it('is not proved in a folder whose times are older than the changes in the log', async () => {
    const stage = project()
      .request()
      .edit('g', 'two', 'six')
      .byHand('echo own > lib/f; find . | xargs touch -d 2020-01-01');
    expect(await proofOf(stage, 'lib/f', 1)).toBeUndefined();
    expect((await stage.replay()).at(1).warnings.join()).toMatch(
      /changes g in request 1, but the project’s times are older/,
    );
  });

  it('is not proved if it changed while the request may already have been sent', async () => {
    const stage = project().request().byHand('echo own > lib/f').request();
    const replay = await replayOf(stage.log, { project: stage.folder, adjust: sentEarlier });
    expect(['lib/f', 'g'].map((name) => fileOf(replay.at(2), name).proof)).toEqual([undefined, 'untouched-since']);
  });

  it('is not proved by a copy of the project that was taken before the cut', async () => {
    const stage = project().request();
    const copy = { ...scanFolder(stage.folder), original: false, takenAt: stage.now + 1 };
    const session = await readLog(stage.request().log.save());
    const [folder] = findWorkFolders(session, []).all;
    const replay = new Replay(session, { folder, project: copy, others: [], recorded: [], warnings: [] });
    expect([1, 2].map((n) => fileOf(replay.at(n), 'lib/f').proof)).toEqual(['untouched-since', undefined]);
  });

  it('is not proved at a path that was once a link, whose sightings went to its target', async () => {
    const stage = project().request().bash('ln -s g h').byHand('rm h; echo own > h').request();
    expect(await proofOf(stage, 'h', 2)).toBeUndefined();
  });

  it('is proved only at a cut', async () => {
    expect(fileOf((await project().request().replay()).after(1), 'g').certainty).toBe('inferred');
  });

  it('is not proved if the times in the log jump back', async () => {
    const stage = project().request().byHand('echo own > lib/f');
    stage.log.request('Next', { at: stage.now + 3_600_000 }).request('Last', { at: stage.now });
    expect(fileOf((await stage.replay()).at(2), 'lib/f').proof).toBeUndefined();
  });
});

describe('a file that is agreed from both sides', () => {
  const written = (text = 'echo one > f') => new Stage().request().bash(text);
  const thenEdited = (stage) => stage.edit('f', 'one', 'two');

  it('is proved by a write before the cut and a backup in the turn after it', async () => {
    expect(await proofOf(thenEdited(written().request()), 'f', 2, LOG_ALONE)).toBe('agreed');
  });

  it.each(['echo more >> f', 'mv -T f g && mv -T g f'])(
    'is proved across `%s`, which can be undone exactly',
    async (command) => {
      expect(await proofOf(thenEdited(written().request().bash(command)), 'f', 2, LOG_ALONE)).toBe('agreed');
    },
  );

  it('is not proved if the two sides differ', async () => {
    expect(
      await proofOf(written().request().unseen('echo one own > f').edit('f', 'one', 'two'), 'f', 2, LOG_ALONE),
    ).toBeUndefined();
  });

  it('is not proved if the earlier side is only lossy text', async () => {
    const stage = new Stage({ f: 'one\n' }).request().read('f').request();
    expect(await proofOf(thenEdited(stage), 'f', 2, LOG_ALONE)).toBeUndefined();
  });

  it('is not proved if the earlier side is only a commit', async () => {
    const stage = new Stage({ f: 'one\n' }).unseen('git init -q; git add f; git commit -qm One').request();
    expect(await proofOf(thenEdited(stage), 'f', 1)).toBeUndefined();
  });

  it('is not proved across a pause', async () => {
    const stage = written().byHand('echo own > f').request().byHand('echo one > f').request();
    expect(await proofOf(thenEdited(stage), 'f', 2, LOG_ALONE)).toBeUndefined();
  });

  it('is not proved across the time since the session', async () => {
    expect(await proofOf(written().byHand('echo own > f').request().byHand('echo one > f'), 'f', 2)).toBeUndefined();
  });

  it.each(['perl -e \'open F, ">", "f"; print F "one\\n"\'', 'cd nowhere; echo one > "$(echo f | cat -v)"'])(
    'is not proved across `%s`',
    async (command) => {
      expect(
        await proofOf(thenEdited(written().byHand('echo own > f').request().bash(command)), 'f', 2, LOG_ALONE),
      ).toBeUndefined();
    },
  );

  it('is not proved while a job from an earlier turn is running', async () => {
    const stage = written().bash('true', { logged: './job &' }).byHand('echo own > f').request().unseen('echo one > f');
    expect(await proofOf(thenEdited(stage), 'f', 2, LOG_ALONE)).toBeUndefined();
  });

  it('is not proved across a substitution, which many texts lead to', async () => {
    const stage = written('echo one two > f').byHand('echo one six > f').request().bash("sed -i 's/two/six/' f");
    expect(await proofOf(thenEdited(stage), 'f', 2, LOG_ALONE)).toBeUndefined();
  });

  it('is not proved across a write through a link', async () => {
    const stage = written('echo one > f && mkdir d && ln -s ../f d/l')
      .byHand('echo own > f')
      .request()
      .bash('echo one > d/l');
    expect(await proofOf(thenEdited(stage), 'f', 2, LOG_ALONE)).toBeUndefined();
  });

  it('is not proved across two changes at once, whose order is open', async () => {
    const stage = written().request().unseen('printf "a\\nb\\n" >> f');
    stage.log.bash('echo a >> f', { at: stage.now + 100, end: stage.now + 900 });
    const adjust = ({ events }) => {
      const first = events.findLast(({ kind }) => kind === 'command');
      events.push({ ...first, text: 'echo b >> f', start: first.start + 1, end: first.end + 1 });
    };
    const replay = await replayOf(thenEdited(stage).log, { adjust });
    expect(fileOf(replay.at(2), 'f').certainty).toBe('inferred');
  });

  it('is not proved if it was changed while the request may already have been sent', async () => {
    const stage = thenEdited(written().request());
    const replay = await replayOf(stage.log, { adjust: sentEarlier });
    expect(fileOf(replay.at(2), 'f').certainty).toBe('inferred');
  });

  it('is not proved across a write through a hard link', async () => {
    const stage = written().byHand('echo own > f; ln f h').request().bash('echo one > h');
    expect(await proofOf(thenEdited(stage), 'f', 2)).toBeUndefined();
  });

  const patched = async (arrange) => {
    const log = new CodexLog()
      .request('Add it')
      .changed({ '/work/project/f': { type: 'add', content: 'one\n' } }, { id: 'add' })
      .reply('Done.');
    arrange(log);
    log.changed({ '/work/project/f': { type: 'delete', content: 'two\n' } }, { id: 'delete' }).reply('Done.');
    return fileOf((await replayOf(log)).at(2), 'f');
  };
  const UPDATE = { '/work/project/f': { type: 'update', unified_diff: '@@ -1 +1 @@\n-one\n+two\n' } };

  it('is proved across a positioned diff', async () => {
    expect((await patched((log) => log.request('Change it').changed(UPDATE, { id: 'update' }))).proof).toBe('agreed');
  });

  it.each([
    ['f', 'The file has been updated.', 'inferred'],
    ['new', 'File created successfully.', 'unknown'],
  ])('is refused at a cut that falls inside a write to %s', async (name, reply, certainty) => {
    const stage = written().request().edit('f', 'one', 'two').request();
    stage.log.call('Write', { file_path: `/work/project/${name}`, content: 'six\n' }, { at: (stage.now += 1000) });
    const { lastCall } = stage.log;
    stage.request('Wait!', { midTurn: true });
    stage.log.result(reply, { id: lastCall, at: (stage.now += 1000) });
    const conflict = 'The cut falls inside a write in request 3.';
    expect(fileOf((await stage.replay(LOG_ALONE)).at(4), name)).toMatchObject({ certainty, conflict });
  });
});

describe('a `git status` in the same turn', () => {
  const proofAfter = (work, prepare = (stage) => stage) => {
    const stage = work(prepare(repository()).wait(1).request());
    return proofOf(stage, 'a.txt', 1, { project: cloneOf(stage) });
  };
  const LOOK = 'git rev-parse HEAD';

  it.each(['git status', 'git status --short', 'git status --porcelain'])(
    'proves a clean file, as `%s`',
    async (status) => {
      expect(await proofAfter((stage) => stage.bash(LOOK).bash(status))).toBe('git-status');
    },
  );

  it.each([
    ['nothing shows which commit HEAD is', (stage) => stage.bash('git status')],
    ['a program ran first', (stage) => stage.bash(LOOK).bash('perl -e 1').bash('git status')],
    ['it comes in the next turn', (stage) => stage.bash(LOOK).request().bash('git status')],
    ['it is about one folder', (stage) => stage.bash(LOOK).bash('git status --short b.txt')],
    ['its output was cut', (stage) => stage.bash(LOOK).bash('git status --short | head -0')],
  ])('proves nothing if %s', async (_, work) => expect(await proofAfter(work)).toBeUndefined());

  it.each([
    ['it lists the file', 'true'],
    ['the file was put back first', 'git checkout -q a.txt'],
    ['the change was stashed first', 'git stash -q'],
    ['the change was committed first', 'git commit -qam Own'],
  ])('does not prove a changed file if %s', async (_, command) => {
    const work = (stage) => stage.bash(command).bash(LOOK).bash('git status');
    expect(await proofAfter(work, (stage) => stage.unseen('echo own > a.txt'))).toBeUndefined();
  });

  it('proves no file whose line endings git converts', async () => {
    const prepare = (stage) =>
      stage.unseen(`echo '* text=auto' > .gitattributes; printf 'one\\r\\n' > a.txt; ${COMMIT('Auto')}`);
    expect(await proofAfter((stage) => stage.bash(LOOK).bash('git status'), prepare)).toBeUndefined();
  });
});

describe('the guard against commands that keep file times', () => {
  const proofAfter = (logged, files) =>
    proofOf(new Stage({ 'lib/f': 'one\n', ...files }).request().request().bash('true', { logged }), 'lib/f', 2);
  const SCRIPTS = { 'package.json': '{"scripts":{"test":"vitest","unpack":"tar xf old.tar"}}' };

  it.each([['gh pr create --title Fix --body "We mv the files, then rsync and tar x them"'], ['npm test', SCRIPTS]])(
    'lets `%s` pass',
    async (...given) => expect(await proofAfter(...given)).toBe('untouched-since'),
  );

  it.each([['gh release download v1 && tar xf v1.tar'], ['npm run unpack', SCRIPTS]])(
    'stops at `%s`',
    async (...given) => expect(await proofAfter(...given)).toBeUndefined(),
  );
});
