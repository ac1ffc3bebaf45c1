// A task's environment is what its set-up command installs. This vets its hosts and caches the result.
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { removeScratch } from '../../lib/node/disk';
import { comparePaths, foldersAbove } from '../../lib/paths';
import { listSome } from '../../lib/words';
import { type Folder, sha256Hex } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import { buildEnvironment, loadEnvironment, type TaskEnvironment } from '../../platform/sandbox/environment';
import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import { findSecretsInEnv } from '../../platform/secrets/key-masker';
import { computeFingerprints } from '../tasks/hand-edits';
import { type Task, taskPart } from '../tasks/task';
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

/** The cached environments of one library. Concurrent callers that want the same one share one build. */
export class Environments {
  private readonly folder: string;
  private readonly building = new Map<string, Promise<TaskEnvironment>>();
  private readonly cachePaths = new WeakMap<Task, string>();

  constructor(
    libraryFolder: string,
    private readonly library: () => Library | undefined,
  ) {
    this.folder = path.join(libraryFolder, 'environments');
  }

  private cachePath(task: Task): string {
    let place = this.cachePaths.get(task);
    if (place === undefined) {
      const files = Object.entries(computeFingerprints(taskPart(task, 'workspace'))).sort(([a], [b]) =>
        comparePaths(a, b),
      );
      const key = JSON.stringify([process.platform, process.arch, task.text.setup?.command, files]);
      this.cachePaths.set(task, (place = path.join(this.folder, sha256Hex([key]).slice(0, 20))));
    }
    return place;
  }

  findBuilt(task: Task): TaskEnvironment | undefined {
    return hasSetup(task) ? loadEnvironment(this.cachePath(task)) : undefined;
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

  private async build(task: Task, policy: SandboxPolicy, signal: AbortSignal): Promise<TaskEnvironment> {
    const place = this.cachePath(task);
    const secrets = await findSecretsInEnv(policy.variables ?? []);
    // If the other caller's build fails or is cancelled, this one tries again.
    for (let other; (other = this.building.get(place));) await other.catch(() => undefined);
    this.requireAllowedHosts(task);
    const { command = '', hosts = [] } = task.text.setup ?? {};
    const input = { command, hosts, workspace: taskPart(task, 'workspace'), place, secrets, signal };
    const built = buildEnvironment(input, policy).finally(() => this.building.delete(place));
    this.building.set(place, built);
    return built;
  }

  /** Removes one task's environment, or all. Each is built again when it is next needed. */
  remove(task?: Task): void {
    if (!task) return removeScratch(this.folder);
    const built = this.findBuilt(task);
    if (!built) return;
    fs.rmSync(`${this.cachePath(task)}.json`);
    removeScratch(built.folder);
  }
}
