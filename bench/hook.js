// The prompt hook on an unchanged project, as an agent runs it, beside the start of a bare `node`.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const CLI = process.env.CUTPOINT_TEST_CLI ?? path.resolve(import.meta.dirname, '../out/main/cli.js');
const FILES = 10_000;
const FILES_PER_FOLDER = 20;
const ROUNDS = 21;
/** The hook reads a file again for as long as its times are too new to trust. */
const SETTLING_MS = 2500;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function writeProject(project) {
  for (let n = 0; n < FILES; n++) {
    const index = Math.floor(n / FILES_PER_FOLDER);
    const folder = path.join(project, `package-${index % 20}`, `module-${index}`);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `file-${n}.py`), `value = ${n}\n`.repeat(80));
  }
}

/** Medians in milliseconds, of runs that take turns. Needs a build. */
export async function measureHook() {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-bench-')));
  const [home, project, library] = ['home', 'project', 'library'].map((name) => path.join(scratch, name));
  // Settings such as NODE_EXTRA_CA_CERTS slow every start of Node, which would flatter the ratio.
  const env = { PATH: process.env.PATH, HOME: home, CUTPOINT_LIBRARY: library };
  const run = (program, args, input) => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(program, args, { env, input, encoding: 'utf8' });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${status}:\n${stderr}`);
    return { stdout, time: performance.now() - start };
  };
  const record = (...args) => JSON.parse(run(process.execPath, [CLI, 'record', ...args, '--json']).stdout);
  try {
    writeProject(project);
    const [{ file }] = record('install', '--agent', 'claude-code');
    const { command } = JSON.parse(fs.readFileSync(file, 'utf8')).hooks.UserPromptSubmit[0].hooks[0];
    const input = JSON.stringify({ session_id: 'bench', cwd: project, prompt: 'Go on.' });
    const hook = () => run('/bin/sh', ['-c', command], input).time;

    await sleep(SETTLING_MS);
    for (let tries = 1; record('status').snapshots === 0; tries++) {
      if (tries > 5) throw new Error(`The hook took no snapshot: ${JSON.stringify(record('status').faults)}`);
      hook();
    }
    const rounds = Array.from({ length: ROUNDS }, () => [hook(), run(process.execPath, ['-e', '0']).time]);
    const { snapshots } = record('status');
    if (snapshots !== ROUNDS + 1) throw new Error(`${ROUNDS + 1} runs of the hook left ${snapshots} snapshots.`);
    const [work, baseline] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
    return { work, baseline, ratio: work / baseline };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
