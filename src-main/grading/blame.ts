// Tells a fault of the machine or of the check from a failure of the delivery.
import fs from 'node:fs';
import path from 'node:path';
import { nameOf } from '../model/paths';
import { listSome } from '../model/words';
import type { Folder } from '../platform/folder';
import { negates } from './bash';
import { type CommandRunner, isSameFolder, type Job, type Run } from './command-runner';
import {
  hasModule,
  isAskedFor,
  isCommonProgram,
  isDeclared,
  isNamedIn,
  librariesReported,
  NETWORK,
  programsReported,
} from './needs';
import { BARE_NAME, isPlain, programsCalled } from './programs';
import { lostFolders } from './scratch-copy';
import { scriptFault } from './script-faults';

/** As Python and Node report it. Worker pools use such sockets, and their refusal says nothing of the delivery. */
const SOCKET_REFUSED = /socket\.py", line .*\n(?: .*\n){0,3}PermissionError: \[Errno 1\]|\blisten EPERM\b/;
const DISK_FULL = /No space left on device|Disk quota exceeded|database or disk is full/i;
const NO_ROOM = 256 * 1024;
const AMPLE_ROOM = 1024 ** 3;

/** The commands that each reference has passed, so that many failing deliveries cost one run of it. */
const passedBy = new WeakMap<Folder, Set<string>>();

export function describeMissing(programs: string[]): string {
  return (
    `The check needs ${listSome(programs)}, which is not installed or not visible in the sandbox. ` +
    "Install it and put its folder on PATH, or have the task's set-up command install it."
  );
}

function describeLibraries(libraries: string[]): string {
  const installed = libraries.filter((name) => name !== NETWORK);
  const lack =
    installed.length > 0 ? `${listSome(installed)}, which is not installed` : 'a download, and has no network';
  return `The check needs ${lack}. Have the task's set-up command install it.`;
}

/** The output without what differs from run to run: scratch folders, times, addresses and line numbers. */
function steady({ output }: Run): string {
  return output
    .replace(/\/(cutpoint-|tmp\/tmp)[\w-]+/g, '/')
    .replace(/\b0x[\da-f]+|\b\d+(\.\d+)? ?(m?s|seconds)\b|(?<=duration_ms:? )[\d.]+|\d\d[:_]\d\d[:_]\d\d[\d._]*/g, '')
    .replace(/(?<=line |\.\w{1,4}:)\d+(:\d+)?/g, '');
}

function failsAlike(a: Run, b: Run): boolean {
  if (a.exitCode !== b.exitCode) return false;
  const first = steady(a);
  const second = steady(b);
  const exception = (text: string): string | undefined =>
    /^(?!Assertion)[\w.]*(Error|Exception): .*(?![^])/m.exec(text)?.[0];
  const wasStopped = a.exitCode === undefined || a.exitCode === 137;
  return wasStopped || first === second || (exception(first) !== undefined && exception(first) === exception(second));
}

/** The inquiry into one run. */
export class Blame {
  private readonly controls = new Map<Folder, Promise<Run>>();

  constructor(
    private readonly runner: CommandRunner,
    private readonly job: Job,
    private readonly run: Run,
  ) {}

  /**
   * Why the run says nothing of the delivery, if that is so. `mustPass` is whether a right delivery exits with 0, which
   * need not hold for a `when`.
   */
  async fault(mustPass: boolean): Promise<string | undefined> {
    const { job, run, runner } = this;
    const passes = run.exitCode === 0;
    const own = programsReported(run).onMachine.filter((name) => isNamedIn(name, [job.run, runner.context.checks]));
    const isHushed = run.exitCode === 127 && !/not found|No such file/.test(run.output);
    const hushed = isHushed ? programsCalled(job.run).filter((name) => BARE_NAME.test(name)) : [];
    const absent = await runner.missing([...own, ...hushed], true);
    if (absent.length > 0) return describeMissing(absent);
    if (passes && !negates(job.run)) return undefined;
    return (
      (await this.machineFault()) ??
      (await scriptFault(job.run, run, runner)) ??
      (await this.missingNeed()) ??
      (mustPass && !passes ? await this.sharedFailure() : undefined)
    );
  }

