// A task's environment is what its set-up command installed. It is built once, and copied into each workspace copy.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { LIMITS } from '../../lib/limits';
import { errorCode, removeScratch, tryLstat } from '../../lib/node/disk';
import { baseName, foldersAbove } from '../../lib/paths';
import { clip } from '../../lib/words';
import { diffFolders, type Folder } from '../folders/folder';
import { scanFolder } from '../folders/scan';
import { writeEntries } from '../folders/write-folder';
import { maskSecrets } from '../secrets/secrets';
import { type CommandOutcome, makeScratch, runSandboxed, type SandboxPolicy, WORKSPACE_FOLDER } from './sandbox';

export interface TaskEnvironment {
  /** Holds `files/`, the workspace as the command left it, and `home/`, where tools such as uv put interpreters. */
  folder: string;
  /** Where the workspace was when the command ran. */
  origin: string;
  /** The dependency folders that it made, and the other files and links that it added or changed. */
  folders: string[];
  files: string[];
  /** The files among all those that have `origin` written in them. */
  mentions: string[];
  /** Folders of programs, relative to the workspace. */
  programs: string[];
}

export interface EnvironmentInput {
  command: string;
  hosts: string[];
  workspace: Folder;
  /** Names the environment on disk. It has to change whenever the command or the workspace does. */
  place: string;
  /** Values that the command is given, and that must not be kept. */
  secrets: string[];
  signal?: AbortSignal;
}

const TIMEOUT_MINUTES = 60;
const MAX_OUTPUT_LENGTH = 4000;

export function loadEnvironment(place: string): TaskEnvironment | undefined {
  if (!fs.existsSync(`${place}.json`)) return undefined;
  const cached = JSON.parse(fs.readFileSync(`${place}.json`, 'utf8')) as TaskEnvironment;
  if (fs.existsSync(cached.folder)) return cached;
  fs.rmSync(`${place}.json`, { force: true });
  return undefined;
}

/** The files, in and below these `names`, that hold one of the `texts`. Follows no link. */
function findFilesContaining(root: string, names: string[], texts: string[]): string[] {
  return names.flatMap((name) => {
    const file = path.join(root, name);
    const stat = fs.lstatSync(file);
    if (stat.isDirectory())
      return fs.readdirSync(file).flatMap((child) => findFilesContaining(root, [`${name}/${child}`], texts));
    const bytes = stat.isFile() && stat.size <= LIMITS.storedFileBytes ? fs.readFileSync(file) : undefined;
    return texts.some((text) => bytes?.includes(text)) ? name : [];
  });
}

function scanInstalled(workspace: Folder, origin: string): Omit<TaskEnvironment, 'folder'> {
  const scan = scanFolder(origin);
  const folders = scan.leftOut.filter((name) => baseName(name) !== '.git');
  const files = diffFolders(workspace, scan, scan.entries.keys()).map((change) => change.path);
  const mentions = findFilesContaining(origin, [...folders, ...files], [origin]);
  const programs = folders
    .filter((name) => !name.includes('/'))
    .flatMap((name) => [`${name}/bin`, `${name}/.bin`])
    .filter((name) => tryLstat(path.join(origin, name))?.isDirectory());
  return { origin, folders, files, mentions, programs };
}

function describeFailure(outcome: CommandOutcome): string {
  if (outcome.state === 'could-not-start') return `was not run. ${outcome.reason}`;
  if (outcome.state === 'exited') return `exited with ${outcome.exitCode}.`;
  return outcome.exceeded ? `was stopped for ${outcome.exceeded}.` : `took over ${TIMEOUT_MINUTES} minutes.`;
}

