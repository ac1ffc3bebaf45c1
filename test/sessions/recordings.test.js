// The readers against real agents' logs, whose project folder was measured before every request.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { MIGRATIONS } from '../../src-main/app/migrations';
import { readLog } from '../../src-main/features/sessions/read';
import { importLog } from '../../src-main/features/sessions/store/import-log';
import { getSession, loadSession } from '../../src-main/features/sessions/store/store';
import { hunkText } from '../../src-main/features/sessions/tools/hunks';
import { NO_PROGRESS } from '../../src-main/lib/progress';
import { openLibrary } from '../../src-main/platform/library/library';
import { folderWith, readFiles, RECORDINGS, unpackRecording } from '../support/files.js';
import { asked, eventsOf } from '../support/session-views.js';

const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const marked = ({ requests }, mark) => requests.filter((request) => request[mark]).map(({ n }) => n);

const MARKS = {
  'claude-code-long': { abandoned: [8] },
  'claude-code-mixed': { abandoned: [8], midTurn: [7], inherited: [1, 2, 3, 4] },
  'codex-long': { abandoned: [8] },
  'codex-mixed': { midTurn: [8], inherited: [1, 2, 3, 4] },
  'gemini-cli-mixed': { abandoned: [3] },
  'opencode-mixed': { abandoned: [4] },
  'pi-mixed': { abandoned: [3] },
};

/** By recording, or else by agent. */
const MODELS = {
  claude: ['claude-opus-5-6'],
  codex: ['gpt-6.3-astra'],
  'codex-mixed': ['gpt-5.5', 'gpt-6.3-astra'],
  'codex-shell': ['gpt-5.5'],
  gemini: ['gemini-2.5-pro'],
  opencode: ['scripted-1'],
  'opencode-tools': ['gpt-5-scripted', 'scripted-1'],
  pi: ['scripted-1'],
};

async function opened(name) {
  const recording = unpackRecording(name);
  return { ...recording, session: await readLog(recording.log) };
}

/** The SHA-256 of each file in a saved tree, read by git itself. */
function hashesInTree({ gitdir, tree }, project) {
  const env = { ...process.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: path.join(project, '.git/objects') };
  const git = (...words) => execFileSync('git', ['--git-dir', gitdir, ...words], { env, stdio: 'pipe' });
  const rows = git('ls-tree', '-rz', tree).toString().split('\0').filter(Boolean);
  return Object.fromEntries(
    rows.map((row) => [row.split('\t')[1], sha256(git('cat-file', 'blob', row.split(/\s/)[2]))]),
  );
}

describe.each(RECORDINGS)('%s', (name) => {
  test('gives the requests that were sent, and understands every record', async () => {
    const { session, truth } = await opened(name);
    expect(asked(session)).toEqual(truth.requests.map((request) => request.logged_text ?? request.text));
    expect(session).toMatchObject({ root: truth.cwd, timesReliable: true, notices: [] });
    expect(session.models).toEqual(MODELS[name] ?? MODELS[name.split('-')[0]]);
    for (const mark of ['abandoned', 'midTurn', 'inherited']) {
      expect(marked(session, mark), mark).toEqual(MARKS[name]?.[mark] ?? []);
    }
    expect(session.events.filter(({ start, end }) => !(start <= end && end < Infinity))).toEqual([]);
    expect(new Set(session.entries.map(({ key }) => key)).size).toBe(session.entries.length);
  });

  test('loads from the library after the agent deleted everything', async () => {
    const { session, log, folder } = await opened(name);
    const library = openLibrary(folderWith(), MIGRATIONS);
    const { id } = await importLog(library, log, NO_PROGRESS);
    fs.rmSync(folder, { recursive: true });
    const anywhere = ({ events, ...rest }) => ({ ...rest, events: events.map((event) => ({ ...event, gitdir: '' })) });
    expect(anywhere(await loadSession(library, getSession(library, id)))).toEqual(anywhere(session));
  });
});

test.each(['claude-code-tools', 'claude-code-long', 'claude-code-mixed', 'claude-code-study'])(
  'every snapshot in %s is the file as it was at its request',
  async (name) => {
    const { session, truth } = await opened(name);
    const snapshots = eventsOf(session, 'observation').filter(({ source }) => source === 'snapshot');
    expect(snapshots.length).toBeGreaterThan(3);
    for (const { start, path: file, seen } of snapshots) {
      const { files } = truth.requests[session.requests.findIndex(({ time }) => time === start)];
      expect(seen.form === 'absent' ? undefined : sha256(seen.bytes), file).toBe(files[path.relative(truth.cwd, file)]);
    }
  },
);

test.each([
  ['opencode-mixed', []],
  ['opencode-shell', ['cache/lookup.txt', 'run.log']],
])('the library keeps a tree for each request of %s, with all that git does not ignore', async (name, ignored) => {
  const { log, truth, folder, project } = unpackRecording(name);
  const library = openLibrary(folderWith(), MIGRATIONS);
  const { id } = await importLog(library, log, NO_PROGRESS);
  fs.rmSync(path.join(folder, 'home'), { recursive: true });
  const session = await loadSession(library, getSession(library, id));
  const trees = eventsOf(session, 'saved-tree').filter(({ forRequest }) => forRequest);
  expect(trees.map(({ start }) => start)).toEqual(session.requests.map(({ time }) => time));
  for (const [index, tree] of trees.entries()) {
    const files = Object.entries(truth.requests[index].files).filter(([file]) => !ignored.includes(file));
    expect(hashesInTree(tree, project)).toEqual(Object.fromEntries(files));
  }
});

