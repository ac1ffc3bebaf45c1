// Writes Claude Code logs row by row, in the shapes that version 2.1 writes them.
import path from 'node:path';
import { structuredPatch } from 'diff';
import { folderWith, writeFiles } from './files.js';

/** Claude Code leaves out the pre-image of a longer file. */
const PRE_IMAGE_LIMIT = 10_000;
const CALL_MS = 100;

const asRead = (text) => text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
const preImage = (text) => (text === undefined || text.length > PRE_IMAGE_LIMIT ? null : text.replaceAll('\r\n', '\n'));

export const hunksBetween = (before, after) => structuredPatch('', '', before, after, '', '', { context: 3 }).hunks;

/**
 * Every step takes `at`, in epoch milliseconds, and a tool call also `end`. Without them a step comes a second after
 * the one before. Paths are relative to `cwd`, or absolute. Steps can be chained:
 *
 *     const log = new ClaudeLog({ cwd }).request('Add a file', { at }).write('a.txt', 'one\n').reply('Done.').save();
 */
export class ClaudeLog {
  rows = [];
  /** The uuid of each request, in order. */
  requests = [];
  /** The uuid that the next row names as its parent. */
  leaf = null;
  #serial = 0;
  #backups = new Map();
  #subAgents = [];
  #parents = [];

  constructor({ cwd = '/work/project', id = 'session-1', start = Date.UTC(2026, 0, 5), branch = 'HEAD', agent } = {}) {
    Object.assign(this, { cwd, root: cwd, id, now: start, branch, agent });
  }

  /** Adds a row as it is. A string goes in as the line itself, so it need not be JSON. */
  raw(row) {
    this.rows.push(row);
    return this;
  }

  /** Adds a row of the conversation, with its uuid, parent, time and folder filled in. */
  row(fields, { at } = {}) {
    const row = {
      parentUuid: this.leaf,
      isSidechain: this.agent !== undefined,
      agentId: this.agent,
      uuid: this.#newId('row'),
      timestamp: this.#stamp(at),
      cwd: this.cwd,
      sessionId: this.id,
      version: '2.1.358',
      gitBranch: this.branch,
      ...fields,
    };
    this.leaf = row.uuid;
    return this.raw(row);
  }

  /** A `user` row with no mark of who sent it. */
  user(content, { at, ...fields } = {}) {
    return this.row({ type: 'user', message: { role: 'user', content }, ...fields }, { at });
  }

