// Runs a task's set-up command in the sandbox, and keeps what it made.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { LIMITS } from '../../lib/limits';
import { errorCode, removeScratch, tryLstat } from '../../lib/node/disk';
import { baseName } from '../../lib/paths';
import { clip } from '../../lib/words';
import { diffFolders, type Folder } from '../folders/folder';
import { scanFolder } from '../folders/scan';
import { writeEntries } from '../folders/write-folder';
import { maskSecrets } from '../secrets/secrets';
import { copyTree, writeRelocated } from './environment-files';
import { applyEnvironment, environmentHome, GO_CACHE, mountFolders, type TaskEnvironment } from './environment-use';
import type { Overlay } from './overlay';
import { type CommandOutcome, makeScratch, runSandboxed, type SandboxPolicy, WORKSPACE_FOLDER } from './sandbox';

export interface EnvironmentInput {
  command: string;
  hosts: string[];
  workspace: Folder;
  /** Names the environment on disk. It has to change whenever the command or the workspace does. */
  place: string;
  /** Values that the command is given, and that must not be kept. */
  secrets: string[];
  /** The workspace holds only manifests, standing in for the real ones. What the command does to them is not kept. */
  manifestsOnly?: boolean;
  /** What the command's first steps made. It has to leave that as it is. */
  base?: TaskEnvironment;
  /** Fills build caches afterwards, with no network. It may fail. */
  warmUp?: string;
  /** A folder for download caches, which other builds use too. */
  downloads?: string;
  /** Writes the user's registry settings. Returns their variables, and the files that must not be kept. */
  configure?: (home: string) => { env: Record<string, string>; temporary: string[] };
  signal?: AbortSignal;
}

const TIMEOUT_MINUTES = 60;
const WARM_UP_MINUTES = 10;
const MAX_OUTPUT_LENGTH = 4000;
/** What tools write by the way, and do as well without. */
const DISPOSABLE = /\/(__pycache__|node_modules\/\.cache|\.cache\/go-build|go\/telemetry)\//;
/** Since version 2, Yarn ignores the usual variables. */
const YARN_PROXY = '[ -z "$HTTPS_PROXY" ] || export YARN_HTTP_PROXY="$HTTP_PROXY" YARN_HTTPS_PROXY="$HTTPS_PROXY"';
const DOWNLOAD_CACHES = {
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  UV_CACHE_DIR: 'uv',
  PIP_CACHE_DIR: 'pip',
  CUTPOINT_GO_STANDARD: 'go-standard',
};

export function loadEnvironment(place: string): TaskEnvironment | undefined {
  if (!fs.existsSync(`${place}.json`)) return undefined;
  const cached = JSON.parse(fs.readFileSync(`${place}.json`, 'utf8')) as TaskEnvironment;
  if (fs.existsSync(cached.folder) && fs.existsSync(environmentHome(cached))) return cached;
  fs.rmSync(`${place}.json`, { force: true });
  removeScratch(cached.folder);
  return undefined;
}

/** Lists the files and links, in and below these `names`, that name the `root`. Refuses any that holds a secret. */
function listMentions(root: string, names: string[], secrets: string[]): string[] {
  return names.flatMap((name) => {
    const file = path.join(root, name);
    const stat = fs.lstatSync(file);
    if (stat.isDirectory())
      return listMentions(
        root,
        fs.readdirSync(file).map((child) => `${name}/${child}`),
        secrets,
      );
    if (stat.isSymbolicLink()) return fs.readlinkSync(file).includes(root) ? name : [];
    // Python corrects the path in its compiled files when it loads them.
    const isCompiled = /\.cpython-\d+\.pyc$/.test(name);
    if (!stat.isFile() || stat.size > LIMITS.storedFileBytes || (isCompiled && secrets.length === 0)) return [];
    const bytes = fs.readFileSync(file);
    if (secrets.some((secret) => bytes.includes(secret)))
      throw badInput(`The task's set-up command wrote a key into ${name}. Have it remove that file.`);
    return !isCompiled && bytes.includes(root) ? name : [];
  });
}

function scanInstalled(input: EnvironmentInput, origin: string): Omit<TaskEnvironment, 'folder'> {
  const { workspace, secrets, manifestsOnly, base } = input;
  const scan = scanFolder(origin);
  const folders = scan.leftOut.filter((name) => baseName(name) !== '.git' && !base?.mountable.includes(name));
  const files = diffFolders(workspace, scan, scan.entries.keys())
    .filter(({ change }) => !manifestsOnly || change === 'added')
    .map((change) => change.path);
  const programs = folders
    .filter((name) => !name.includes('/'))
    .flatMap((name) => [`${name}/bin`, `${name}/.bin`])
    .filter((name) => tryLstat(path.join(origin, name))?.isDirectory());
  // Other folders may be builds of the sources, which a check has to date by the delivery's changes.
  const mountable = folders.filter(
    (name) =>
      tryLstat(path.join(origin, name))?.isDirectory() &&
      (manifestsOnly || baseName(name) === 'node_modules' || fs.existsSync(path.join(origin, name, 'pyvenv.cfg'))),
  );
  return {
    origin,
    folders,
    files,
    mountable,
    programs,
    mentions: listMentions(origin, [...folders, ...files], secrets),
  };
}

/** The two as one environment, which names the workspace as the `base` does. */
function addToBase(own: TaskEnvironment, base: TaskEnvironment): TaskEnvironment {
  for (const file of own.mentions.map((name) => path.join(own.folder, 'files', name)))
    writeRelocated(file, file, own.origin, base.origin);
  const mentions = base.mentions.filter((name) => !base.files.includes(name));
  return {
    ...own,
    origin: base.origin,
    base: { folder: base.folder, folders: base.mountable },
    folders: [...base.mountable, ...own.folders],
    mountable: [...base.mountable, ...own.mountable],
    programs: [...new Set([...base.programs, ...own.programs])],
    mentions: [...mentions, ...own.mentions],
  };
}

