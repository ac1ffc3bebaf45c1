// Decides which paths a sandboxed command can read and write. Everything that is not listed is out of its reach.
import os from 'node:os';
import path from 'node:path';
import { badInput, notFound } from '../../lib/errors';
import { isWithin } from '../../lib/node/disk';
import { packageFile } from '../locations';
import { listMacSystemPaths } from './macos';
import type { SandboxPolicy } from './sandbox';
import { findToolchains, listPathFolders, tryRealPath } from './toolchains';

/** All paths are real and exist. Where they nest, the innermost decides. */
export interface SandboxView {
  readable: string[];
  writable: string[];
  hidden: string[];
  devices: string[];
  /** What the visible programs need to be found and to run. */
  env: Record<string, string>;
}

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/nix/store'];

/** Parts of the system folders that hold projects, or secrets that root could read. */
const PRIVATE_IN_SYSTEM = [
  ...['/usr/src', '/usr/local/src', '/etc/ssh', '/etc/ssl/private'],
  ...['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-'],
];

const resolveExisting = (names: string[]): string[] => [...new Set(names.flatMap((name) => tryRealPath(name) ?? []))];

function requirePath(name: string): string {
  const real = tryRealPath(name);
  if (real) return real;
  throw notFound(`The folder ${name}, which the sandbox was to show, does not exist.`);
}

const outside = (folders: string[]) => (name: string) => !folders.some((folder) => isWithin(folder, name));

function outermost(names: string[]): string[] {
  return names.filter((name) => !names.some((other) => other !== name && name.startsWith(`${other}/`)));
}

/** The real paths that a policy hides. Cutpoint's own folder is one, since it holds the sample's rubric. */
export function resolveHiddenPaths(policy: SandboxPolicy): string[] {
  return resolveExisting([...policy.hidden, packageFile()]);
}

/** The `given` folders are the caller's own copies, so they show even where the temporary folder is a hidden one. */
export function buildSandboxView(
  given: { readable: string[]; writable: string[] },
  policy: SandboxPolicy,
): SandboxView {
  const hidden = resolveHiddenPaths(policy);
  const system = resolveExisting([...SYSTEM, ...(process.platform === 'darwin' ? listMacSystemPaths() : [])]);
  const allowed = (policy.allowed ?? []).map(requirePath);
  const folders = listPathFolders().filter(outside(hidden));
  const toolchains = findToolchains(folders, system);
  const programs = outermost(resolveExisting([...system, ...toolchains.readable]));
  const shown = [...programs, ...allowed].filter(outside(hidden));
  // Other commands' copies lie in the temporary folder, so allowing a folder above it does not open it.
  const temporary = resolveExisting([os.tmpdir()]);
  if (temporary.some((folder) => allowed.includes(folder) && !hidden.includes(folder))) {
    throw badInput(`${os.tmpdir()} holds other commands' copies. Allow a folder inside it.`);
  }
  const writable = given.writable.map(requirePath);
  const readable = [...new Set([...shown, ...given.readable.map(requirePath)])].filter((at) => !writable.includes(at));
  const onPath = folders.filter((folder) => !outside(readable)(folder));
  const denied = [
    ...new Set([...hidden, ...temporary]),
    ...resolveExisting(PRIVATE_IN_SYSTEM).filter(outside(allowed)),
  ];
  // Only a path inside a visible folder needs a rule, and a library can name thousands.
  const covered = denied.filter((name) => !outside([...readable, ...writable])(name));
  const env = { ...toolchains.env, PATH: onPath.join(path.delimiter) || '/usr/bin:/bin' };
  return { readable, writable, hidden: covered, devices: policy.devices ?? [], env };
}
