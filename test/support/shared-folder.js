// Runs once around all test files, and gives them one folder for what is costly to make.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { removeScratch } from '../../src-main/lib/node/disk';

export default function setup({ provide }) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-tests-'));
  provide('sharedFolder', folder);
  return () => removeScratch(folder);
}
