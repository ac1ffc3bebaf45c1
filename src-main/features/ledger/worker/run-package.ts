// Runs a setup on one work package, and returns its answer and its log, with keys masked.
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError, errorMessage } from '../../../lib/errors';
import { isWithin, realPath, removeScratch, tryLstat } from '../../../lib/node/disk';
import { decodeText } from '../../../lib/node/text';
import { NO_PROGRESS } from '../../../lib/progress';
import { count } from '../../../lib/words';
import { diffFolders, toFolder } from '../../../platform/folders/folder';
import { scanFolder, withGitFolder } from '../../../platform/folders/scan';
import { type Library, type Migrations, openLibrary } from '../../../platform/library/library';
import { makeScratch, type SandboxPolicy, WORKSPACE_FOLDER } from '../../../platform/sandbox/sandbox';
import type { KeyMasker } from '../../../platform/secrets/key-masker';
import { prepareLaunch } from '../../agents/launch';
import { findPreset } from '../../agents/presets';
import { type AgentRun, runAgent } from '../../agents/run-agent';
import { DEFAULT_MINUTES, type Setup } from '../../agents/shared/setup';
import { maskDeliveredFiles } from '../../results/mask-delivery';
import { readWholeFile } from '../../sessions/files/log-files';
import { openLogCopy } from '../../sessions/store/log-copy';
import { getSession } from '../../sessions/store/store';
import type { LogUpload } from '../agent-api/uploads';
import { AGENT_INPUTS, MAX_LEDGER_BODY_BYTES } from '../shared/inputs';
import { ANSWER_FILE } from './instruction';

export interface PackageRunInput {
  id: string;
  setup: Setup;
  instruction: string;
  policy: SandboxPolicy;
  /** The setup works in a copy of it. */
  workspace?: string;
  /** The worked copy is saved in here, under the package's id. */
  keep?: string;
  /** For the throwaway library that takes the agent's log. */
  migrations: Migrations;
}

export interface PackageRun {
  /** Either `answer` or `error` is set. */
  answer?: object;
  error?: string;
  upload?: LogUpload;
  kept?: string;
  warnings: string[];
}

function readAnswer(file: string, keys: KeyMasker): { answer: object } | { error: string } {
  // The setup could have left a link there, to any file that this process can read.
  const stat = tryLstat(file);
  if (!stat?.isFile() || stat.size > MAX_LEDGER_BODY_BYTES)
    return { error: `The setup left no ${ANSWER_FILE} that could be read.` };
  const text = keys.mask(decodeText(fs.readFileSync(file)));
  try {
    const answer: unknown = JSON.parse(text);
    return answer?.constructor === Object ? { answer } : { error: `${ANSWER_FILE} holds no JSON object.` };
  } catch (error) {
    return { error: `${ANSWER_FILE} is not JSON: ${errorMessage(error)}` };
  }
}

/** Explains a run that left no answer. A plain command's exit code is only quoted, since it can mean anything. */
function describeRunEnd(setup: Setup, { facts, failure, refusals, lastOutput }: AgentRun): string {
  if (failure && (findPreset(setup) || facts.timedOut)) return failure;
  const ending = facts.timedOut ? 'It was stopped at its limit.' : `It exited with ${facts.exitCode}.`;
  return `${[ending, ...refusals].join(' ')}\n${lastOutput}`.trim();
}

/** The imported session's log and side files, as `attach` takes them. Adds to `warnings`. */
function buildUpload(library: Library, session: string, home: string, warnings: string[]): LogUpload {
  const { log } = getSession(library, session);
  const files = openLogCopy(library, session, log);
  const read = (file: string): LogUpload['companions'][number] => {
    const name = path.relative(home, file).replaceAll(path.sep, '/');
    // The server refuses hidden names, so a folder such as `.claude` loses its dot.
    return { name: name.replace(/(^|\/)\./g, '$1'), text: readWholeFile(files, file).toString() };
  };
  const others = files.all.filter((file) => file !== log);
  const companions = others.flatMap((file) => {
    const { name, text } = read(file);
    const isText = Buffer.byteLength(text) === files.size(file) && !text.includes('\ufffd');
    return isText && AGENT_INPUTS.attach.shape.name.safeParse(name).success ? { name, text } : [];
  });
  if (companions.length < others.length)
    warnings.push(`The session is attached without ${count(others.length - companions.length, 'side file')}.`);
  const { name, text } = read(log);
  return { log: text, name, companions };
}

