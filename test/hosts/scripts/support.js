import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { ROOT, writeFiles } from '../../support/files.js';

const TSC = path.join(ROOT, 'node_modules/typescript/bin/tsc');

/** Standard output of a program that has to exit with `status`. */
export function outputOf(program, args, { status: wanted = 0, ...options } = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', ...options });
  expect(status, `${program} ${args.join(' ')}\n${error ?? stdout + stderr}`).toBe(wanted);
  return stdout;
}

export function typeCheck(cwd, config) {
  writeFiles(cwd, { 'tsconfig.json': JSON.stringify(config) });
  outputOf(process.execPath, [TSC], { cwd });
}

/** `project` has Cutpoint in its node_modules. No other package's types are at hand, and the package's own are checked. */
export function expectScriptToWork(project, env) {
  fs.copyFileSync(path.join(import.meta.dirname, 'script.ts'), path.join(project, 'script.mts'));
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: [], skipLibCheck: false };
  typeCheck(project, { compilerOptions, files: ['script.mts'] });
  expect(JSON.parse(outputOf(process.execPath, ['script.mjs'], { cwd: project, env }))).toEqual({
    library: path.join(project, 'library'),
    id: expect.stringMatching(/^t-/),
    reference: ['pass'],
    missing: 'not-found',
    mistyped: 'bad-input',
    progress: true,
  });
}
