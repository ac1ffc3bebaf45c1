// A task's environment is what its set-up command installs. This vets its hosts and caches the result.
import fs from 'node:fs';
import path from 'node:path';
import { badInput, errorMessage } from '../../lib/errors';
import { removeScratch } from '../../lib/node/disk';
import { comparePaths, foldersAbove } from '../../lib/paths';
import { listSome } from '../../lib/words';
import { type Folder, sha256Hex } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import {
  buildEnvironment,
  canMount,
  type EnvironmentInput,
  loadEnvironment,
  type TaskEnvironment,
} from '../../platform/sandbox/environment';
import { resolveLimits } from '../../platform/sandbox/limits';
import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import { findSecretsInEnv } from '../../platform/secrets/key-masker';
import { computeFingerprints } from '../tasks/hand-edits';
import { type Task, taskPart } from '../tasks/task';
import { findSharedInstall, type SharedInstall } from './recipe/shared-install';
import { readRegistryAccess } from './registry-settings';
import { REGISTRY_HOSTS } from './shared/registries';

export function listAllowedHosts(library: Library | undefined): string[] {
  return library?.db.prepare<[], string>('SELECT host FROM package_hosts ORDER BY host').pluck().all() ?? [];
}

export function setHostAllowed({ db }: Library, host: string, allowed: boolean): void {
  db.prepare(
    allowed ? 'INSERT OR IGNORE INTO package_hosts VALUES (?)' : 'DELETE FROM package_hosts WHERE host = ?',
  ).run(host);
}

/** A task may come from anyone, so naming a host does not allow it. */
export function listUnallowedHosts(library: Library | undefined, { text }: Task): string[] {
  const allowed = [...REGISTRY_HOSTS, ...listAllowedHosts(library)];
  return text.setup?.hosts.filter((host) => !allowed.includes(host.trim().toLowerCase())) ?? [];
}

/** Lists what the set-up command made. A folder that the workspace lacks is listed in place of its contents. */
export function outlineEnvironment({ folders, files }: TaskEnvironment, workspace: Folder): string[] {
  const own = new Set(['', ...[...workspace.entries.keys()].flatMap(foldersAbove)]);
  const outermostNew = (name: string): string | undefined => foldersAbove(name).findLast((above) => !own.has(above));
  const names = [
    ...folders.map((name) => `${outermostNew(name) ?? name}/`),
    ...files.map((name) => (outermostNew(name) === undefined ? name : `${outermostNew(name)}/`)),
  ];
  return [...new Set(names)];
}

export const hasSetup = ({ text }: Task): boolean => Boolean(text.setup?.command.trim());

/** Where a task's environment lies: that of the whole command, and that of the installs which other cuts share. */
interface CachePlaces {
  whole: string;
  shared?: SharedInstall & { place: string };
}

/** The cached environments of one library. Concurrent callers that want the same one share one build. */
export class Environments {
  private readonly folder: string;
  private readonly building = new Map<string, Promise<TaskEnvironment>>();
  private readonly places = new WeakMap<Task, CachePlaces>();

  constructor(
    libraryFolder: string,
    private readonly library: () => Library | undefined,
  ) {
    this.folder = path.join(libraryFolder, 'environments');
  }

  private cachePath(command: string, workspace: Folder, kind: keyof CachePlaces): string {
    const files = Object.entries(computeFingerprints(workspace)).sort(([a], [b]) => comparePaths(a, b));
    const key = JSON.stringify([kind, process.platform, process.arch, command, files]);
    return path.join(this.folder, sha256Hex([key]).slice(0, 20));
  }

  private findPlaces(task: Task): CachePlaces {
    let places = this.places.get(task);
    if (!places) {
      const command = task.text.setup?.command ?? '';
      const workspace = taskPart(task, 'workspace');
      const install = findSharedInstall(workspace, command);
      const shared = install && { ...install, place: this.cachePath(install.command, install.manifests, 'shared') };
      this.places.set(task, (places = { whole: this.cachePath(command, workspace, 'whole'), shared }));
    }
    return places;
  }

  findBuilt(task: Task): TaskEnvironment | undefined {
    if (!hasSetup(task)) return undefined;
    const { whole, shared } = this.findPlaces(task);
    return loadEnvironment(whole) ?? (shared && !shared.rest ? loadEnvironment(shared.place) : undefined);
  }