  private control(files: Folder): Promise<Run> {
    if (isSameFolder(this.run.files, files)) return Promise.resolve(this.run);
    const control = this.controls.get(files) ?? this.runner.execute(this.job, files);
    this.controls.set(files, control);
    return control;
  }

  private async machineFault(): Promise<string | undefined> {
    const { job, run, runner } = this;
    const { files, output, room } = run;
    const { sandbox, reference } = runner.context;
    if (room < NO_ROOM || DISK_FULL.test(output)) {
      const isFeigned = room > AMPLE_ROOM && reference && (await this.control(reference)).exitCode === 0;
      if (!isFeigned) return 'The disk is full. Free some space in the temporary folder, and grade again.';
    }
    if (!sandbox.off && SOCKET_REFUSED.test(output))
      return 'The command needs a Unix socket, which the sandbox refuses. --no-sandbox allows it.';
    if (/syntax error|unexpected EOF/i.test(output) && !(await runner.parses(job.run)))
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
    // A rollout's delivery loses files for their size.
    const dropped = files.leftOut.filter(
      (name) =>
        `${job.run}\n${output}`.includes(nameOf(name)) &&
        !fs.lstatSync(path.join(root, name), { throwIfNoEntry: false }),
    );
    return dropped.length > 0 ? `The command lacked ${listSome(dropped)}, which was too large to keep.` : undefined;
  }

  private async needsOf(run: Run): Promise<{ programs: string[]; libraries: string[]; all: string[] }> {
    const { onMachine, installed } = programsReported(run);
    const programs = [...(await this.runner.missing(onMachine, true)), ...installed];
    const libraries = librariesReported(run);
    return { programs, libraries, all: [...programs, ...libraries] };
  }

  /** A program or library that is not there is the delivery's fault only if something shows that. */
  private async missingNeed(): Promise<string | undefined> {
    const { job, run, runner } = this;
    const { instruction = '', workspace, checks, reference } = runner.context;
    const needs = await this.needsOf(run);
    const isOwnModule = (name: string): boolean =>
      [run.files, workspace, reference].some((folder) => folder && hasModule(folder, name));
    const isUndelivered = (name: string): boolean =>
      !hasModule(run.files, name) && (isOwnModule(name) || isAskedFor(instruction, name));
    const libraries = needs.libraries.filter((name) => !isUndelivered(name));
    if (needs.programs.length + libraries.length === 0) return undefined;

    const control = await this.control(reference ?? workspace);
    const lacked = (await this.needsOf(control)).all;
    const isProven = control.exitCode === 0 && !(negates(job.run) && lacked.length > 0);
    const lostItsOwn = lostFolders(run.files, runner.environment).some((name) => /(node_modules|env|pixi)$/.test(name));
    // What the control lacks too, and passes without, was not needed.
    const awaitsInstall = (name: string): boolean =>
      !lacked.includes(name) &&
      !isOwnModule(name) &&
      (name.includes('/bin/') || lostItsOwn || isDeclared(run.files, name));
    const isOurs = (name: string): boolean => {
      if (awaitsInstall(name)) return true;
      if (isProven) return false;
      if (lacked.includes(name)) return true;
      if (!needs.programs.includes(name)) return !isOwnModule(name);
      return isCommonProgram(name) || isNamedIn(name, [job.run, instruction, workspace]) || isNamedIn(name, [checks]);
    };
    const programs = needs.programs.filter(isOurs);
    if (programs.length > 0) return describeMissing(programs);
    return libraries.some(isOurs) ? describeLibraries(libraries.filter(isOurs)) : undefined;
  }

  private async sharedFailure(): Promise<string | undefined> {
    const { job, run, runner } = this;
    const { reference, sandbox } = runner.context;
    if (!reference || isSameFolder(run.files, reference) || (run.output === '' && isPlain(job.run))) return undefined;
    const passed = passedBy.get(reference) ?? new Set<string>();
    const key = JSON.stringify([job, sandbox.off]);
    if (passed.has(key)) return undefined;
    const control = await this.control(reference);
    if (control.exitCode === 0) passedBy.set(reference, passed.add(key));
    if (!failsAlike(run, control)) return undefined;
    return 'The reference fails this check in the same way, so the check or the machine is at fault.';
  }
}
