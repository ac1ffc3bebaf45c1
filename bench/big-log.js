// Writes a long session, and the project as that session left it. The same call gives the same bytes. Rows carry the
// bookkeeping of real ones, and every read and pre-image agrees with the edits before it.
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeCode } from './agents/claude-code.js';
import { Codex } from './agents/codex.js';
import { START, textOf } from './agents/log-file.js';

/** How many files the agent works on. The rest of the project is never touched. */
const MAX_WORKED_ON = 120;
const OUTPUT_LIMIT = 29_000;
const WORDS = `batch loss model step rate weight grad seed split score epoch layer token value index result config train
  sample metric buffer margin kernel window prior target offset scale norm decay trace budget`.split(/\s+/);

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

/** Makes up the steps of a session. It has the agent log each one, and keeps the files as they then are. */
class Work {
  constructor(agent, texts) {
    Object.assign(this, { agent, texts });
  }

  edit(file) {
    const at = 3 + this.texts.below(file.lines.length - 7);
    const line = this.texts.codeLine();
    this.agent.edit(file, at, line);
    this.#change(file, file.lines.with(at, line));
  }

  write(file) {
    const lines = this.texts.code(file.lines.length * 40 - 320);
    this.agent.write(file, lines);
    this.#change(file, lines);
  }

  run(file, outputBytes) {
    const { texts } = this;
    const command = texts.below(2) ? `python3 ${file.name} --seed ${texts.below(99)}` : `grep -rn ${texts.word()} runs`;
    this.agent.run(command, texts.printout(outputBytes), texts.prose(4));
  }

  /** Prints a few lines of the file in the shell. */
  peek(file) {
    const from = this.texts.below(file.lines.length - 7);
    const shown = textOf({ lines: file.lines.slice(from, from + 8) });
    this.agent.run(`sed -n '${from + 1},${from + 8}p' ${file.name}`, shown, this.texts.prose(4));
  }

  #change(file, lines) {
    Object.assign(file, { lines, modified: this.agent.log.now - 10 });
  }
}

export const AGENTS = { 'Claude Code': ClaudeCode, Codex };

/** A request takes `requestBytes` of the log, and a file that the agent works on holds about `textBytes`. */
export const SHAPES = {
  /** Whole files are read, edited and written, and commands print much. */
  mixed: {
    requestBytes: 400_000,
    textBytes: 12_000,
    step(work, file, textBytes) {
      const { agent, texts } = work;
      const choice = texts.below(20);
      if (choice % 3 === 0) agent.reply(texts.prose(30));
      if (choice < 7) agent.read(file);
      else if (choice < 12) work.edit(file);
      else if (choice < 13) work.write(file);
      else work.run(file, Math.min(OUTPUT_LIMIT, texts.below(textBytes)));
    },
  },
  /** A request has about five edits, of files short enough to be logged whole, and five commands that print 5 kB. */
  edits: {
    requestBytes: 104_858,
    textBytes: 4000,
    step(work, file) {
      work.edit(file);
      work.run(file, 5000);
    },
  },
  /** Very many steps of a few lines each, most of them in the shell. */
  shell: {
    requestBytes: 200_000,
    textBytes: 12_000,
    step(work, file) {
      const choice = work.texts.below(10);
      if (choice % 3 === 0) work.agent.reply(work.texts.prose(30));
      if (choice < 4) work.peek(file);
      else if (choice < 6) work.edit(file);
      else work.run(file, work.texts.below(1000));
    },
  },
};

/**
 * Writes `folder/home` and `folder/project`, and returns `{ log, project, requests, bytes }`.
 * The log comes out a little over `bytes`, with at least one tool call for each of its `requests`. The project has
 * `files` files.
 */
export function writeBigLog(folder, { bytes, agent: agentName = 'Claude Code', shape = 'mixed', ...sizes }) {
  const { step, requestBytes, ...defaults } = SHAPES[shape];
  const { requests = Math.ceil(bytes / requestBytes), files = 400, textBytes = defaults.textBytes } = sizes;
  const project = path.resolve(folder, 'project');
  const texts = new Texts();
  const agent = new AGENTS[agentName](path.resolve(folder, 'home'), project);
  const work = new Work(agent, texts);
  const all = Array.from({ length: files }, (_, index) => {
    const name = `src/part${index % Math.ceil(files / 50)}/${texts.word()}_${index}.py`;
    const lines = texts.code(texts.below(index < MAX_WORKED_ON ? 2 * textBytes : 2000));
    return { index, name, path: `${project}/${name}`, lines, modified: START - 86_400_000 };
  });
  const workedOn = all.slice(0, MAX_WORKED_ON);

  for (let n = 1; n <= requests; n++) {
    agent.request(`Request ${n}: ${texts.prose(25)}`);
    do step(work, workedOn[texts.below(workedOn.length)], textBytes);
    while (agent.log.written < (bytes * n) / requests);
    agent.reply(texts.prose(60));
  }
  agent.log.close();

  const folders = new Set([project, path.join(project, 'src')]);
  for (const file of all) {
    fs.mkdirSync(path.dirname(file.path), { recursive: true });
    folders.add(path.dirname(file.path));
    fs.writeFileSync(file.path, textOf(file));
    fs.utimesSync(file.path, file.modified / 1000, file.modified / 1000);
  }
  for (const one of folders) fs.utimesSync(one, START / 1000 - 86_400, START / 1000 - 86_400);
  return { log: agent.log.file, project, requests, bytes: agent.log.written };
}
