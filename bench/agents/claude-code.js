// Logs a generated session as Claude Code does, with its backups.
import fs from 'node:fs';
import path from 'node:path';
import { LogFile, SESSION, textOf } from './log-file.js';

const PRE_IMAGE_LIMIT = 10_000;
const USAGE = {
  input_tokens: 12,
  cache_creation_input_tokens: 1249,
  cache_read_input_tokens: 91250,
  output_tokens: 243,
  service_tier: 'standard',
  cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 1249 },
};

export class ClaudeCode {
  #leaf = null;
  #serial = 0;
  /** The latest backup of each file that a tool has changed. */
  #tracked = {};
  /** The files that have changed since their latest backup. */
  #changed = new Set();

  constructor(home, cwd) {
    this.log = new LogFile(path.join(home, '.claude/projects', cwd.replace(/[^a-z0-9]/gi, '-'), `${SESSION}.jsonl`));
    this.cwd = cwd;
    this.history = path.join(home, '.claude/file-history', SESSION);
    fs.mkdirSync(this.history, { recursive: true });
  }

  request(content) {
    this.#row({ type: 'user', message: { role: 'user', content }, promptSource: 'typed' }, 30_000);
    for (const file of [...this.#changed].sort((a, b) => a.index - b.index)) this.#backUp(file);
    const snapshot = { messageId: this.#leaf, trackedFileBackups: this.#tracked, timestamp: this.log.stamp(1) };
    this.log.line({ type: 'file-history-snapshot', messageId: this.#leaf, snapshot, isSnapshotUpdate: false });
  }

  reply(text) {
    this.#answer({ type: 'text', text });
  }

  read(file) {
    const lines = [...file.lines, ''];
    const shown = { filePath: file.path, content: textOf(file), numLines: lines.length, startLine: 1 };
    const numbered = lines.map((line, index) => `${index + 1}\t${line}`).join('\n');
    this.#tool('Read', { file_path: file.path }, numbered, {
      type: 'text',
      file: { ...shown, totalLines: lines.length },
    });
  }

  edit(file, at, newString) {
    const oldString = file.lines[at];
    const context = (from) => file.lines.slice(from, from + 3).map((line) => ` ${line}`);
    const lines = [...context(at - 3), `-${oldString}`, `+${newString}`, ...context(at + 1)];
    const structuredPatch = [{ oldStart: at - 2, oldLines: 7, newStart: at - 2, newLines: 7, lines }];
    const details = { oldString, newString, structuredPatch, replaceAll: false };
    this.#change(file, 'Edit', { old_string: oldString, new_string: newString }, details);
  }

  write(file, lines) {
    const content = textOf({ lines });
    this.#change(file, 'Write', { content }, { type: 'update', content, structuredPatch: [] });
  }

  run(command, stdout, description) {
    this.#tool('Bash', { command, description }, stdout, { stdout, stderr: '', interrupted: false });
  }

  #row(fields, later) {
    const uuid = `${SESSION.slice(0, 24)}${(++this.#serial).toString(16).padStart(12, '0')}`;
    const place = { userType: 'external', cwd: this.cwd, sessionId: SESSION, version: '2.1.358', gitBranch: 'HEAD' };
    const timestamp = this.log.stamp(later);
    this.log.line({ parentUuid: this.#leaf, isSidechain: false, ...fields, uuid, timestamp, ...place });
    this.#leaf = uuid;
  }

  #answer(block) {
    const id = String(this.#serial).padStart(24, '0');
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [block] };
    this.#row({ message: { ...message, usage: USAGE }, requestId: `req_${id}`, type: 'assistant' }, 900);
  }

  /** `during` runs between the call and its result. */
  #tool(name, input, text, toolUseResult, during) {
    const id = `toolu_${String(this.#serial).padStart(24, '0')}`;
    this.#answer({ type: 'tool_use', id, name, input });
    during?.();
    const content = [{ tool_use_id: id, type: 'tool_result', content: text }];
    this.#row({ type: 'user', message: { role: 'user', content }, toolUseResult }, 60);
  }

  #backUp(file) {
    const version = (this.#tracked[file.name]?.version ?? 0) + 1;
    const backupFileName = `${file.index.toString(16).padStart(16, '0')}@v${version}`;
    fs.writeFileSync(path.join(this.history, backupFileName), textOf(file));
    this.#changed.delete(file);
    return (this.#tracked[file.name] = { backupFileName, version, backupTime: this.log.stamp(1) });
  }

  #change(file, name, input, details) {
    const before = textOf(file);
    const result = { filePath: file.path, ...details, originalFile: before.length > PRE_IMAGE_LIMIT ? null : before };
    this.#tool(name, { file_path: file.path, ...input }, `The file ${file.path} has been updated.`, result, () => {
      if (this.#tracked[file.name]) return;
      this.log.line({ type: 'file-history-delta', trackingPath: file.name, backup: this.#backUp(file) });
    });
    this.#changed.add(file);
  }
}
