// The only code that sets up @anthropic-ai/sandbox-runtime: bubblewrap on Linux, sandbox-exec on macOS.
import { createRequire } from 'node:module';
import path from 'node:path';
import type { FilesystemPathEntry } from '@anthropic-ai/sandbox-runtime';
import { isWithin } from '../../lib/node/disk';
import { amendProfile } from './macos';
import type { NetworkGateway } from './network';
import { type Overlay, withOverlays } from './overlay';
import { type CommandOutcome, type ProcessInput, runProcess, shellQuote } from './process';
import { findProgram } from './toolchains';
import type { SandboxView } from './view';

const LINUX = process.platform === 'linux';
const WINDOWS = process.platform === 'win32';

const USE_WSL = 'Install Cutpoint in WSL 2, and use it there.';
const GET_SANDBOX = LINUX
  ? 'Install bubblewrap (`sudo apt-get install bubblewrap`) and allow it user namespaces'
  : 'Use Linux or macOS, outside any other sandbox';

/** It names both ways, since `--no-sandbox` given to the desktop app would turn off Chromium's sandbox instead. */
export const SANDBOX_REMEDY = WINDOWS
  ? USE_WSL
  : `${GET_SANDBOX}. Or run commands unprotected: tick "Run without a sandbox" in the workbench, or pass --no-sandbox to the \`cutpoint\` command.`;

/** Why no command can run here, even without a sandbox, with the remedy. Commands need a POSIX shell. */
export const checkCommandSupport = (): string | undefined =>
  process.platform === 'win32' ? `Cutpoint runs no agents or commands on Windows. ${USE_WSL}` : undefined;

/** Why this machine cannot have a sandbox, as far as can be told without starting one. */
export function checkSandboxSupport(): string | undefined {
  if (LINUX) return findProgram('bwrap') ? undefined : 'There is no sandbox: bubblewrap is not installed.';
  return process.platform === 'darwin'
    ? undefined
    : `There is no sandbox for ${WINDOWS ? 'Windows' : process.platform}.`;
}

const toLiteralPaths = (paths: string[]): FilesystemPathEntry[] => paths.map((name) => ({ path: name, literal: true }));

/** The helper that filters system calls is started inside the sandbox, so it has to be visible there. */
function helperFolder(): string {
  const manifest = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json');
  return path.join(path.dirname(manifest), 'vendor', 'seccomp');
}

/** The runtime has no setting for devices, and they have to be mounted after its own `/dev`. */
function withDevices(line: string, devices: string[]): string {
  if (devices.length === 0) return line;
  const [before, after, ...more] = line.split(' --dev /dev ');
  if (after === undefined || more.length > 0) throw new Error('Devices cannot be added to this sandbox.');
  const mounts = devices.map(shellQuote).map((device) => `--dev-bind ${device} ${device}`);
  return [before, '--dev /dev', ...mounts, after].join(' ');
}

/**
 * In its own namespace root may write to a read-only file, which fails a project's tests of permissions. Where
 * `setpriv` cannot take that right away, the command runs as it is.
 */
function withFilePermissions(script: string): string {
  if (!LINUX || process.getuid?.() !== 0) return script;
  const drop = 'setpriv --bounding-set=-dac_override --inh-caps=-dac_override';
  return `${drop} true 2>/dev/null && exec ${drop} /bin/sh -c ${shellQuote(script)}; ${script}`;
}

/** The runtime has one global configuration, so commands queue to set it and to have their command line built. */
let queue: Promise<unknown> = Promise.resolve();

/**
 * The runtime is never initialised: that would start one proxy for all commands. Without it a command has no network
 * but its own `gateway`.
 */
export async function runConfined(
  job: ProcessInput & { overlays?: Overlay[] },
  view: SandboxView,
  gateway?: NetworkGateway,
): Promise<CommandOutcome> {
  const { SandboxManager, getDefaultWritePaths } = await import('@anthropic-ai/sandbox-runtime');
  const configure = (): void =>
    SandboxManager.updateConfig({
      network: { allowedDomains: [], deniedDomains: [], allowLocalPorts: LINUX ? undefined : gateway?.ports },
      filesystem: { denyRead: ['/'], allowWrite: [], denyWrite: [] },
      bwrapPath: findProgram('bwrap'),
      // It would search our own working folder for files to protect, though no command can write there.
      ripgrep: { command: 'true' },
    });

  const inside = (folders: string[]) => (name: string) => folders.some((at) => at !== name && isWithin(at, name));
  // bubblewrap mounts readable folders last, over any writable one inside. A denial has that one mounted again.
  const remounted = LINUX ? view.writable.filter(inside(view.readable)) : [];
  // The runtime opens folders that all its users share, such as /tmp/claude. Only this kind of denial outranks that.
  const shared = getDefaultWritePaths().filter((name) => !name.startsWith('/dev/'));
  const rules = {
    filesystem: {
      denyRead: toLiteralPaths(['/', ...view.hidden, ...remounted]),
      allowRead: toLiteralPaths([...view.readable, ...(LINUX ? [helperFolder()] : view.writable)]),
      allowWrite: toLiteralPaths(view.writable),
      denyWrite: toLiteralPaths(view.readable.filter(inside(view.writable))),
    },
    credentials: { files: shared.map((name) => ({ path: name, mode: 'deny' as const })) },
  };

  let wrapped = false;
  try {
    return await runProcess(job, async (script) => {
      const wrapping = queue
        .then(configure)
        .then(() => SandboxManager.wrapWithSandbox(withFilePermissions(script), gateway?.shell ?? '/bin/sh', rules))
        .then((plain) => withOverlays(plain, job.overlays));
      queue = wrapping.catch(() => undefined);
      const line = await wrapping;
      wrapped = true;
      return LINUX ? withDevices(line, view.devices) : amendProfile(line, gateway !== undefined);
    });
  } finally {
    if (wrapped) SandboxManager.cleanupAfterCommand();
  }
}
