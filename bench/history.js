// Replaying a session against a fresh clone, beside what git alone takes to fetch and check out the base commit.
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeLog } from '../test/support/claude-log.js';
import { Texts } from './big-log.js';
import { cutpoint, inScratch, inTurns, run } from './measure.js';
import { ratio } from './rows.js';

const FILES = 500;
const COMMITS = 2500;
/** The session works on top of this commit, and the project then moves on. */
const BASE = 2200;
const REQUESTS = 10;
const START = Date.UTC(2025, 0, 6);
const HOUR = 3_600_000;

/** A stream for `git fast-import`, and a log that names no commit, so that replay has to weigh all the evidence. */
function generate(requests) {
  const texts = new Texts();
  const files = Array.from({ length: FILES }, (_, n) => ({
    name: `src/part-${n % 25}/file-${n}.py`,
    lines: texts.code(6000),
  }));
  const textOf = ({ lines }) => `${lines.join('\n')}\n`;
  const log = new ClaudeLog({ start: START + BASE * HOUR + 60_000, branch: 'main' });
  const change = (file, logged) => {
    const before = textOf(file);
    const at = texts.below(file.lines.length);
    const line = texts.codeLine();
    if (logged) log.read(file.name, before).edit(file.name, file.lines[at], line, { before });
    file.lines[at] = line;
    return file;
  };
  const changeSome = (logged) => [0, 1, 2].map(() => change(files[texts.below(FILES)], logged));
  const session = () =>
    Array.from({ length: requests }, () => {
      log.request(texts.prose(30));
      const changed = changeSome(true);
      log.bash('python3 -m pytest', { output: texts.printout(2000) }).reply(texts.prose(50));
      return changed;
    }).flat();

  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commits = Array.from({ length: COMMITS }, (_, n) => {
    let changed = files;
    if (n > 0) changed = n === BASE + 1 ? session() : changeSome(false);
    const header = `commit refs/heads/main\ncommitter Bench <bench@example.com> ${(START + n * HOUR) / 1000} +0000\n`;
    return (
      header + data(texts.prose(8)) + changed.map((file) => `M 644 inline ${file.name}\n${data(textOf(file))}`).join('')
    );
  });
  return { stream: commits.join(''), log };
}

const gitIn = (env) => (where, args, input) => run('git', ['-C', where, ...args.split(' ')], env, input);

/** Writes a session's log, and a fresh clone of its project. `base` is the commit that the session worked on. */
export function writeClonedSession(folder, env, requests) {
  const { stream, log } = generate(requests);
  const [origin, project, file] = ['origin', 'project', 'session.jsonl'].map((name) => path.join(folder, name));
  const git = gitIn(env);
  fs.writeFileSync(file, log.text());
  git(folder, 'init -q --bare -b main origin');
  git(origin, 'fast-import --quiet', stream);
  git(origin, 'repack -adfq');
  git(folder, 'clone -q --no-local origin project');
  return { file, project, base: git(project, `rev-parse HEAD~${COMMITS - 1 - BASE}`).stdout.trim() };
}

export const rows = () =>
  inScratch(async (folder, env) => {
    const { file, project, base } = writeClonedSession(folder, env, REQUESTS);
    const git = gitIn(env);
    const times = await inTurns(7, {
      git(round) {
        const steps = [
          `init -q git-${round}`,
          `-C git-${round} fetch -q ../project ${base}`,
          `-C git-${round} checkout -q ${base}`,
        ];
        return steps.reduce((total, args) => total + git(folder, args).time, 0);
      },
      replay(round) {
        const out = path.join(folder, `replayed-${round}`);
        const { value, time } = cutpoint(['replay', file, '--at', REQUESTS, '--project', project, '--out', out], env);
        if (value.base !== base || value.files.length !== FILES) throw new Error('The workspace is not the right one.');
        return time;
      },
    });
    return [ratio('Replay from a clone, against git fetch and checkout', [times.replay, times.git], 2)];
  });
