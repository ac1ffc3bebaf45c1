import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');

/** A new folder holding `files`, which is removed when the test file ends. */
export function folderWith(files = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'f-'));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, data] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), data);
  }
}

/** Every file outside `.git`, by relative path. */
export function readFiles(folder, encoding = 'utf8') {
  const files = {};
  const visit = (relative) => {
    for (const entry of fs.readdirSync(path.join(folder, relative), { withFileTypes: true })) {
      const name = path.posix.join(relative, entry.name);
      if (entry.isDirectory() && entry.name !== '.git') visit(name);
      else if (entry.isFile()) files[name] = fs.readFileSync(path.join(folder, name), encoding);
    }
  };
  visit('');
  return files;
}

export const RECORDINGS = fs.readdirSync(path.join(ROOT, 'fixtures/recordings')).filter((name) => name !== 'README.md');

/** Unpacks a recording, with its file times. `truth` holds the real folder's hashes at each request. */
export function unpackRecording(name) {
  const source = path.join(ROOT, 'fixtures/recordings', name);
  const folder = folderWith();
  execFileSync('tar', ['-xzf', path.join(source, 'recording.tar.gz'), '-C', folder, '--no-same-owner']);
  const truth = JSON.parse(fs.readFileSync(path.join(source, 'truth.json'), 'utf8'));
  return { folder, truth, log: path.join(folder, truth.session), project: path.join(folder, 'final') };
}
