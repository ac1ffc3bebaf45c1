// A session acted out on a real folder and logged as Claude Code would log it.
// The clock is the test's own: whatever a step writes is given that clock's time, so nothing has to wait.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openReplay } from '../support/replay.js';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';

const START = Date.UTC(2024, 0, 8);
const HOUR = 3_600_000;
const isReal = (time) => Math.abs(time - Date.now()) < HOUR;

export class Stage {
  /** The real files at each cut, by request. */
  truth = [];
  /** The commit that was checked out at each cut, by request. */
  heads = [];
  /** The agent's own copies: for each file that its tools have changed, the bytes and when they were copied. */
  #tracked = new Map();
  #working = false;

  /**
   * `step` is the time that each action takes. `wholeSeconds` rounds the project's times, as some archives do.
   * The log names `root` as its folder, as if the project had since been copied here, unless it is `inPlace`.
   */
  constructor(files = {}, options = {}) {
    const { root = '/work/project', step = 1000, wholeSeconds = false, backups = true, logsBranch, inPlace } = options;
    Object.assign(this, { step, wholeSeconds, backups, logsBranch, folder: folderWith(files), library: folderWith() });
    // Change times cannot be set. In place they count, so the session is put after them.
    this.now = inPlace ? Date.now() + 2 * HOUR : START;
    this.log = new ClaudeLog({ cwd: inPlace ? this.folder : root, start: this.now });
    this.#stamp();
    this.now += 60_000;
  }

  at = (name) => path.join(this.folder, name);
  has = (name) => fs.statSync(this.at(name), { throwIfNoEntry: false })?.isFile() ?? false;
  text = (name) => fs.readFileSync(this.at(name), 'utf8');
  files = () => readFiles(this.folder);
  id = (name) => spawnSync('git', ['rev-parse', name], { cwd: this.folder, encoding: 'utf8' }).stdout.trim();

  request(text = `Request ${this.truth.length || 1}`, options) {
    if (!options?.midTurn) this.#endTurn();
    this.#working = true;
    this.log.request(text, { at: this.#tick(), ...options });
    this.truth[this.log.requests.length] = this.files();
    if (fs.existsSync(this.at('.git'))) this.heads[this.log.requests.length] = this.id('HEAD');
    for (const [name, copy] of this.#tracked) {
      // Like the agent, this trusts an old copy for as long as the file's time and size have not moved.
      const stat = this.has(name) ? fs.statSync(this.at(name)) : undefined;
      const fresh = !stat || copy.bytes?.length !== stat.size || stat.mtimeMs > copy.time;
      if (fresh) Object.assign(copy, { bytes: stat ? fs.readFileSync(this.at(name)) : null, time: this.now });
      this.log.snapshot({ [name]: copy.bytes }, { at: this.now, copiedAt: copy.time });
    }
    return this;
  }

  read(name) {
    this.log.read(name, this.text(name), { at: this.#tick(), end: this.#tick() });
    return this;
  }

  write(name, text) {
    const before = this.has(name) ? this.text(name) : undefined;
    return this.#tool(name, text, (times) => this.log.write(name, text, { before, ...times }));
  }

  edit(name, old, added) {
    const before = this.text(name);
    return this.#tool(
      name,
      before.replace(old, () => added),
      (times) => this.log.edit(name, old, added, { before, ...times }),
    );
  }

  /** `logged` is the text for the log, where that differs from what is run now. */
  bash(command, { logged = command, ...options } = {}) {
    const at = this.#tick();
    const { status, stdout } = this.#run(command);
    const output = stdout.replaceAll(this.folder, this.log.root);
    this.log.bash(logged, { at, end: this.#tick(), output, exitCode: status, ...options });
    return this;
  }

  /** Something that the log does not show: a person between turns, or a job in the background. */
  unseen(command) {
    const { status, stdout } = this.#run(command);
    this.last = { status, output: stdout.trim() };
    return this;
  }

  /** The same, after the agent has ended its turn. */
  byHand(command) {
    this.#endTurn();
    this.unseen(command);
    if (this.last.status !== 0) throw new Error(`${command}: ${this.last.output}`);
    return this;
  }

  /** Lets time pass in which nothing happens. */
  wait(hours) {
    this.#endTurn();
    this.now += hours * HOUR;
    return this;
  }

  /** `project: null` leaves replay with the log alone. */
  async replay({ project = this.folder, others = [], n, base } = {}) {
    if (this.wholeSeconds) this.#each((file, { mtimeMs }) => this.#setTime(file, Math.floor(mtimeMs / 1000) * 1000));
    const session = await readLog(this.log.save());
    return openReplay(session, { project: project ?? undefined, others, n, base, libraryFolder: this.library });
  }

  #endTurn() {
    if (this.#working) this.log.reply('Done.', { at: this.#tick() });
    this.#working = false;
  }

  #tool(name, text, logCall) {
    const at = this.#tick();
    const backup = this.backups && !this.#tracked.has(name);
    const bytes = this.has(name) ? fs.readFileSync(this.at(name)) : null;
    if (backup) {
      this.#tracked.set(name, { bytes, time: at });
      this.log.backup(name, bytes, { at });
    }
    writeFiles(this.folder, { [name]: text });
    this.#stamp();
    logCall({ at, end: this.#tick() });
    return this;
  }

  #run(command) {
    const date = `${Math.floor((this.now + this.step) / 1000)} +0000`;
    const identity = { GIT_AUTHOR_NAME: 'Test', GIT_COMMITTER_NAME: 'Test', EMAIL: 'test@example.com' };
    const env = { ...process.env, ...identity, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date, LC_ALL: 'C.UTF-8' };
    const result = spawnSync('bash', ['-c', `exec 2>&1\n${command}`], { cwd: this.folder, env, encoding: 'utf8' });
    this.#stamp();
    if (this.logsBranch && this.has('.git/HEAD'))
      this.log.branch = /refs\/heads\/(.*)/.exec(this.text('.git/HEAD'))?.[1] ?? 'HEAD';
    return result;
  }

  #tick = () => (this.now += this.step);
  #setTime = (file, time) => fs.lutimesSync(file, time / 1000, time / 1000);

  #stamp() {
    const time = this.#tick() + 1;
    this.#each((file, { mtimeMs }) => isReal(mtimeMs) && this.#setTime(file, time));
  }

  #each(visit, file = this.folder) {
    const stat = fs.lstatSync(file);
    const enter = stat.isDirectory() && !file.endsWith('/.git/objects');
    for (const name of enter ? fs.readdirSync(file) : []) this.#each(visit, path.join(file, name));
    visit(file, stat);
  }
}

/** The files that a workspace would be written with, as text. */
export function textsOf({ files }) {
  return Object.fromEntries(
    files.flatMap(({ path, entry }) => (entry?.kind === 'file' ? [[path, entry.content.read().toString()]] : [])),
  );
}

export const fileOf = ({ files }, name) => files.find((file) => file.path === name);

/** The files that are called verified, but are not what was there. */
export function falselyVerified(workspace, truth) {
  const texts = textsOf(workspace);
  return workspace.files
    .filter(({ path, certainty }) => certainty === 'verified' && texts[path] !== truth[path])
    .map(({ path }) => path);
}
