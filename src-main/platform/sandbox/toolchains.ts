// Finds the folders that the programs on PATH need in the sandbox, without exposing the user's own files.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isWithin } from '../../lib/node/disk';

/** Files that mark a folder as holding an installation and nothing else: venv, conda, Homebrew, Node, a JDK, Go. */
const INSTALLATION_MARKS = ['pyvenv.cfg', 'conda-meta', 'Cellar', 'include/node', 'jmods', 'pkg/tool'];
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'include'];

/** Undefined for a path that does not exist or cannot be reached. */
export function tryRealPath(name: string): string | undefined {
  try {
    return fs.realpathSync.native(name);
  } catch {
    return undefined;
  }
}

/** The real folders on PATH. Relative entries are dropped: in a delivery they would name the delivery's programs. */
export function listPathFolders(): string[] {
  const entries = (process.env.PATH ?? '').split(path.delimiter).filter((entry) => path.isAbsolute(entry));
  return [...new Set(entries.flatMap((entry) => tryRealPath(entry) ?? []))];
}

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** On Windows, a file without such an extension is npm's script for Git Bash, which cannot be started. */
function listProgramNames(name: string): string[] {
  if (process.platform !== 'win32' || path.extname(name)) return [name];
  return (process.env.PATHEXT ?? '.EXE;.CMD').split(';').map((extension) => name + extension.toLowerCase());
}

export function findProgram(name: string): string | undefined {
  return listPathFolders()
    .flatMap((folder) => listProgramNames(name).map((file) => path.join(folder, file)))
    .find(isProgram);
}

/**
 * The program and arguments to spawn. On Windows npm installs a batch file, which needs a shell, and that cannot pass
 * on an argument of several lines. So what the batch file would start is started directly.
 */
export function resolveCommand(program: string, args: string[]): [program: string, args: string[]] {
  if (process.platform !== 'win32') return [program, args];
  const file = (path.isAbsolute(program) ? program : findProgram(program)) ?? program;
  const batch = /\.cmd$/i.test(file) && isProgram(file) ? fs.readFileSync(file, 'utf8') : '';
  const [, relative] = /"%dp0%\\([^"]+)"\s+%\*/.exec(batch) ?? [];
  if (!relative) return [file, args];
  const target = path.join(path.dirname(file), ...relative.split('\\'));
  return /\.exe$/i.test(target) ? [target, args] : ['node', [target, ...args]];
}

/** Whether it is or holds a home folder or the temporary one. */
function isPersonal(folder: string): boolean {
  if (/^\/(root|tmp|(home|Users)(\/[^/]+)?)?$/.test(folder)) return true;
  return [os.homedir(), os.tmpdir()].some((own) => isWithin(folder, tryRealPath(own) ?? own));
}

function findInstallFolders(programs: string): string[] {
  const prefix = path.dirname(programs);
  const name = path.basename(programs);
  if (isPersonal(programs)) return [];
  if (isPersonal(prefix) || !['bin', 'sbin', 'condabin', 'shims'].includes(name)) return [programs];
  const whole = name === 'shims' || INSTALLATION_MARKS.some((mark) => fs.existsSync(path.join(prefix, mark)));
  return whole ? [prefix] : [programs, ...BESIDE_PROGRAMS.map((folder) => path.join(prefix, folder))];
}

function listLinkTargets(folder: string): string[] {
  try {
    const links = fs.readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return links.flatMap((link) => tryRealPath(path.join(folder, link.name)) ?? []);
  } catch {
    return [];
  }
}

/** What the programs in these folders need, beyond the folders that are `open` already. */
export function findToolchains(folders: string[], open: string[]): { readable: string[]; env: Record<string, string> } {
  const closed = (name: string): boolean => !open.some((folder) => `${name}/`.startsWith(`${folder}/`));
  const linked = folders.flatMap(listLinkTargets).filter(closed).filter(isProgram);
  const homes = linked.map((file) => path.dirname(file)).filter((folder) => path.basename(folder) === 'bin');
  const readable = [...[...new Set([...folders.filter(closed), ...homes])].flatMap(findInstallFolders), ...linked];

  // rustup's programs look for their compilers under HOME, which is a fresh one in the sandbox.
  const rustup = tryRealPath(process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'));
  if (!rustup || isPersonal(rustup) || !findProgram('rustup')) return { readable, env: {} };
  return { readable: [...readable, rustup], env: { RUSTUP_HOME: rustup } };
}
