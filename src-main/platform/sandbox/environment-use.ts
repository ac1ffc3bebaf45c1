// Gives a command what a task's set-up command installed.
import fs from 'node:fs';
import path from 'node:path';
import { removeScratch, withScratch } from '../../lib/node/disk';
import { foldersAbove } from '../../lib/paths';
import { copyTree, hasRealParents, writeRelocated } from './environment-files';
import type { Overlay } from './overlay';
import { makeScratch, runSandboxed, type SandboxPolicy } from './sandbox';

export interface TaskEnvironment {
  /** Holds `files/`, the workspace as the command left it, and `home/`, where tools such as uv put interpreters. */
  folder: string;
  /** An environment that many workspaces share. It holds the home, and these of the dependency folders. */
  base?: { folder: string; folders: string[] };
  /** Where the workspace was when the command ran. */
  origin: string;
  /** The dependency folders that it made, and the other files and links that it added or changed. */
  folders: string[];
  files: string[];
  /** The folders that a check may mount, since nothing depends on their files' times. */
  mountable: string[];
  /** The files and links among all those that have `origin` written in them. */
  mentions: string[];
  /** Folders of programs, relative to the workspace. */
  programs: string[];
}

/** Relative to an environment's home. */
export const GO_CACHE = '.cache/go-build';
const PROBE_TIMEOUT_MS = 30_000;

export const environmentHome = ({ base, folder }: TaskEnvironment): string => path.join(base?.folder ?? folder, 'home');

const isAmong = (names: string[], name: string): boolean =>
  [name, ...foldersAbove(name)].some((at) => names.includes(at));

/** The folder that stands for the workspace in the environment that holds `name`. */
export const findFilesFolder = ({ base, folder }: TaskEnvironment, name: string): string =>
  path.join(base && isAmong(base.folders, name) ? base.folder : folder, 'files');

/** Scripts and editable installs name the workspace by its path, and would go on running the untouched code. */
function relocateMentions(environment: TaskEnvironment, target: string, names: Set<string>): void {
  for (const name of environment.mentions) {
    if (![name, ...foldersAbove(name)].some((at) => names.has(at))) continue;
    const source = path.join(findFilesFolder(environment, name), name);
    writeRelocated(source, path.join(target, name), environment.origin, target);
  }
}

/** Copies the `wanted` parts of an environment into a copy of the workspace. */
export async function applyEnvironment(
  environment: TaskEnvironment,
  target: string,
  wanted: (name: string) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const copied = new Set<string>();
  for (const name of [...environment.folders, ...environment.files].filter(wanted)) {
    if (!hasRealParents(target, name)) continue;
    removeScratch(path.join(target, name));
    await copyTree(path.join(findFilesFolder(environment, name), name), path.join(target, name), signal);
    copied.add(name);
  }
  relocateMentions(environment, target, copied);
}

/** Returns the overlays that show these folders in `target`. Only the files that differ from run to run are written. */
export async function mountFolders(environment: TaskEnvironment, target: string, names: string[]): Promise<Overlay[]> {
  const overlays: Overlay[] = [];
  const mounted = new Set(names.filter((name) => hasRealParents(target, name)));
  for (const name of mounted) {
    const shared = path.join(findFilesFolder(environment, name), name);
    const own = path.join(target, name);
    removeScratch(own);
    fs.mkdirSync(own, { recursive: true });
    // These mark it as a dependency folder, and `make` may go by their times.
    for (const entry of fs.readdirSync(shared, { withFileTypes: true }))
      if (entry.isFile()) await copyTree(path.join(shared, entry.name), path.join(own, entry.name));
    overlays.push({ layers: [shared, own], target: own });
  }
  relocateMentions(environment, target, mounted);
  return overlays;
}

const mountProbes = new Map<string, Promise<boolean>>();

/** Overlays need bubblewrap 0.11, Linux 5.11, and file systems that can be their layers. So this tries one. */
export function canMount(environment: TaskEnvironment, { off }: SandboxPolicy): Promise<boolean> {
  if (off || process.platform !== 'linux') return Promise.resolve(false);
  const probe = async (cwd: string): Promise<boolean> => {
    const overlays = [{ layers: [environment.folder, cwd], target: cwd }];
    const request = { command: 'test -f manifest', cwd, overlays, timeoutMs: PROBE_TIMEOUT_MS };
    const outcome = await runSandboxed(request, { hidden: [] });
    return outcome.state === 'exited' && outcome.exitCode === 0;
  };
  const library = path.dirname(environment.folder);
  const known = mountProbes.get(library) ?? withScratch(probe);
  mountProbes.set(library, known);
  return known;
}

export interface BuildCache {
  /** The folder that the run has to be able to write to. */
  own: string;
  env: Record<string, string>;
  overlays: Overlay[];
}

/** Gives a run the environment's build cache. What the run adds stays in `target`, and never reaches the environment. */
export async function shareBuildCache(
  environment: TaskEnvironment,
  policy: SandboxPolicy,
  target: string,
): Promise<BuildCache | undefined> {
  const cache = path.join(environmentHome(environment), GO_CACHE);
  if (!fs.existsSync(cache)) return undefined;
  const own = path.join(target, 'go-cache');
  const env = { GOCACHE: own };
  if (!(await canMount(environment, policy))) {
    if (!fs.existsSync(own)) await copyTree(cache, own);
    return { own, env, overlays: [] };
  }
  // These lie beside what the command can write to, since it could otherwise put a link in their place.
  const kept = policy.warmFolder ? { changes: `${own}-changes`, work: makeScratch(target) } : undefined;
  for (const folder of kept ? [own, kept.changes] : [own]) fs.mkdirSync(folder, { recursive: true });
  return { own, env, overlays: [{ layers: [cache], target: own, kept }] };
}

type Access = { readable: string[]; programs: string[]; env: Record<string, string> };

/** What a command in the workspace `cwd` needs to use the environment. */
export function environmentAccess(environment: TaskEnvironment | undefined, cwd: string): Access {
  if (!environment) return { readable: [], programs: [], env: {} };
  const home = environmentHome(environment);
  // Where pip installs when it has no virtual environment.
  const user = path.join(home, '.local');
  const ifPresent = (name: string, env: Record<string, string>): Record<string, string> =>
    fs.existsSync(path.join(home, name)) ? env : {};
  const env = {
    PYTHONUSERBASE: user,
    ...ifPresent('go/pkg/mod', { GOMODCACHE: path.join(home, 'go/pkg/mod') }),
    ...ifPresent('go/pkg/mod/cache/download/golang.org/toolchain', {
      GOTOOLCHAIN: 'auto',
      GOPATH: path.join(home, 'go'),
    }),
    ...ifPresent('.cargo/registry', { CARGO_HOME: path.join(home, '.cargo'), CARGO_NET_OFFLINE: 'true' }),
  };
  const own = [path.join(user, 'bin'), path.join(home, 'go/bin')];
  return { readable: [home], programs: [...environment.programs.map((name) => path.join(cwd, name)), ...own], env };
}
