// Injects reporters through the environment, so that whichever runner a project's test command starts writes a report.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import nodeReporter from '../../../../resources/test-hooks/node-reporter.cjs?raw';
import preload from '../../../../resources/test-hooks/preload.cjs?raw';
import shim from '../../../../resources/test-hooks/shim.sh?raw';
import sitecustomize from '../../../../resources/test-hooks/sitecustomize.py?raw';
import { errorCode, removeScratch, systemEnv } from '../../../lib/node/disk';
import { isLeftOutName } from '../../../platform/folders/scan';
import {
  type CommandOutcome,
  makeSandboxScratch,
  runSandboxed,
  type SandboxedCommand,
  type SandboxPolicy,
} from '../../../platform/sandbox/sandbox';
import { findProgram, isProgram } from '../../../platform/sandbox/toolchains';
import { parseTestReport, type TestResult } from './reports';

const MAX_REPORT_BYTES = 128 * 1024 * 1024;
const POLL_MS = 10;

/** pytest and bun are given one file name however often they run. As a pipe, it keeps every report. */
function collectFromPipe(pipe: string): () => string {
  execFileSync('mkfifo', [pipe], { env: systemEnv() });
  const descriptor = fs.openSync(pipe, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  const chunks = [] as Buffer[];
  const block = Buffer.alloc(1 << 16);
  let size = 0;
  const drain = (): void => {
    try {
      while (size < MAX_REPORT_BYTES) {
        const length = fs.readSync(descriptor, block);
        chunks.push(Buffer.from(block.subarray(0, length)));
        size += length;
      }
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') throw error;
    }
  };
  const timer = setInterval(drain, POLL_MS);
  return () => {
    clearInterval(timer);
    drain();
    fs.closeSync(descriptor);
    return Buffer.concat(chunks).toString();
  };
}

/** The files below `folder` with their stamps, outside dependency folders. Follows no link. */
function listStampedFiles(folder: string, wanted: RegExp): [file: string, stamp: string][] {
  let entries: fs.Dirent[];
  try {
    entries = fs.lstatSync(folder).isDirectory() ? fs.readdirSync(folder, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
  return entries.flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return isLeftOutName(entry.name) ? [] : listStampedFiles(file, wanted);
    const stat = entry.isFile() && wanted.test(entry.name) && fs.lstatSync(file);
    return stat && stat.size <= MAX_REPORT_BYTES ? [[file, `${stat.ctimeMs} ${stat.size}`]] : [];
  });
}

function writeHooks(hooks: string, reports: string, programs: string[]): Record<string, string> {
  const files = { 'sitecustomize.py': sitecustomize, 'preload.cjs': preload, 'node-reporter.cjs': nodeReporter };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(hooks, name), text);
  for (const name of ['go', 'cargo', 'node', 'python', 'python3'])
    if (findProgram(name) ?? programs.some((folder) => isProgram(path.join(folder, name))))
      fs.writeFileSync(path.join(hooks, name), shim, { mode: 0o755 });
  const at = (folder: string, name: string): string => JSON.stringify(path.join(folder, name));
  const node = `--require ${at(hooks, 'preload.cjs')} --test-reporter ${at(hooks, 'node-reporter.cjs')} --test-reporter-destination stdout`;
  const pipe = at(reports, 'pipe.xml');
  return {
    // No runner watches for changes then, or writes a snapshot that is missing.
    CI: 'true',
    NO_COLOR: '1',
    CARGO_TERM_COLOR: 'never',
    // Behind `uv run`, the environment is used as it is, since a check has no network.
    UV_NO_SYNC: '1',
    UV_OFFLINE: '1',
    CUTPOINT_REPORTS: reports,
    CUTPOINT_NODE_OPTIONS: node,
    NODE_OPTIONS: node,
    PYTHONPATH: hooks,
    PYTEST_ADDOPTS: `--junitxml=${pipe} -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0`,
    BUN_OPTIONS: `--reporter=junit --reporter-outfile=${path.join(reports, 'pipe.xml').replaceAll(' ', '\\ ')}`,
  };
}

/** Tests of one name are numbered, so that each has to pass. */
function withDistinctIds(results: TestResult[], cwd: string): TestResult[] {
  const seen = new Map<string, number>();
  const relative = (text: string): string => text.replaceAll(`${cwd}/`, '').replaceAll(cwd, '.');
  return results.map(({ id, status, message }) => {
    const name = relative(id);
    const n = status === 'unloaded' ? 1 : (seen.get(name) ?? 0) + 1;
    seen.set(name, n);
    return { id: n > 1 ? `${name} (${n})` : name, status, message: relative(message) };
  });
}

function readResults(piped: string, reports: string, written: string[]): TestResult[] {
  const reported = listStampedFiles(reports, /./).map(([file]) => file);
  reported.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const results = [...reported, ...written].flatMap((file) => parseTestReport(file, fs.readFileSync(file, 'utf8')));
  if (piped === '' && results.length === 0 && reported.some((file) => file.endsWith('.started')))
    return [{ id: '', status: 'unloaded', message: 'The runner reported no test.' }];
  return [...parseTestReport('pipe.xml', piped), ...results];
}

export async function runWithReporters(
  request: SandboxedCommand,
  policy: SandboxPolicy,
): Promise<{ outcome: CommandOutcome; results: TestResult[] }> {
  const { cwd, readable = [], writable = [], programs = [] } = request;
  const scratch = makeSandboxScratch(policy);
  const hooks = path.join(scratch, 'hooks');
  const reports = path.join(scratch, 'reports');
  try {
    for (const folder of [hooks, reports]) fs.mkdirSync(folder);
    const env = { ...request.env, ...writeHooks(hooks, reports, programs) };
    const before = new Map(listStampedFiles(cwd, /\.xml$/));
    const finish = collectFromPipe(path.join(reports, 'pipe.xml'));
    let outcome: CommandOutcome;
    let piped: string;
    try {
      const places = { readable: [...readable, hooks], writable: [...writable, reports] };
      outcome = await runSandboxed({ ...request, ...places, env, programs: [hooks, ...programs] }, policy);
    } finally {
      piped = finish();
    }
    // A report that the delivery brought along is not one of this run.
    const written = listStampedFiles(cwd, /\.xml$/).flatMap(([file, stamp]) =>
      before.get(file) === stamp ? [] : file,
    );
    return { outcome, results: withDistinctIds(readResults(piped, reports, written), cwd) };
  } finally {
    removeScratch(scratch);
  }
}

/** Rewrites a command that sets one of the variables which inject the reporters, so that it adds to the value. */
export function preserveReporterEnv(command: string): string {
  return command
    .replace(/(?<![\w$])PYTHONPATH=/g, () => 'PYTHONPATH="$PYTHONPATH":')
    .replace(/(?<![\w$])(NODE_OPTIONS|PYTEST_ADDOPTS)=(?!\S*\$\{?\1)/g, (_, name: string) => `${name}="$${name} "`);
}