/** Runs the set-up command, unless its result is cached. The environment is published atomically. */
export async function buildEnvironment(input: EnvironmentInput, policy: SandboxPolicy): Promise<TaskEnvironment> {
  const { command, hosts, workspace, place, secrets, signal } = input;
  const cached = loadEnvironment(place);
  if (cached) return cached;

  const scratch = makeScratch();
  const folder = `${place}-${randomUUID().slice(0, 8)}`;
  const cwd = path.join(scratch, WORKSPACE_FOLDER);
  const cache = path.join(scratch, 'cache');
  const home = path.join(folder, 'home');
  // Download caches would double the space that an environment takes.
  const env = { HOME: home, XDG_CACHE_HOME: cache, npm_config_cache: path.join(cache, 'npm') };
  let published = false;
  try {
    for (const own of [cache, home]) fs.mkdirSync(own, { recursive: true, mode: 0o700 });
    writeEntries(workspace, cwd);
    const refused = new Set<string>();
    const network = { hosts, ports: [], onRefused: (at: string) => void refused.add(at) };
    const outcome = await runSandboxed(
      { command, cwd, writable: [cwd, cache, home], env, timeoutMs: TIMEOUT_MINUTES * 60_000, signal },
      { ...policy, network: hosts.length > 0 ? network : undefined },
    );
    if (outcome.state !== 'exited' || outcome.exitCode !== 0) {
      const how = describeFailure(outcome);
      const hint = refused.size > 0 ? ` It was refused ${[...refused].join(', ')}.` : '';
      const output =
        'output' in outcome ? `\n${clip(await maskSecrets(outcome.output, secrets), MAX_OUTPUT_LENGTH)}`.trimEnd() : '';
      throw badInput(`The task's set-up command, \`${command}\`, ${how}${hint}${output}`);
    }

    const environment = { folder, ...scanInstalled(workspace, cwd) };
    const made = [...environment.folders, ...environment.files];
    const [leak] =
      secrets.length > 0
        ? [...findFilesContaining(cwd, made, secrets), ...findFilesContaining(folder, ['home'], secrets)]
        : [];
    if (leak !== undefined)
      throw badInput(`The task's set-up command wrote a key into ${leak}. Have it remove that file.`);
    for (const name of made) {
      await copyTree(path.join(cwd, name), path.join(folder, 'files', name), (target) => target, signal);
    }
    fs.writeFileSync(path.join(folder, 'manifest'), JSON.stringify(environment));
    try {
      fs.linkSync(path.join(folder, 'manifest'), `${place}.json`);
    } catch (error) {
      // Another process built it meanwhile, and all have to use the same one.
      const other = errorCode(error) === 'EEXIST' && loadEnvironment(place);
      if (other) return other;
      throw error;
    }
    published = true;
    return environment;
  } finally {
    removeScratch(scratch);
    if (!published) removeScratch(folder);
  }
}

/** Follows no link. Shares blocks with the source where the file system can. */
async function copyTree(from: string, to: string, relink: (at: string) => string, signal?: AbortSignal): Promise<void> {
  const copy = async (source: string, target: string): Promise<void> => {
    signal?.throwIfAborted();
    const stat = fs.lstatSync(source);
    if (stat.isSymbolicLink()) fs.symlinkSync(relink(fs.readlinkSync(source)), target);
    else if (stat.isFile()) await fs.promises.copyFile(source, target, fs.constants.COPYFILE_FICLONE);
    else if (stat.isDirectory()) {
      fs.mkdirSync(target);
      for (const child of fs.readdirSync(source)) await copy(path.join(source, child), path.join(target, child));
    }
  };
  fs.mkdirSync(path.dirname(to), { recursive: true });
  await copy(from, to);
}

/** Whether every parent of `name` is a real folder or absent, so that writing to it follows no link. */
export function hasRealParents(root: string, name: string): boolean {
  return foldersAbove(name)
    .reverse()
    .every((above) => tryLstat(path.join(root, above))?.isDirectory() ?? true);
}

/**
 * Puts the `wanted` parts of an environment into a copy of the workspace. Scripts and editable installs name the
 * workspace by its path, and would go on running the untouched code, so that path is rewritten.
 */
export async function applyEnvironment(
  { folder, origin, folders, files, mentions }: TaskEnvironment,
  target: string,
  wanted: (name: string) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const copied = new Set<string>();
  for (const name of [...folders, ...files].filter(wanted)) {
    if (!hasRealParents(target, name)) continue;
    removeScratch(path.join(target, name));
    const relink = (at: string): string => at.replace(origin, () => target);
    await copyTree(path.join(folder, 'files', name), path.join(target, name), relink, signal);
    copied.add(name);
  }
  const [from = '', to = ''] = [origin, target].map((name) => Buffer.from(name).toString('latin1'));
  for (const name of mentions.filter((file) => [file, ...foldersAbove(file)].some((at) => copied.has(at)))) {
    const file = path.join(target, name);
    const text = fs.readFileSync(file, 'latin1');
    const { mode } = fs.statSync(file);
    // A binary file survives only a path of the same length, which scratch folders have.
    if (text.includes('\0') && from.length !== to.length) continue;
    fs.rmSync(file);
    fs.writeFileSync(file, text.split(from).join(to), { encoding: 'latin1', mode });
  }
}

type Access = { readable: string[]; programs: string[]; env: Record<string, string> };

/** What a command in the workspace `cwd` needs to use the environment. */
export function environmentAccess(environment: TaskEnvironment | undefined, cwd: string): Access {
  if (!environment) return { readable: [], programs: [], env: {} };
  const home = path.join(environment.folder, 'home');
  // Where pip installs when it has no virtual environment.
  const user = path.join(home, '.local');
  const programs = [...environment.programs.map((name) => path.join(cwd, name)), path.join(user, 'bin')];
  return { readable: [home], programs, env: { PYTHONUSERBASE: user } };
}
