import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { briefEvidence } from '../../src-main/features/grading/shared/verdict';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { folderWith } from '../support/files';
import { grade, inMemory, verdictOf } from './support';

const command = (run) => ({ kind: 'command', run });
const shell = (cwd, line) => execFileSync('/bin/sh', ['-ec', line], { cwd, encoding: 'utf8', stdio: 'pipe' });

describe('Bash', () => {
  test.each([
    ['[[ a == a* ]] && diff <(echo 1) <(echo 1)', 'pass'],
    ['false &>/dev/null', 'fail'],
    ['false; true', 'fail'],
    ['false | cat', 'fail'],
    ['! true # forbidden\ntrue', 'fail'],
    ['! false\n! echo a | grep -q b\ntrue', 'pass'],
    ['set +e\n! true\nfalse\ntrue', 'pass'],
    ['test "$(yes | head -1)" = y\nseq 999999 | grep -q 1', 'pass'],
    ['! seq 999999 | grep -q 1', 'fail'],
    ['python3 -c "for n in range(99999): print(n)" | grep -q 1', 'pass'],
    ['cat <<END | grep -q é\né\nEND\nfor n in 1 2; do echo $n; done | (grep -q 2) | cat', 'pass'],
  ])('%j gives %s', async (run, verdict) => {
    expect(await verdictOf(command(run), {})).toBe(verdict);
  });

  test('short evidence keeps the summary at the end of the output', async () => {
    const { evidence } = await grade(
      command('seq 9999 | tr -c "\\n" .; echo "===== 2 failed, 9 passed ====="; false'),
      {},
    );
    expect(briefEvidence(evidence, 40)).toBe('Exit code 1. … .... 2 failed, 9 passed');
    expect(briefEvidence('a.py:3: first\nsecond', 40)).toBe('a.py:3: first second');
  });
});

describe('file times', () => {
  const workspace = { Makefile: 'out: in\n\tcp in out\n', in: 'old', out: 'old' };
  const built = command('make -s; grep -q new out');

  test('of a folder on disk are kept, in dependency folders too', async () => {
    const root = folderWith({ ...workspace, in: 'new', 'node_modules/a': '' });
    shell(root, 'touch -t 202001010000 out; touch -t 202101010000 node_modules/a; touch -t 202201010000 in');
    const ordered = command('test out -ot node_modules/a; test node_modules/a -ot in');
    expect(await verdictOf(ordered, scanFolder(root), { workspace })).toBe('pass');
    expect(await verdictOf(built, scanFolder(root), { workspace })).toBe('pass');
    shell(root, 'touch out');
    expect(await verdictOf(built, scanFolder(root), { workspace })).toBe('fail');
  });

  test('where there are none, what changed is newer than the rest', async () => {
    expect(await verdictOf(built, { ...workspace, in: 'new' }, { workspace })).toBe('pass');
    expect(await verdictOf(built, { ...workspace, in: 'new', out: '\0stale' }, { workspace })).toBe('pass');
  });

  test("what the set-up command built is older than the delivery's changes", async () => {
    const sources = { Makefile: workspace.Makefile, in: 'old' };
    const folder = folderWith({ 'files/out': 'old', 'home/a': '' });
    const environment = async () => ({
      folder,
      origin: '/x',
      folders: [],
      mountable: [],
      files: ['out'],
      mentions: [],
      programs: [],
    });
    const files = scanFolder(folderWith({ ...sources, in: 'new' }));
    expect(await verdictOf(built, files, { workspace: sources, sandbox: { environment } })).toBe('pass');
  });

  test("a file that was put back is newer than what was built from the delivery's own", async () => {
    const root = folderWith(workspace);
    const task = inMemory({ in: 'new' });
    shell(root, 'touch -t 202001010000 in; touch -t 202101010000 out');
    const files = scanFolder(root);
    files.entries.set('in', task.entries.get('in'));
    expect(await verdictOf(built, files, { workspace: task })).toBe('pass');
  });
});

