// Runs a check's command in the sandbox, in a fresh copy of a delivery.
import fs from 'node:fs';
import path from 'node:path';
import { getOrCompute } from '../../../lib/maps';
import { readFreeSpace, removeScratch } from '../../../lib/node/disk';
import { count, listSome } from '../../../lib/words';
import { type Content, diffFolders, type Folder, isSameEntry, toFolder } from '../../../platform/folders/folder';
import { writeEntries } from '../../../platform/folders/write-folder';
import {
  applyEnvironment,
  canMount,
  environmentAccess,
  findFilesFolder,
  hasRealParents,
  mountFolders,
  shareBuildCache,
  type TaskEnvironment,
} from '../../../platform/sandbox/environment';
import type { Overlay } from '../../../platform/sandbox/overlay';
import {
  type CommandOutcome,
  makeSandboxScratch,
  runSandboxed,
  WORKSPACE_FOLDER,
} from '../../../platform/sandbox/sandbox';
import { resolveHiddenPaths } from '../../../platform/sandbox/view';
import type { GradingContext } from '../context';
import { MAX_EVIDENCE_LENGTH } from '../finding';
import { isUnder } from '../path-pattern';
import { BROKEN_PIPE, toBashCommand, toStrictBashCommand } from './bash';
import { readSmallFile } from './dependencies';
import { setCopyTimes } from './file-times';
import { buildProbeScript } from './programs';
import { writeScratchCopy } from './scratch-copy';
import { canSpareFiles, type MovedFiles, SpareFiles } from './spare-files';

const PROBE_TIMEOUT_MS = 60_000;
const BASE_VARIABLE = 'CUTPOINT_BASE';

export interface CheckCommand {
  run: string;
  /** In seconds. */
  timeout: number;
}

export interface CommandRun {
  files: Folder;
  /** Where the copies of the delivery and of the task's `private/checks` were. */
  places: { cwd: string; checks: string };
  /** Undefined if it ran out of time. */
  exitCode?: number;
  output: string;
  /** How it ended, and what it printed. */
  evidence: string;
  /** Bytes left on the disk when it ended. */
  freeBytes: number;
}

/** The sandbox did not start. The message says why. */
export class CommandNotRunError extends Error {}

/** Without colour codes and other control characters, which a terminal would act on. */
function stripControlCodes(output: string): string {
  return output
    .replace(/\p{Cc}\[[\d;?]*[A-Za-z]/gu, (code) => (code.startsWith('\u001b') ? '' : code))
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '');
}

/** Keeps mostly the end, where programs print their summary. */
function excerpt(output: string): string {
  if (output.length <= MAX_EVIDENCE_LENGTH) return output;
  const start = output.slice(0, MAX_EVIDENCE_LENGTH / 8);
  const end = output.slice((-MAX_EVIDENCE_LENGTH * 7) / 8);
  return `${start}\n[… ${count(output.length - MAX_EVIDENCE_LENGTH, 'character')} left out …]\n${end}`;
}

export const isSameFolder = (a: Folder, b?: Folder): boolean => a === b || (a.root !== undefined && a.root === b?.root);

function describeOmissions({ hidden, links }: { hidden: string[]; links: string[] }): string {
  const secrets = hidden.length > 0 ? ` Hidden, and so not copied: ${listSome(hidden)}.` : '';
  return secrets + (links.length > 0 ? ` Links out of the delivery were not copied: ${listSome(links)}.` : '');
}

/** By content, which the rollouts of a task share. */
const namingBase = new WeakMap<Content, boolean>();

function namesBase({ entries }: Folder): boolean {
  const isNamedIn = (content: Content): boolean =>
    getOrCompute(namingBase, content, () => readSmallFile(content)?.includes(BASE_VARIABLE) ?? false);
  return [...entries.values()].some((entry) => entry.kind === 'file' && isNamedIn(entry.content));
}

/** Call `close` afterwards. */
export class CommandRunner {
  /** Known once a command has run. */
  environment?: TaskEnvironment;
  /** Programs that are known to be installed, so that each is looked for only once. */
  readonly knownPrograms = new Set<string>();
  private base?: string;
  /** What the agent or the last command left of its copy. */
  spare?: SpareFiles;
  /** Holds the last command's copy. */
  private shelf?: string;
  private readonly scratches: string[] = [];