function describeFailure(outcome: CommandOutcome): string {
  if (outcome.state === 'could-not-start') return `was not run. ${outcome.reason}`;
  if (outcome.state === 'exited') return `exited with ${outcome.exitCode}.`;
  return outcome.exceeded ? `was stopped for ${outcome.exceeded}.` : `took over ${TIMEOUT_MINUTES} minutes.`;
}

/** Shows the base's folders through overlays that keep what is written, so that it can be looked at afterwards. */
async function mountBase(base: TaskEnvironment, cwd: string, scratch: string): Promise<Required<Overlay>[]> {
  await applyEnvironment(base, cwd, (name) => !base.mountable.includes(name));
  const home = environmentHome(base);
  return [...(await mountFolders(base, cwd, base.mountable)), { layers: [home], target: home }].map((overlay) => {
    const kept = { changes: makeScratch(scratch), work: makeScratch(scratch) };
    return { ...overlay, kept };
  });
}

function hasChanges({ target, kept }: Required<Overlay>): boolean {
  const names = fs.readdirSync(kept.changes, { recursive: true, encoding: 'utf8' });
  return names.some(
    (name) => !DISPOSABLE.test(`${target}/${name}`) && !fs.lstatSync(path.join(kept.changes, name)).isDirectory(),
  );
}

async function runSetup(input: EnvironmentInput, policy: SandboxPolicy, cwd: string, ownHome: string): Promise<void> {
  const { command, hosts, secrets, base, warmUp, signal } = input;
  const scratch = path.dirname(cwd);
  const home = base ? environmentHome(base) : ownHome;
  const cache = path.join(scratch, 'cache');
  const downloads = input.downloads ?? path.join(scratch, 'downloads');
  for (const own of [cache, downloads, ownHome]) fs.mkdirSync(own, { recursive: true, mode: 0o700 });
  const settings = input.configure?.(ownHome);
  const usual = {
    // Download caches would double the space that an environment takes.
    XDG_CACHE_HOME: cache,
    ...Object.fromEntries(Object.entries(DOWNLOAD_CACHES).map(([name, own]) => [name, path.join(downloads, own)])),
    // npm warns of a setting that only pnpm knows.
    ...(command.includes('pnpm') && { npm_config_store_dir: path.join(downloads, 'pnpm') }),
    npm_config_logs_dir: cache,
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    GOCACHE: path.join(home, GO_CACHE),
    GOFLAGS: '-modcacherw',
    // Otherwise every run compiles the libraries that it imports.
    UV_COMPILE_BYTECODE: '1',
    ...settings?.env,
  };
  // A variable that the user lets in is given as it is.
  const env = {
    ...Object.fromEntries(Object.entries(usual).filter(([name]) => !policy.variables?.includes(name))),
    HOME: home,
  };
  const overlays = base ? await mountBase(base, cwd, scratch) : [];
  const changes = overlays.map(({ kept }) => kept.changes);
  const request = { cwd, writable: [cwd, cache, downloads, ownHome, ...changes], readable: [home], env, signal };
  const refused = new Set<string>();
  const network = { hosts, ports: [], onRefused: (at: string) => void refused.add(at) };
  const outcome = await runSandboxed(
    {
      ...request,
      command: hosts.length > 0 && command.includes('yarn') ? `${YARN_PROXY}\n${command}` : command,
      overlays,
      timeoutMs: TIMEOUT_MINUTES * 60_000,
    },
    { ...policy, network: hosts.length > 0 ? network : undefined },
  );
  if (outcome.state !== 'exited' || outcome.exitCode !== 0) {
    const hint = refused.size > 0 ? ` It was refused ${[...refused].join(', ')}.` : '';
    const output =
      'output' in outcome ? `\n${clip(await maskSecrets(outcome.output, secrets), MAX_OUTPUT_LENGTH)}`.trimEnd() : '';
    throw badInput(`The task's set-up command, \`${command}\`, ${describeFailure(outcome)}${hint}${output}`);
  }
  if (overlays.some(hasChanges)) throw badInput(`\`${command}\` changes what the steps before it installed.`);
  for (const file of settings?.temporary ?? []) removeScratch(file);
  if (warmUp)
    await runSandboxed(
      { ...request, command: warmUp, timeoutMs: WARM_UP_MINUTES * 60_000 },
      { ...policy, network: undefined },
    );
}

async function moveTree(from: string, to: string, signal?: AbortSignal): Promise<void> {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  try {
    fs.renameSync(from, to);
  } catch {
    await copyTree(from, to, signal);
  }
}

/** Runs the set-up command, unless its result is cached. The environment is published atomically. */
export async function buildEnvironment(input: EnvironmentInput, policy: SandboxPolicy): Promise<TaskEnvironment> {
  const { workspace, place, secrets, base, signal } = input;
  const cached = loadEnvironment(place);
  if (cached) return cached;

  const scratch = makeScratch();
  const folder = `${place}-${randomUUID().slice(0, 8)}`;
  const cwd = path.join(scratch, WORKSPACE_FOLDER);
  let published = false;
  try {
    writeEntries(workspace, cwd);
    await runSetup(input, policy, cwd, path.join(folder, 'home'));
    const own = { folder, ...scanInstalled(input, cwd) };
    if (secrets.length > 0) listMentions(folder, ['home'], secrets);
    for (const name of [...own.folders, ...own.files])
      await moveTree(path.join(cwd, name), path.join(folder, 'files', name), signal);
    const environment = base ? addToBase(own, base) : own;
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
