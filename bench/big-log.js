// Writes a long Claude Code session with its backups, and the project as that session left it. The same call gives the
// same bytes. Rows carry the bookkeeping of real ones, and every read and pre-image agrees with the edits before it.
import fs from 'node:fs';
import path from 'node:path';

const SESSION = '00000000-0000-4000-8000-000000000000';
const START = Date.UTC(2025, 0, 6);
/** How many files the agent works on. The rest of the project is never touched. */
const MAX_WORKED_ON = 120;
const PRE_IMAGE_LIMIT = 10_000;
const OUTPUT_LIMIT = 29_000;
const WORDS = `batch loss model step rate weight grad seed split score epoch layer token value index result config train
  sample metric buffer margin kernel window prior target offset scale norm decay trace budget`.split(/\s+/);
const USAGE = {
  input_tokens: 12,
  cache_creation_input_tokens: 1249,
  cache_read_input_tokens: 91250,
  output_tokens: 243,
  service_tier: 'standard',
  cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 1249 },
};

export class Texts {
  #state = 1;

  below(limit) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  word() {
    return WORDS[this.below(WORDS.length)];
  }

  prose(words) {
    return `${Array.from({ length: words }, () => this.word()).join(' ')}.`;
  }

  codeLine() {
    const note = this.below(400) === 0 ? '  # λ → 0' : '';
    return `    ${this.word()}_${this.below(1e6)} = ${this.word()}("${this.word()}", ${this.below(1000)})${note}`;
  }

  code(bytes) {
    return Array.from({ length: Math.ceil(bytes / 40) + 8 }, () => this.codeLine());
  }

  printout(bytes) {
    const line = (_, step) => `step ${step} ${this.word()} ${(this.below(1e6) / 1e5).toFixed(5)}`;
    return Array.from({ length: Math.ceil(bytes / 23) }, line).join('\n');
  }
}

class Writer {
  written = 0;
  now = START;
  leaf = null;
  #serial = 0;

  constructor(log, cwd) {
    fs.mkdirSync(path.dirname(log), { recursive: true });
    this.descriptor = fs.openSync(log, 'w');
    this.cwd = cwd;
  }

  stamp(later = 0) {
    return new Date((this.now += later)).toISOString();
  }

  line(row) {
    this.written += fs.writeSync(this.descriptor, `${JSON.stringify(row)}\n`);
  }

  row(fields, later) {
    const uuid = `${SESSION.slice(0, 24)}${(++this.#serial).toString(16).padStart(12, '0')}`;
    const place = { userType: 'external', cwd: this.cwd, sessionId: SESSION, version: '2.1.358', gitBranch: 'HEAD' };
    this.line({ parentUuid: this.leaf, isSidechain: false, ...fields, uuid, timestamp: this.stamp(later), ...place });
    this.leaf = uuid;
  }

  answer(block) {
    const id = String(this.#serial).padStart(24, '0');
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [block] };
    this.row({ message: { ...message, usage: USAGE }, requestId: `req_${id}`, type: 'assistant' }, 900);
  }

  /** `during` runs between the call and its result. */
  tool(name, input, text, toolUseResult, during) {
    const id = `toolu_${String(this.#serial).padStart(24, '0')}`;
    this.answer({ type: 'tool_use', id, name, input });
    during?.();
    const content = [{ tool_use_id: id, type: 'tool_result', content: text }];
    this.row({ type: 'user', message: { role: 'user', content }, toolUseResult }, 60);
  }
}

const textOf = ({ lines }) => `${lines.join('\n')}\n`;

class Agent {
  /** The latest backup of each file that a tool has changed. */
  tracked = {};

  constructor(writer, texts, history, textBytes) {
    Object.assign(this, { writer, texts, history, textBytes });
    fs.mkdirSync(history, { recursive: true });
  }

  backUp(file) {
    const version = (this.tracked[file.name]?.version ?? 0) + 1;
    const backupFileName = `${file.index.toString(16).padStart(16, '0')}@v${version}`;
    fs.writeFileSync(path.join(this.history, backupFileName), textOf(file));
    file.dirty = false;
    return (this.tracked[file.name] = { backupFileName, version, backupTime: this.writer.stamp(1) });
  }

  request(n, files) {
    const { writer } = this;
    const content = `Request ${n}: ${this.texts.prose(25)}`;
    writer.row({ type: 'user', message: { role: 'user', content }, promptSource: 'typed' }, 30_000);
    for (const file of files) if (file.dirty) this.backUp(file);
    const snapshot = { messageId: writer.leaf, trackedFileBackups: this.tracked, timestamp: writer.stamp(1) };
    writer.line({ type: 'file-history-snapshot', messageId: writer.leaf, snapshot, isSnapshotUpdate: false });
  }