  /** `launch` starts the command itself: on the delivery first, and then on any folder that it is compared with. */
  constructor(
    readonly context: GradingContext,
    private readonly signal: AbortSignal,
    private readonly launch = runSandboxed,
  ) {}

  /** Rejects with `CommandNotRunError` if the sandbox does not start. */
  async execute(job: CheckCommand, files: Folder): Promise<CommandRun> {
    const run = await this.runOnCopy(job, files, true);
    const isCutOff = run.exitCode !== 0 && BROKEN_PIPE.test(run.output) && /\|\s*(head|grep)\b/.test(job.run);
    return isCutOff ? this.runOnCopy(job, files, false) : run;
  }

  /** Those of the programs that the sandbox lacks. */
  async findMissingPrograms(programs: string[], suspected: boolean): Promise<string[]> {
    if (programs.length === 0) return [];
    const { output } = await this.probe(toBashCommand(buildProbeScript(programs, suspected)));
    return output.split('\n').filter((name) => programs.includes(name));
  }

  async isValidBash(script: string): Promise<boolean> {
    return (await this.probe(toBashCommand(script, '-n -O extglob'))).exitCode === 0;
  }

  close(): void {
    this.dropSpare();
    for (const folder of this.scratches.splice(0)) removeScratch(folder);
  }

  private dropSpare(): void {
    if (this.shelf) removeScratch(this.shelf);
    this.spare = this.shelf = undefined;
  }

  private keepSpare(spare: SpareFiles): void {
    this.shelf = makeSandboxScratch(this.context.sandbox);
    if (spare.tryShelve(path.join(this.shelf, 'copy'))) this.spare = spare;
  }

  /** Runs a command in the sandbox without the delivery, which could otherwise fake an error of the check. */
  private async probe(command: string): Promise<CommandOutcome & { state: 'exited' }> {
    const { context, signal } = this;
    const environment = (this.environment ??= await context.sandbox.environment?.(signal));
    const cwd = makeSandboxScratch(context.sandbox);
    this.scratches.push(cwd);
    const roots = environment
      ? [...new Set(environment.folders.map((name) => findFilesFolder(environment, name)))]
      : [];
    const access = environmentAccess(environment, cwd);
    const programs = [...roots.flatMap((root) => environmentAccess(environment, root).programs), ...access.programs];
    const readable = [...access.readable, ...roots];
    const request = { ...access, programs, command, cwd, readable, timeoutMs: PROBE_TIMEOUT_MS, signal };
    const outcome = await runSandboxed(request, context.sandbox);
    if (outcome.state === 'exited') return outcome;
    throw new CommandNotRunError(
      outcome.state === 'timed-out' ? 'Looking for its programs took too long.' : outcome.reason,
    );
  }

  /** Undefined if nothing that the command can run asks for the copy. */
  private async copyWorkspace({ run }: CheckCommand, files: Folder, hidden: string[]): Promise<string | undefined> {
    const { workspace, checks, sandbox } = this.context;
    if (!run.includes(BASE_VARIABLE) && !sandbox.allowed?.length && ![checks, files].some(namesBase)) return undefined;
    // Only the sandbox can keep one command from changing the copy that the next would see.
    if (this.base && !sandbox.off) return this.base;
    const base = makeSandboxScratch(sandbox);
    this.scratches.push(base);
    await writeScratchCopy(workspace, base, hidden, this.signal);
    return (this.base = base);
  }

