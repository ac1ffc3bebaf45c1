// Runs before every test file: no test sees the real home folder, or any setting or key in the environment.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, inject } from 'vitest';
import { removeScratch } from '../../src-main/lib/node/disk';

const KEPT = /^(PATH|SystemRoot|NODE_ENV|VITEST.*|CUTPOINT_TEST_.*)$/;

const sandbox = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-test-')));
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
process.env.HOME = path.join(sandbox, 'home');
process.env.TMPDIR = path.join(sandbox, 'tmp');
// Such as the filters of Git LFS, where that is installed.
process.env.GIT_CONFIG_NOSYSTEM = '1';
// The tests start the command hundreds of times. From Node 22 on, those runs can share its compiled code.
process.env.CUTPOINT_TEST_CODE_CACHE = path.join(inject('sharedFolder'), 'code');
fs.mkdirSync(process.env.HOME);
fs.mkdirSync(process.env.TMPDIR);

afterAll(() => {
  process.env.TMPDIR = path.dirname(sandbox);
  removeScratch(sandbox);
});