  read(file) {
    const lines = [...file.lines, ''];
    const shown = { filePath: file.path, content: textOf(file), numLines: lines.length, startLine: 1 };
    const numbered = lines.map((line, index) => `${index + 1}\t${line}`).join('\n');
    this.writer.tool('Read', { file_path: file.path }, numbered, {
      type: 'text',
      file: { ...shown, totalLines: lines.length },
    });
  }

  change(file, name, input, details, lines) {
    const before = textOf(file);
    const result = { filePath: file.path, ...details, originalFile: before.length > PRE_IMAGE_LIMIT ? null : before };
    this.writer.tool(
      name,
      { file_path: file.path, ...input },
      `The file ${file.path} has been updated.`,
      result,
      () => {
        if (this.tracked[file.name]) return;
        this.writer.line({ type: 'file-history-delta', trackingPath: file.name, backup: this.backUp(file) });
      },
    );
    Object.assign(file, { lines, dirty: true, modified: this.writer.now - 10 });
  }

  edit(file) {
    const at = 3 + this.texts.below(file.lines.length - 7);
    const oldString = file.lines[at];
    const newString = this.texts.codeLine();
    const context = (from) => file.lines.slice(from, from + 3).map((line) => ` ${line}`);
    const lines = [...context(at - 3), `-${oldString}`, `+${newString}`, ...context(at + 1)];
    const structuredPatch = [{ oldStart: at - 2, oldLines: 7, newStart: at - 2, newLines: 7, lines }];
    const details = { oldString, newString, structuredPatch, replaceAll: false };
    this.change(
      file,
      'Edit',
      { old_string: oldString, new_string: newString },
      details,
      file.lines.with(at, newString),
    );
  }

  write(file) {
    const lines = this.texts.code(file.lines.length * 40 - 320);
    const content = textOf({ lines });
    this.change(file, 'Write', { content }, { type: 'update', content, structuredPatch: [] }, lines);
  }

  run(file) {
    const { texts } = this;
    const command = texts.below(2) ? `python3 ${file.name} --seed ${texts.below(99)}` : `grep -rn ${texts.word()} runs`;
    const stdout = texts.printout(Math.min(OUTPUT_LIMIT, texts.below(this.textBytes)));
    this.writer.tool('Bash', { command, description: texts.prose(4) }, stdout, {
      stdout,
      stderr: '',
      interrupted: false,
    });
  }

  step(file) {
    const choice = this.texts.below(20);
    if (choice % 3 === 0) this.writer.answer({ type: 'text', text: this.texts.prose(30) });
    if (choice < 7) this.read(file);
    else if (choice < 12) this.edit(file);
    else if (choice < 13) this.write(file);
    else this.run(file);
  }
}

/**
 * Writes `folder/home` and `folder/project`, and returns `{ log, project, requests, bytes }`.
 * The log comes out a little over `bytes`, with at least one tool call for each of its `requests`. The project has
 * `files` files, and those that the agent works on hold about `textBytes` each.
 */
export function writeBigLog(folder, { bytes, requests = Math.ceil(bytes / 400_000), files = 400, textBytes = 12_000 }) {
  const project = path.resolve(folder, 'project');
  const home = path.resolve(folder, 'home', '.claude');
  const log = path.join(home, 'projects', project.replace(/[^a-z0-9]/gi, '-'), `${SESSION}.jsonl`);
  const texts = new Texts();
  const writer = new Writer(log, project);
  const agent = new Agent(writer, texts, path.join(home, 'file-history', SESSION), textBytes);
  const all = Array.from({ length: files }, (_, index) => {
    const name = `src/part${index % Math.ceil(files / 50)}/${texts.word()}_${index}.py`;
    const lines = texts.code(texts.below(index < MAX_WORKED_ON ? 2 * textBytes : 2000));
    return { index, name, path: `${project}/${name}`, lines, modified: START - 86_400_000 };
  });
  const workedOn = all.slice(0, MAX_WORKED_ON);

  for (let n = 1; n <= requests; n++) {
    agent.request(n, workedOn);
    do agent.step(workedOn[texts.below(workedOn.length)]);
    while (writer.written < (bytes * n) / requests);
    writer.answer({ type: 'text', text: texts.prose(60) });
  }
  fs.closeSync(writer.descriptor);

  const folders = new Set([project, path.join(project, 'src')]);
  for (const file of all) {
    fs.mkdirSync(path.dirname(file.path), { recursive: true });
    folders.add(path.dirname(file.path));
    fs.writeFileSync(file.path, textOf(file));
    fs.utimesSync(file.path, file.modified / 1000, file.modified / 1000);
  }
  for (const one of folders) fs.utimesSync(one, START / 1000 - 86_400, START / 1000 - 86_400);
  return { log, project, requests, bytes: writer.written };
}
