import fs from 'node:fs';
import path from 'node:path';
import { inject } from 'vitest';
import { newUser } from './cli.js';
import { folderWith } from './files.js';

async function build(made) {
  const library = fs.mkdtempSync(`${made}-`);
  await newUser({ library }).json('sample');
  try {
    fs.symlinkSync(library, made);
  } catch (error) {
    // Another test file was quicker.
    if (error.code !== 'EEXIST') throw error;
  }
}

/** A library of the test's own that holds the sample: a copy of one that is built once for the whole run. */
export async function sampleLibrary() {
  const made = path.join(inject('sharedFolder'), 'sample');
  if (!fs.existsSync(made)) await build(made);
  const library = path.join(folderWith(), 'library');
  fs.cpSync(fs.realpathSync(made), library, { recursive: true, preserveTimestamps: true });
  return library;
}