  private async runOnCopy(job: CheckCommand, files: Folder, pipefail: boolean): Promise<CommandRun> {
    const { signal, context } = this;
    this.environment ??= await context.sandbox.environment?.(signal);
    const hidden = resolveHiddenPaths(context.sandbox);
    const base = await this.copyWorkspace(job, files, hidden);
    const scratch = makeSandboxScratch(context.sandbox);
    // A compiler's cache goes by the sources' place too.
    const lasting = context.sandbox.warmFolder ?? scratch;
    const cwd = context.sandbox.workplace ?? path.join(lasting, WORKSPACE_FOLDER);
    const places = { cwd, checks: path.join(scratch, 'checks') };
    try {
      for (const folder of Object.values(places)) fs.mkdirSync(folder);
      const { omissions, overlays, moved } = await this.writeDelivery(files, cwd, hidden);
      const cache = this.environment && (await shareBuildCache(this.environment, context.sandbox, lasting));
      await writeScratchCopy(context.checks, places.checks, hidden, signal);
      const access = environmentAccess(this.environment, cwd);
      const request = {
        command: toStrictBashCommand(job.run, pipefail),
        cwd,
        writable: [...Object.values(places), ...(cache ? [cache.own] : [])],
        readable: [...(base ? [base] : []), ...access.readable],
        overlays: [...overlays, ...(cache?.overlays ?? [])],
        programs: access.programs,
        env: { ...access.env, ...cache?.env, ...(base && { [BASE_VARIABLE]: base }), CUTPOINT_CHECKS: places.checks },
      };
      const spare = canSpareFiles(cwd, context.sandbox) && new SpareFiles(files, cwd, this.environment, moved);
      const outcome = await this.launch({ ...request, timeoutMs: job.timeout * 1000, signal }, context.sandbox);
      if (outcome.state === 'exited' && spare) this.keepSpare(spare);
      if (outcome.state === 'could-not-start') throw new CommandNotRunError(outcome.reason);
      if (outcome.state === 'timed-out' && outcome.exceeded) throw new Error(`It was stopped for ${outcome.exceeded}.`);

      const output = stripControlCodes(outcome.output).trimEnd();
      const exitCode = outcome.state === 'exited' ? outcome.exitCode : undefined;
      const ending =
        exitCode === undefined ? `Timed out after ${count(job.timeout, 'second')}` : `Exit code ${exitCode}`;
      const evidence = `${ending}${output ? '' : ', with no output'}.${omissions}${output && `\n${excerpt(output)}`}`;
      return { files, places, exitCode, output, evidence, freeBytes: readFreeSpace(scratch) };
    } finally {
      for (const folder of [cwd, scratch]) removeScratch(folder);
    }
  }

  /** Returns what was not copied, in words, and what is to be mounted. */
  private async writeDelivery(
    files: Folder,
    cwd: string,
    hidden: string[],
  ): Promise<{ omissions: string; overlays: Overlay[]; moved?: MovedFiles }> {
    const { environment, context, signal } = this;
    const { moved, ...omitted } = await writeScratchCopy(files, cwd, hidden, signal, this.spare);
    this.dropSpare();
    const { added = [], overlays = [] } = environment ? await this.addEnvironment(environment, files, cwd) : {};
    // The times of a task folder's reference are those of a checkout, and say nothing of the work.
    const isReference = isSameFolder(files, context.reference);
    setCopyTimes(cwd, isReference ? { ...files, times: undefined } : files, context, added, moved);
    return { omissions: describeOmissions(omitted), overlays, moved };
  }

  /** Adds the task's environment wherever the delivery has nothing of its own. */
  private async addEnvironment(
    environment: TaskEnvironment,
    files: Folder,
    cwd: string,
  ): Promise<{ added: string[]; overlays: Overlay[] }> {
    const { workspace, sandbox } = this.context;
    const { entries, leftOut } = files;
    // A folder that the delivery brought from elsewhere may not fit this machine, so the task's replaces it.
    const isWanted = (name: string): boolean =>
      !(sandbox.workplace !== undefined && files.root !== undefined && leftOut.includes(name)) &&
      isSameEntry(entries.get(name), workspace.entries.get(name));
    // A project may track files inside a dependency folder, and the delivery's changes to them count.
    const tracked = [...workspace.entries.keys(), ...entries.keys()].filter((name) =>
      environment.folders.some((folder) => isUnder(folder, name)),
    );
    // What a delivery has in such a folder is merged with the task's on disk.
    const isUntouched = (folder: string): boolean =>
      !tracked.some((name) => isUnder(folder, name)) && !(files.root !== undefined && leftOut.includes(folder));
    const mountable = environment.mountable.filter((name) => isWanted(name) && isUntouched(name));
    const mounted = mountable.length > 0 && (await canMount(environment, sandbox)) ? mountable : [];
    await applyEnvironment(environment, cwd, (name) => isWanted(name) && !mounted.includes(name), this.signal);
    const overlays = await mountFolders(environment, cwd, mounted);
    for (const { path: name } of diffFolders(workspace, files, tracked)) {
      if (!hasRealParents(cwd, name)) continue;
      removeScratch(path.join(cwd, name));
      writeEntries(toFolder([...entries].filter(([other]) => other === name)), cwd);
    }
    return { added: [...environment.folders, ...environment.files].filter(isWanted), overlays };
  }
}