  /** `midTurn` logs it as text typed while the agent was working. */
  request(text, { at, midTurn = false } = {}) {
    this.#parents.push(this.leaf);
    if (midTurn) {
      const attachment = { type: 'queued_command', prompt: text, commandMode: 'prompt', timestamp: this.#stamp(at) };
      this.row({ type: 'attachment', attachment }, { at: this.now });
    } else this.user(text, { at, promptSource: 'typed' });
    this.requests.push(this.leaf);
    return this;
  }

  /** The next request takes the place of request `n`, as after `/rewind`. */
  rewindTo(n) {
    this.leaf = this.#parents[n - 1];
    return this;
  }

  reply(text, { at } = {}) {
    return this.row({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text }] } }, { at });
  }

  /** A call alone. Its id is then in `lastCall`. */
  call(name, input, { at, id = this.#newId('toolu') } = {}) {
    this.lastCall = id;
    const content = [{ type: 'tool_use', id, name, input }];
    return this.row({ type: 'assistant', message: { role: 'assistant', content } }, { at });
  }

  /** The result of the call `id`. `details` is the row's `toolUseResult`. */
  result(text, { at = this.now + CALL_MS, id = this.lastCall, details, failed, ...fields } = {}) {
    const content = [{ type: 'tool_result', tool_use_id: id, content: text, is_error: failed }];
    return this.user(content, { at, toolUseResult: details, ...fields });
  }

  /** A call and its result. `error` makes it fail with that text; `end: Infinity` leaves the result out. */
  tool(name, input, { at, end, text = '', details, error } = {}) {
    this.call(name, input, { at });
    if (end === Infinity) return this;
    return error === undefined
      ? this.result(text, { at: end, details })
      : this.result(error, { at: end, details: `Error: ${error}`, failed: true });
  }

  /** `content` is the whole file. `offset` (from 1) and `limit` read a part of it. */
  read(file, content, { offset, limit, ...options } = {}) {
    const filePath = this.#absolute(file);
    const startLine = offset ?? 1;
    const all = asRead(content).split('\n');
    const lines = all.slice(startLine - 1, startLine - 1 + (limit ?? all.length));
    const shown = { filePath, content: lines.join('\n'), numLines: lines.length, startLine, totalLines: all.length };
    const text = lines.map((line, index) => `${startLine + index}\t${line}`).join('\n');
    const details = { type: 'text', file: shown };
    return this.tool('Read', { file_path: filePath, offset, limit }, { text, details, ...options });
  }

  /** `before` is what the file held. Without it the file is new. */
  write(file, content, { before, ...options } = {}) {
    const filePath = this.#absolute(file);
    const isNew = before === undefined;
    const details = {
      type: isNew ? 'create' : 'update',
      filePath,
      content,
      structuredPatch: isNew ? [] : hunksBetween(asRead(before), asRead(content)),
      originalFile: preImage(before),
    };
    const text = isNew ? `File created successfully at: ${filePath}` : `The file ${filePath} has been updated.`;
    return this.tool('Write', { file_path: filePath, content }, { text, details, ...options });
  }

  /** `before`, the whole file, gives the result its diff and, unless `toPreImage` is false, its pre-image. */
  edit(file, oldString, newString, { before, all = false, preImage: logged = true, ...options } = {}) {
    const filePath = this.#absolute(file);
    const was = before?.replaceAll('\r\n', '\n');
    const after = was?.[all ? 'replaceAll' : 'replace'](oldString, () => newString);
    const details = {
      filePath,
      oldString,
      newString,
      originalFile: logged ? preImage(before) : null,
      structuredPatch: was === undefined ? [] : hunksBetween(was, after),
      replaceAll: all,
    };
    const input = { file_path: filePath, old_string: oldString, new_string: newString, replace_all: all };
    return this.tool('Edit', input, { text: `The file ${filePath} has been updated.`, details, ...options });
  }

  /** `background` is the id of a command that goes on running. `diff` is the result's `bashEditDiff`. */
  bash(command, { output = '', exitCode = 0, background, diff, ...options } = {}) {
    const stdout = output.trimEnd();
    const details = { stdout, stderr: '', interrupted: false, backgroundTaskId: background, bashEditDiff: diff };
    const error = exitCode === 0 ? undefined : `Exit code ${exitCode}\n${stdout}`;
    const input = { command, run_in_background: background === undefined ? undefined : true };
    return this.tool('Bash', input, { text: stdout, details, error, ...options });
  }

  /** Says that the background command or sub-agent `id` has ended. */
  notification(id, { at, result } = {}) {
    const said = result === undefined ? '' : `<result>${result}</result>\n`;
    const text = `<task-notification>\n<task-id>${id}</task-id>\n<status>completed</status>\n${said}</task-notification>`;
    return this.user(text, { at, origin: { kind: 'task-notification' } });
  }

  /** The copy made before a file's first edit. `content` is null if the file did not exist. */
  backup(file, content, { at } = {}) {
    const timestamp = this.#stamp(at);
    const backup = this.#keep(content, timestamp);
    return this.raw({ type: 'file-history-delta', trackingPath: file, backup, timestamp });
  }

  /** The tracked files as they were before the latest request, by path: their content, or null. */
  snapshot(files, { at = this.now, copiedAt = at } = {}) {
    const messageId = this.requests.at(-1);
    const kept = Object.entries(files).map(([file, data]) => [
      file,
      this.#keep(data, new Date(copiedAt).toISOString()),
    ]);
    const snapshot = { messageId, trackedFileBackups: Object.fromEntries(kept), timestamp: this.#stamp(at) };
    return this.raw({ type: 'file-history-snapshot', messageId, snapshot, isSnapshotUpdate: false });
  }

  /** `work` is given the sub-agent's own log to add steps to. With `missing`, that log is not saved. */
  subAgent(prompt, work, { at, missing = false } = {}) {
    this.call('Agent', { description: prompt, prompt }, { at });
    const agentId = `a${this.#serial}`;
    const log = new ClaudeLog({ cwd: this.cwd, id: this.id, start: this.now, branch: this.branch, agent: agentId });
    work(log.user(prompt));
    if (!missing) this.#subAgents.push({ log, toolUseId: this.lastCall });
    this.now = log.now;
    return this.result('Finished.', { details: { status: 'completed', agentId } });
  }

  text() {
    return this.rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`).join('');
  }

  /** Writes the log, its backups and its sub-agents' logs under `home`, and returns the log's path. */
  save(home = folderWith()) {
    const stem = `.claude/projects/${this.root.replace(/[^a-z0-9]/gi, '-')}/${this.id}`;
    const files = { [`${stem}.jsonl`]: this.text() };
    for (const [name, data] of this.#backups) files[`.claude/file-history/${this.id}/${name}`] = data;
    for (const { log, toolUseId } of this.#subAgents) {
      files[`${stem}/subagents/agent-${log.agent}.jsonl`] = log.text();
      files[`${stem}/subagents/agent-${log.agent}.meta.json`] = JSON.stringify({ toolUseId });
    }
    writeFiles(home, files);
    return path.join(home, `${stem}.jsonl`);
  }

  #newId(kind) {
    return `${kind}-${this.agent ?? this.id}-${++this.#serial}`;
  }

  #stamp(at = this.now + 1000) {
    this.now = at;
    return new Date(at).toISOString();
  }

  #absolute(file) {
    return /^([\\/]|[a-z]:)/i.test(file) ? file : `${this.cwd}/${file}`;
  }

  #keep(content, backupTime) {
    const backupFileName = content === null ? null : `${this.#backups.size.toString(16).padStart(16, '0')}@v1`;
    if (backupFileName) this.#backups.set(backupFileName, content);
    return { backupFileName, version: 1, backupTime };
  }
}
