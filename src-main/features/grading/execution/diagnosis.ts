// Decides whether a command failed because of the delivery, or because the machine or the check itself is broken.
// In the second case the item is ungraded. The control is the same command, run on the reference or the workspace.
import path from 'node:path';
import { getOrCompute } from '../../../lib/maps';
import { tryLstat } from '../../../lib/node/disk';
import { baseName } from '../../../lib/paths';
import { listSome } from '../../../lib/words';
import type { Folder } from '../../../platform/folders/folder';
import { hasNegation } from './bash';
import {
  asksForModule,
  hasModule,
  isCommonProgram,
  isDeclaredDependency,
  isNamedIn,
  NETWORK_DEPENDENCY,
  parseMissingLibraries,
  parseMissingPrograms,
} from './dependencies';
import { BARE_PROGRAM_NAME, listCalledPrograms, usesOnlyBasicTools } from './programs';
import { type CheckCommand, type CommandRun, type CommandRunner, isSameFolder } from './runner';
import { listLostFolders } from './scratch-copy';
import { findScriptError } from './script-errors';

/** As Python and Node report it. Worker pools use such sockets, and their refusal says nothing of the delivery. */
const SOCKET_REFUSED = /socket\.py", line .*\n(?: .*\n){0,3}PermissionError: \[Errno 1\]|\blisten EPERM\b/;
const APPLE_TOOLS_MISSING = /^(xcode-select|xcrun): (error|note|Failed)/m;
const DISK_FULL = /No space left on device|Disk quota exceeded|database or disk is full/i;
const FULL_DISK_BYTES = 256 * 1024;
const AMPLE_DISK_BYTES = 1024 ** 3;

/** The commands that each reference has passed, so that many failing deliveries cost one run of it. */
const passedBy = new WeakMap<Folder, Set<string>>();

export function describeMissingPrograms(programs: string[]): string {
  return (
    `The check needs ${listSome(programs)}, which is not installed or not visible in the sandbox. ` +
    "Install it and put its folder on PATH, or have the task's set-up command install it."
  );
}

function describeMissingLibraries(libraries: string[]): string {
  const installed = libraries.filter((name) => name !== NETWORK_DEPENDENCY);
  const lack =
    installed.length > 0 ? `${listSome(installed)}, which is not installed` : 'a download, and has no network';
  return `The check needs ${lack}. Have the task's set-up command install it.`;
}

/** The output without what differs from run to run: scratch folders, times, addresses and line numbers. */
function normalizeOutput({ output }: CommandRun): string {
  return output
    .replace(/\/(cutpoint-|tmp\/tmp)[\w-]+/g, '/')
    .replace(/\b0x[\da-f]+|\b\d+(\.\d+)? ?(m?s|seconds)\b|(?<=duration_ms:? )[\d.]+|\d\d[:_]\d\d[:_]\d\d[\d._]*/g, '')
    .replace(/(?<=line |\.\w{1,4}:)\d+(:\d+)?/g, '');
}

function isSameFailure(a: CommandRun, b: CommandRun): boolean {
  if (a.exitCode !== b.exitCode) return false;
  const first = normalizeOutput(a);
  const second = normalizeOutput(b);
  const exception = (text: string): string | undefined =>
    /^(?!Assertion)[\w.]*(Error|Exception): .*(?![^])/m.exec(text)?.[0];
  const wasStopped = a.exitCode === undefined || a.exitCode === 137;
  return wasStopped || first === second || (exception(first) !== undefined && exception(first) === exception(second));
}

/** Diagnoses one run of a command. */
export class RunDiagnosis {
  private readonly controls = new Map<Folder, Promise<CommandRun>>();

  constructor(
    private readonly runner: CommandRunner,
    private readonly job: CheckCommand,
    private readonly run: CommandRun,
  ) {}

  /**
   * Returns why the run says nothing about the delivery, or undefined if its result counts. `mustPass` is whether a
   * correct delivery exits with 0, which need not be so for a `when`.
   */
  async findExternalCause(mustPass: boolean): Promise<string | undefined> {
    const { job, run, runner } = this;
    const passes = run.exitCode === 0;
    const own = parseMissingPrograms(run).onMachine.filter((name) => isNamedIn(name, [job.run, runner.context.checks]));
    const isSilent127 = run.exitCode === 127 && !/not found|No such file/.test(run.output);
    const suspects = isSilent127 ? listCalledPrograms(job.run).filter((name) => BARE_PROGRAM_NAME.test(name)) : [];
    const absent = await runner.findMissingPrograms([...own, ...suspects], true);
    if (absent.length > 0) return describeMissingPrograms(absent);
    if (passes && !hasNegation(job.run)) return undefined;
    return (
      (await this.findMachineError()) ??
      (await findScriptError(job.run, run, runner)) ??
      (await this.findMissingDependency()) ??
      (mustPass && !passes ? await this.findSharedFailure() : undefined)
    );
  }

  private runControl(files: Folder): Promise<CommandRun> {
    if (isSameFolder(this.run.files, files)) return Promise.resolve(this.run);
    return getOrCompute(this.controls, files, () => this.runner.execute(this.job, files));
  }

