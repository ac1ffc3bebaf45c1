// The real agents, from npm, with the hook installed as a user would install it.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { stateOnDisk } from '../recorder/folder-state.js';
import { installAgent, LIVE_AGENTS } from '../recorder/live/agents.js';

const PROJECT = {
  '.gitignore': 'results/\n',
  'config.py': 'RATE = 0.1\nSEED = 42\n',
  'data.csv': 'x,y\n1,2\n',
  'train.sh':
    '#!/bin/sh\nmkdir -p results\nhead -c 300 /dev/urandom > "results/$1.bin"\necho "$1 $$" >> results/log.txt\n',
};

const LOOPBACK_ONLY =
  process.platform === 'darwin'
    ? [
        'sandbox-exec',
        '-p',
        '(version 1)(allow default)(deny network-outbound)(allow network-outbound (remote ip "localhost:*"))',
      ]
    : ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];

/** Only Node itself and the system's own programs, so that no other agent can be picked up from the PATH. */
function plainPath() {
  const folder = folderWith();
  fs.symlinkSync(process.execPath, path.join(folder, 'node'));
  return `${folder}:/usr/bin:/bin`;
}

test.each(Object.keys(LIVE_AGENTS))(
  'every cut of a real %s session is identical and verified',
  { timeout: 900_000 },
  async (id) => {
    const agent = LIVE_AGENTS[id];
    const script = installAgent(agent);
    const project = folderWith(PROJECT);
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: project });
    git('init', '-q', '-b', 'main');
    git('add', '.');
    git('commit', '-qm', 'Start');
    const library = path.join(folderWith(), `it's a "$HOME" \\ library`);
    const user = newUser({ home: folderWith(agent.settings), library });
    await user.json('record', 'install', '--agent', id);

    const [sandbox, ...args] = LOOPBACK_ONLY;
    const driver = [
      process.execPath,
      path.join(import.meta.dirname, '../recorder/live/session.js'),
      id,
      script,
      project,
    ];
    const env = [`HOME=${user.home}`, `TMPDIR=${folderWith()}`, `PATH=${plainPath()}`, 'SHELL=/bin/bash'];
    const { stdout } = await promisify(execFile)(sandbox, [...args, 'env', '-i', ...env, ...driver], {
      maxBuffer: 1 << 28,
    });
    const { cuts, heard } = JSON.parse(stdout);

    expect(Object.keys(cuts[3].state)).toEqual(
      expect.arrayContaining(['results/second.bin', 'lib/metric.py', 'latest', 'plots']),
    );
    expect(cuts[2].state['config.py']).toBe('RATE = 0.01\nSEED = 42\n');
    expect(heard).not.toMatch(/cutpoint-recorder|hook\.js/);
    expect(await user.json('record', 'status')).toMatchObject({ snapshots: cuts.length, faults: [] });

    const logs = path.join(user.home, agent.logs);
    const [log] = fs
      .readdirSync(logs, { recursive: true })
      .filter((name) => name.endsWith('.jsonl'))
      .map((name) => path.join(logs, name))
      .sort((a, b) => fs.statSync(b).size - fs.statSync(a).size);
    expect((await user.json('requests', log)).map(({ text }) => text)).toEqual(cuts.map(({ text }) => text));

    for (const [index, { state }] of cuts.entries()) {
      const out = path.join(folderWith(), 'cut');
      const { files } = await user.json('replay', log, '--at', index + 1, '--out', out);
      expect(stateOnDisk(out), `cut ${index + 1}`).toEqual(state);
      const paths = Object.keys(state).filter((name) => state[name] !== 'empty folder');
      expect(Object.fromEntries(files.map((file) => [file.path, file.certainty])), `cut ${index + 1}`).toEqual(
        Object.fromEntries(paths.map((name) => [name, 'verified'])),
      );
    }
  },
);
