import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { buildDelivery, readProjects, VARIANTS } from '../../scripts/lib/near-misses.js';
import { folderWith } from '../support/files.js';

// The python3 on the PATH may be a version manager's wrapper, which takes ten times as long to start.
const PYTHON = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
const RUNNERS = { python: [PYTHON, '-S', '-B', '-c'], node: [process.execPath, '--input-type=commonjs', '-e'] };

/** `pass` if the code ends well in a fresh copy of the files, `fail` if an assertion stops it, else its errors. */
function execute({ language }, files, code) {
  const [program, ...args] = RUNNERS[language];
  const { status, stderr } = spawnSync(program, [...args, code], { cwd: folderWith(files), encoding: 'utf8' });
  if (status === 0) return 'pass';
  return /AssertionError/.test(stderr) ? 'fail' : stderr;
}

describe.each(readProjects())('$name', (project) => {
  test.each(VARIANTS)('execution settles every answer of delivery %s, whose own tests pass', (variant) => {
    const files = buildDelivery(project, variant);
    const { items, prelude, tests } = project;
    expect(execute(project, files, tests)).toBe('pass');
    expect(items.map(({ id, proof }) => [id, execute(project, files, prelude + proof)])).toEqual(
      items.map(({ id, fails }) => [id, fails === variant ? 'fail' : 'pass']),
    );
  });
});