/** Keeps links as links, and skips the paths in `without` and special files such as sockets. */
function copyFolder(from: string, to: string, without: string[]): void {
  const filter = (source: string): boolean => {
    const stat = fs.lstatSync(source);
    return !without.includes(source) && (stat.isFile() || stat.isDirectory() || stat.isSymbolicLink());
  };
  fs.cpSync(from, to, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    mode: fs.constants.COPYFILE_FICLONE,
    filter,
  });
}

/** `wanted`, with a number added if it exists: a package of another ledger may have had the same id. */
function findUnusedPath(wanted: string): string {
  let place = wanted;
  for (let n = 2; tryLstat(place); n++) place = `${wanted}-${n}`;
  return place;
}

/** Masks keys in what the agent wrote, by the rules for a rollout's delivery. Returns warnings. */
function maskKeptCopy(kept: string, workspace: string | undefined, keys: KeyMasker): string[] {
  if (keys.values.length === 0) return [];
  try {
    const copy = withGitFolder(scanFolder(kept));
    const { files, warnings } = maskDeliveredFiles(
      copy,
      workspace ? withGitFolder(scanFolder(workspace)) : toFolder(),
      keys,
    );
    for (const { path: name } of diffFolders(copy, files)) {
      const entry = files.entries.get(name);
      const file = path.join(kept, name);
      removeScratch(file);
      if (entry?.kind === 'file')
        fs.writeFileSync(file, entry.content.read(), { mode: entry.executable ? 0o755 : 0o644 });
    }
    if (copy.git && !files.git) removeScratch(path.join(kept, '.git'));
    return warnings;
  } catch (error) {
    if (!(error instanceof CutpointError)) throw error;
    return [`The agent's keys were not masked in ${kept}: ${error.message}`];
  }
}

/** Rejects only when it is cancelled or a folder cannot be copied. */
export async function runPackage(
  { id, setup, instruction, policy, workspace, keep, migrations }: PackageRunInput,
  signal: AbortSignal,
): Promise<PackageRun> {
  const scratch = makeScratch();
  // The launcher imports the agent's log, which masks it and finds its side files. This library is thrown away.
  let library: Library | undefined;
  try {
    const cwd = path.join(scratch, WORKSPACE_FOLDER);
    const launch = await prepareLaunch(setup);
    fs.mkdirSync(cwd);
    if (workspace) {
      const inside = policy.hidden.filter((place) => place !== workspace && isWithin(workspace, place));
      copyFolder(workspace, cwd, [...inside, path.join(workspace, ANSWER_FILE), ...(keep ? [realPath(keep)] : [])]);
    }
    library = openLibrary(path.join(scratch, 'library'), migrations);
    const answerFile = path.join(cwd, ANSWER_FILE);
    const extras = { env: { CUTPOINT_ANSWER: answerFile } };
    const input = { setup, launch, policy, scratch, instruction, minutes: setup.minutes ?? DEFAULT_MINUTES, extras };
    const run = await runAgent(library, input, { ...NO_PROGRESS, signal });
    if ('error' in run) return { ...run, warnings: [] };

    const found = readAnswer(answerFile, run.keys);
    const warnings = [...('answer' in found ? run.warnings : []), ...run.log.warnings];
    const kept = keep && findUnusedPath(path.join(realPath(keep), id));
    if (kept) {
      copyFolder(cwd, kept, []);
      warnings.push(...maskKeptCopy(kept, workspace, run.keys));
    }
    const upload = run.log.id ? buildUpload(library, run.log.id, path.join(scratch, 'home'), warnings) : undefined;
    const result = 'error' in found ? { error: `${found.error} ${describeRunEnd(setup, run)}` } : found;
    return { ...result, upload, kept, warnings };
  } finally {
    library?.db.close();
    removeScratch(scratch);
  }
}