test("Gemini CLI's checkpoints show the folder before the edit that waited", async () => {
  const { session, truth, project } = await opened('gemini-cli-mixed');
  const trees = eventsOf(session, 'saved-tree').map((tree) => hashesInTree(tree, project));
  expect(trees).toMatchObject(truth.requests.slice(6).map(({ files }) => files));
});

test.each(['opencode-tools', 'opencode-shell'])('the export of %s reads as its database does', async (name) => {
  const { session, folder } = await opened(name);
  const exported = await readLog(path.join(folder, 'home/opencode-export.json'));
  expect(exported.requests).toEqual(session.requests);
  expect(exported.events).toEqual(session.events.filter(({ kind }) => kind !== 'saved-tree'));
});

describe('where only file tools wrote', () => {
  const plain = (text) => text.replaceAll('\r', '').replace(/^\ufeff/, '');

  function applied(text, { replacements, hunks }) {
    // Claude Code takes the line feed along when it deletes a line's text.
    const literal = replacements?.every((one) => one.new !== '' || one.old.endsWith('\n'));
    const steps = literal
      ? replacements
      : hunks.map((hunk) => ({ old: hunkText(hunk, '-'), new: hunkText(hunk, '+') }));
    for (const step of steps) {
      expect(text).toContain(plain(step.old).trimEnd());
      const [old, now] = [step.old, step.new].map((side) =>
        text.includes(plain(step.old)) ? plain(side) : plain(side).trimEnd(),
      );
      text = text[step.all ? 'replaceAll' : 'replace'](old, () => now);
    }
    return text;
  }

  function expectSeen(text, seen) {
    expect(text === undefined).toBe(seen.form === 'absent');
    if (seen.form === 'bytes') expect(plain(Buffer.from(seen.bytes).toString())).toBe(text);
    if (seen.form === 'text') expect(seen.text).toBe(seen.trimmed ? text.replace(/\n$/, '') : text);
    if (seen.form === 'lines') expect(text.split('\n').splice(seen.first - 1, seen.lines.length)).toEqual(seen.lines);
  }

  test.each([
    ['claude-code-tools', []],
    ['codex-tools', ['CHANGELOG.md', 'CITATION/cell.bib']],
    ['gemini-cli-tools', []],
    ['opencode-tools', []],
    ['pi-tools', ['writeup.md']],
  ])('the events of %s lead from the first folder to the last', async (name, doubted) => {
    const { session, folder, project } = await opened(name);
    const relative = (file) => path.relative(session.root, file);
    expect(eventsOf(session, 'barrier').flatMap(({ paths }) => paths.map(relative))).toEqual(doubted);
    const textsIn = (at) =>
      Object.fromEntries(
        Object.entries(readFiles(at)).flatMap(([file, text]) => (doubted.includes(file) ? [] : [[file, plain(text)]])),
      );

    const files = textsIn(path.join(folder, 'initial'));
    const events = session.events.filter((event) => event.path && !doubted.includes(relative(event.path)));
    for (const event of events.sort((a, b) => a.end - b.end)) {
      const file = relative(event.path);
      if (event.kind === 'observation') expectSeen(files[file], event.seen);
      else if (event.kind === 'write') files[file] = plain(event.text);
      else if (event.kind === 'edit') files[file] = applied(files[file], event.edit);
      else {
        if (event.kind === 'move') files[relative(event.to)] = files[file];
        delete files[file];
      }
    }
    expect(files).toEqual(textsIn(project));
  });
});

test.each([
  ['claude-code-shell', /^cp \.\.\/default/, { cwd: '/home/researcher-a/soil-ridge/configs/sweep', exitCode: 0 }],
  [
    'claude-code-shell',
    /^git checkout/,
    { changed: [{ path: '/home/researcher-a/soil-ridge/train.py', change: 'changed' }] },
  ],
  ['claude-code-shell', /^python3 train.py && \./, { exitCode: 1 }],
  ['codex-shell', /^cp \.\.\/ar1/, { cwd: '/home/researcher-a/river-forecast/conf/shrink', output: '' }],
  ['codex-shell', /^tail -n1/, { exitCode: 0, output: '0.7333,1.9112\n' }],
  ['gemini-cli-shell', /^mkdir -p archive/, { exitCode: 1 }],
  ['gemini-cli-shell', /^echo "- Outcome/, { cwd: '/home/researcher-b/stroop-rt/docs', exitCode: 0, output: '' }],
  ['gemini-cli-shell', /^rm -r scratch;/, { output: 'analysis_old.md' }],
  ['gemini-cli-mixed', /^python3 rates.py && cat/, { exitCode: 0, output: undefined }],
  ['opencode-shell', /^cat rank.conf/, { exitCode: 0, output: 'damping=0.5\nsteps=3\n6 papers, 11 citations\n' }],
  ['pi-mixed', /^cp freq.csv/, { exitCode: 0 }],
])('%s has the outcome of the command %s', async (name, pattern, outcome) => {
  const { session } = await opened(name);
  expect(eventsOf(session, 'command').find(({ text }) => pattern.test(text))).toMatchObject(outcome);
});