test("a virtual environment runs the copy's code, also after the folder was copied", async () => {
  const root = folderWith({ 'first/lib/answer.py': 'N = 1' });
  shell(
    path.join(root, 'first'),
    `python3 -m venv --without-pip env
    for at in env/lib/*/site-packages; do echo "$PWD/lib" > $at/answer.pth; done
    printf '#!%s\\nimport answer; print(answer.N)' "$PWD/env/bin/python" > env/bin/answer; chmod +x env/bin/answer
    cp -a . ../second; echo 'N = 22' > ../second/lib/answer.py`,
  );
  const run = command('env/bin/answer; source env/bin/activate; test "$VIRTUAL_ENV" = "$PWD/env"');
  expect((await grade(run, scanFolder(path.join(root, 'first')))).evidence).toBe('Exit code 0.\n1');
  expect((await grade(run, scanFolder(path.join(root, 'second')))).evidence).toBe('Exit code 0.\n22');
});

test('a delivery that reads itself by its absolute path is ungraded', async () => {
  const root = folderWith({ data: '' });
  fs.writeFileSync(path.join(root, 'a.sh'), `cat ${root}/data`);
  expect(await verdictOf(command('sh a.sh'), scanFolder(root))).toBe('ungraded');
});

test.each([false, true])('a worktree keeps its branch and index, and is not written to (off: %s)', async (off) => {
  const root = folderWith({ 'main/a': '1', 'main/b': '1' });
  const git = 'git -c user.name=A -c user.email=a@example.com';
  shell(
    path.join(root, 'main'),
    `git init -q; git add .; ${git} commit -qm first; git worktree add -q -b side ../side
    cd ../side; ${git} commit -qm second --allow-empty; echo 2 > a; git add a; echo 2 > b`,
  );
  const side = path.join(root, 'side');
  const run = command(`git status -sb; git log --format=%s; git show :a; ${git} commit -qam third`);
  const { evidence } = await grade(run, scanFolder(side), { sandbox: { off } });
  expect(evidence).toBe('Exit code 0.\n## side\nM  a\n M b\nsecond\nfirst\n2');
  expect(shell(side, 'git log -1 --format=%s')).toBe('second\n');

  shell(path.join(root, 'main'), `git tag start; ${git} commit -qm answer --allow-empty`);
  const subjects = async (hidden) =>
    (await grade(command('git log --all --format=%s start | sort'), scanFolder(side), { sandbox: { off, hidden } }))
      .evidence;
  expect(await subjects([])).toBe('Exit code 0.\nanswer\nfirst\nsecond');
  expect(await subjects([path.join(root, 'main')])).toBe('Exit code 0.\nfirst\nsecond');
});

describe('litter', () => {
  const workspace = { 'pkg/a.csv': 'n\n1\n', 'pkg/Thumbs.db': 'old' };
  const litter = { 'pkg/Thumbs.db': 'new', 'pkg/._a.csv': '\0', 'pkg/x.egg-info/SOURCES.txt': '', '.coverage': '' };

  test.each([
    [{ kind: 'unchanged', path: '.' }, 'pass'],
    [{ kind: 'unchanged', path: '**/*.txt' }, 'ungraded'],
    [{ kind: 'changed', path: 'pkg/**' }, 'fail'],
    [{ kind: 'value', path: 'pkg/*.csv', at: 'n', equals: 1 }, 'pass'],
    [{ kind: 'absent', path: '**/*.egg-info' }, 'fail'],
    [{ kind: 'absent', path: '.cover*' }, 'fail'],
    [{ kind: 'exists', path: 'pkg/x.egg-info/SOURCES.txt' }, 'pass'],
    [{ kind: 'changed', path: 'pkg/Thumbs.db' }, 'pass'],
    [command('test -d pkg/x.egg-info'), 'pass'],
  ])('counts only where it is named: %j', async (check, verdict) => {
    expect(await verdictOf(check, { ...workspace, ...litter }, { workspace })).toBe(verdict);
  });
});

test('a worktree whose repository is gone leaves a git command ungraded', async () => {
  const files = scanFolder(folderWith({ '.git': 'gitdir: /absent/.git/worktrees/side\n' }));
  expect(await verdictOf(command('git status'), files)).toBe('ungraded');
});