  private async findMachineError(): Promise<string | undefined> {
    const { job, run, runner } = this;
    const { files, output, freeBytes: room } = run;
    const { sandbox, reference } = runner.context;
    if (room < FULL_DISK_BYTES || DISK_FULL.test(output)) {
      const isFaked = room > AMPLE_DISK_BYTES && reference && (await this.runControl(reference)).exitCode === 0;
      if (!isFaked) return 'The disk is full. Free some space in the temporary folder, and grade again.';
    }
    if (!sandbox.off && SOCKET_REFUSED.test(output))
      return 'The command needs a Unix socket, which the sandbox refuses. --no-sandbox allows it.';
    if (process.platform === 'darwin' && APPLE_TOOLS_MISSING.test(output))
      return "The check needs Apple's developer tools, which do not start. Run `xcode-select --install`.";
    if (/syntax error|unexpected EOF/i.test(output) && !(await runner.isValidBash(job.run)))
      return "The check's own command is not valid for Bash.";

    if (files.leftOut.includes('.git') && /^fatal: not a git repository/m.test(output))
      return "The delivery's git repository has moved or was not kept.";

    const { root } = files;
    if (root === undefined) return undefined;
    if (sandbox.workplace === undefined) {
      const isLost = (line: string): boolean =>
        line.includes(`${root}/`) && /No such file|ENOENT|not exist/i.test(line);
      const isBound = !sandbox.off && output.split('\n').some(isLost);
      return isBound ? `The delivery names its own place, ${root}, and checks run in a copy of it.` : undefined;
    }
    // Files of a rollout's delivery that are too large are not stored.
    const dropped = files.leftOut.filter(
      (name) => `${job.run}\n${output}`.includes(baseName(name)) && !tryLstat(path.join(root, name)),
    );
    return dropped.length > 0 ? `The command lacked ${listSome(dropped)}, which was too large to keep.` : undefined;
  }

  private async findMissing(run: CommandRun): Promise<{ programs: string[]; libraries: string[]; all: string[] }> {
    const { onMachine, installed } = parseMissingPrograms(run);
    const programs = [...(await this.runner.findMissingPrograms(onMachine, true)), ...installed];
    const libraries = parseMissingLibraries(run);
    return { programs, libraries, all: [...programs, ...libraries] };
  }

  /** A missing program or library counts against the delivery only if there is evidence that the delivery caused it. */
  private async findMissingDependency(): Promise<string | undefined> {
    const { job, run, runner } = this;
    const { instruction = '', workspace, checks, reference } = runner.context;
    const missing = await this.findMissing(run);
    const isOwnModule = (name: string): boolean =>
      [run.files, workspace, reference].some((folder) => folder && hasModule(folder, name));
    const isUndelivered = (name: string): boolean =>
      !hasModule(run.files, name) && (isOwnModule(name) || asksForModule(instruction, name));
    const libraries = missing.libraries.filter((name) => !isUndelivered(name));
    if (missing.programs.length + libraries.length === 0) return undefined;

    const control = await this.runControl(reference ?? workspace);
    const lacked = (await this.findMissing(control)).all;
    const isProven = control.exitCode === 0 && !(hasNegation(job.run) && lacked.length > 0);
    const lostItsOwn = listLostFolders(run.files, runner.environment).some((name) =>
      /(node_modules|env|pixi)$/.test(name),
    );
    // If the control lacks it too and still passes, it was not needed.
    const awaitsInstall = (name: string): boolean =>
      !lacked.includes(name) &&
      !isOwnModule(name) &&
      (name.includes('/bin/') || lostItsOwn || isDeclaredDependency(run.files, name));
    const isExternal = (name: string): boolean => {
      if (awaitsInstall(name)) return true;
      if (isProven) return false;
      if (lacked.includes(name)) return true;
      if (!missing.programs.includes(name)) return !isOwnModule(name);
      return isCommonProgram(name) || isNamedIn(name, [job.run, instruction, workspace]) || isNamedIn(name, [checks]);
    };
    const programs = missing.programs.filter(isExternal);
    if (programs.length > 0) return describeMissingPrograms(programs);
    return libraries.some(isExternal) ? describeMissingLibraries(libraries.filter(isExternal)) : undefined;
  }

  private async findSharedFailure(): Promise<string | undefined> {
    const { job, run, runner } = this;
    const { reference, sandbox } = runner.context;
    if (!reference || isSameFolder(run.files, reference) || (run.output === '' && usesOnlyBasicTools(job.run)))
      return undefined;
    const passed = passedBy.get(reference) ?? new Set<string>();
    const key = JSON.stringify([job, sandbox.off]);
    if (passed.has(key)) return undefined;
    const control = await this.runControl(reference);
    if (control.exitCode === 0) passedBy.set(reference, passed.add(key));
    if (!isSameFailure(run, control)) return undefined;
    return 'The reference fails this check in the same way, so the check or the machine is at fault.';
  }
}