  /** Refuses a task whose set-up has yet to run and names a host that the user has not allowed. */
  requireAllowedHosts(task: Task): void {
    const hosts = hasSetup(task) && !this.findBuilt(task) ? listUnallowedHosts(this.library(), task) : [];
    if (hosts.length === 0) return;
    throw badInput(
      `The set-up of “${task.text.title}” asks for ${listSome(hosts)}. To agree, run \`cutpoint environment allow ${hosts.join(' ')}\`.`,
    );
  }

  /** Adds the task's environment, built on first use. A set-up that fails is tried only once for each policy. */
  policyFor(task: Task, policy: SandboxPolicy): SandboxPolicy {
    if (!hasSetup(task)) return policy;
    let wanted: Promise<TaskEnvironment> | undefined;
    return { ...policy, environment: (signal) => (wanted ??= this.build(task, policy, signal)) };
  }

  private async buildOnce(input: EnvironmentInput, policy: SandboxPolicy): Promise<TaskEnvironment> {
    // If the other caller's build fails or is cancelled, this one tries again.
    for (let other; (other = this.building.get(input.place));) await other.catch(() => undefined);
    const built = buildEnvironment(input, policy).finally(() => this.building.delete(input.place));
    this.building.set(input.place, built);
    return built;
  }

  /** Undefined if the command turns out to need more than that. It is then run whole, which gives the real error. */
  private async buildShared(
    { place, command, manifests, warmUp, rest }: NonNullable<CachePlaces['shared']>,
    whole: EnvironmentInput,
    policy: SandboxPolicy,
  ): Promise<TaskEnvironment | undefined> {
    if (rest && (policy.off || process.platform !== 'linux')) return undefined;
    try {
      const base = await this.buildOnce(
        { ...whole, place, command, warmUp, workspace: manifests, manifestsOnly: true },
        policy,
      );
      if (!rest) return base;
      return (await canMount(base, policy))
        ? await this.buildOnce({ ...whole, command: rest, base }, policy)
        : undefined;
    } catch {
      whole.signal?.throwIfAborted();
      return undefined;
    }
  }

  private async build(task: Task, given: SandboxPolicy, signal: AbortSignal): Promise<TaskEnvironment> {
    const built = this.findBuilt(task);
    if (built) return built;
    this.requireAllowedHosts(task);
    const { whole: place, shared } = this.findPlaces(task);
    const { command = '', hosts: named = [] } = task.text.setup ?? {};
    const registries = readRegistryAccess({ command, hosts: named }, listAllowedHosts(this.library()));
    const { hosts, configure, withheld } = registries;
    const secrets = [...(await findSecretsInEnv(given.variables ?? [])), ...registries.secrets];
    const policy = { limits: resolveLimits({}), ...given, allowed: [...(given.allowed ?? []), ...registries.folders] };
    // A set-up can write to its download caches, so only the tasks of one project share them.
    const project = task.provenance.project ?? task.provenance.session?.root ?? task.id;
    const downloads =
      named.length > 0 ? path.join(this.folder, `downloads-${sha256Hex([project]).slice(0, 20)}`) : undefined;
    const workspace = taskPart(task, 'workspace');
    const input = { command, hosts, workspace, place, secrets, configure, downloads, signal };
    try {
      return (shared && (await this.buildShared(shared, input, policy))) ?? (await this.buildOnce(input, policy));
    } catch (error) {
      if (withheld.length === 0 || signal.aborted) throw error;
      const remedy = `To give set-ups your credentials for it, run \`cutpoint environment allow ${withheld.join(' ')}\`.`;
      throw badInput(`${errorMessage(error)}\nYour registry may need a login. ${remedy}`);
    }
  }

  /** Removes one task's environment, or all. Each is built again when it is next needed. */
  remove(task?: Task): void {
    if (!task) return removeScratch(this.folder);
    const { whole, shared } = this.findPlaces(task);
    for (const place of shared ? [whole, shared.place] : [whole]) {
      const built = loadEnvironment(place);
      if (!built) continue;
      fs.rmSync(`${place}.json`);
      removeScratch(built.folder);
    }
  }
}
