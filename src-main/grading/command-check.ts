// command.
import fs from 'node:fs';
import path from 'node:path';
import { nameOf } from '../model/paths';
import { type CheckOf, DEFAULT_TIMEOUT_SECONDS } from '../model/rubric';
import type { Finding } from '../model/verdict';
import { clip, count, listSome } from '../model/words';
import { removeScratch } from '../platform/disk';
import { changesBetween, type Folder, folderOf, sameEntry } from '../platform/folder';
import { type Environment, isReachable, layEnvironment, usingEnvironment } from '../platform/sandbox/environment';
import { shellQuote } from '../platform/sandbox/process';
import { makeScratch, type Outcome, runSandboxed, WORKSPACE } from '../platform/sandbox/sandbox';
import { hiddenBy } from '../platform/sandbox/view';
import { writeEntries } from '../platform/write-folder';
import { decided, EVIDENCE_LENGTH, ungraded } from './finding';
import type { GradingContext } from './grade';
import { isUnder } from './path-pattern';
import { lacking, programsReportedMissing, programsRequired } from './programs';
import { writeScratchCopy } from './scratch-copy';

const PROBE_TIMEOUT_MS = 60_000;
/** As Python and Node report it. Worker pools use such sockets, and their refusal says nothing of the delivery. */
const SOCKET_REFUSED = /socket\.py", line .*\n(?: .*\n){0,3}PermissionError: \[Errno 1\]|\blisten EPERM\b/;

/** Without colour codes and other control characters, which a terminal would act on. */
function printable(output: string): string {
  return output
    .replace(/\p{Cc}\[[\d;?]*[A-Za-z]/gu, (code) => (code.startsWith('\u001b') ? '' : code))
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '');
}

/** Runs the command checks of one delivery. Call `close` afterwards. */
export class CommandChecks {
  private base?: string;
  private environment?: Environment;
  private readonly found = new Set<string>();
  private readonly scratches: string[] = [];

  constructor(
    private readonly delivery: Folder,
    private readonly context: GradingContext,
    private readonly signal: AbortSignal,
  ) {}

  async run({ run, timeout = DEFAULT_TIMEOUT_SECONDS }: CheckOf<'command'>): Promise<Finding> {
    this.environment ??= await this.context.sandbox.environment?.(this.signal);
    const required = programsRequired(run).filter((name) => !this.found.has(name));
    const absent = await this.missing(required, false);
    if (absent) return absent;
    for (const name of required) this.found.add(name);

    const { outcome, omissions } = await this.runOnCopy(run, timeout);
    if (outcome.state === 'could-not-start') return couldNotStart(outcome.reason);
    const output = clip(printable(outcome.output).trimEnd(), EVIDENCE_LENGTH);
    const ending =
      outcome.state === 'exited' ? `Exit code ${outcome.exitCode}` : `Timed out after ${count(timeout, 'second')}`;
    const evidence = `${ending}${output ? '' : ', with no output'}.${omissions}${output && `\n${output}`}`;

    const reported = await this.missing(programsReportedMissing(outcome.output, run, this.context.checks), true);
    if (reported) return ungraded(`${reported.evidence}\n${evidence}`);
    const passes = outcome.state === 'exited' && outcome.exitCode === 0;
    if (!passes && !this.context.sandbox.off && SOCKET_REFUSED.test(outcome.output)) {
      return ungraded(
        `The command needs a Unix socket, which the sandbox refuses. --no-sandbox allows it.\n${evidence}`,
      );
    }
    if (!passes && /syntax error/i.test(outcome.output) && !(await this.parses(run))) {
      return ungraded(`The check's own command is not valid for \`sh\`.\n${evidence}`);
    }
    const dropped = passes
      ? []
      : this.delivery.leftOut.filter((name) => this.isDropped(name, `${run}\n${outcome.output}`));
    if (dropped.length > 0)
      return ungraded(`The command lacked ${listSome(dropped)}, which was too large to keep.\n${evidence}`);
    const lost = passes ? [] : lostFolders(this.delivery, this.environment);
    return decided(passes, lost.length > 0 ? `${evidence}\nThe library does not keep ${listSome(lost)}.` : evidence);
  }

  close(): void {
    for (const folder of this.scratches.splice(0)) removeScratch(folder);
  }

  private makeScratch(): string {
    const { workplace } = this.context.sandbox;
    return makeScratch(workplace && path.dirname(workplace));
  }

  /** Whether it is a file that was dropped from a rollout's delivery for its size, and that the `text` names. */
  private isDropped(name: string, text: string): boolean {
    const { root } = this.delivery;
    if (root === undefined || this.context.sandbox.workplace === undefined || !text.includes(nameOf(name)))
      return false;
    return !fs.lstatSync(path.join(root, name), { throwIfNoEntry: false });
  }

  /** Asks the sandbox itself, away from the delivery, which could otherwise feign a fault of the check. */
  private probe(command: string): Promise<Outcome> {
    const cwd = this.makeScratch();
    this.scratches.push(cwd);
    const { environment, signal } = this;
    const files = environment && path.join(environment.folder, 'files');
    const using = usingEnvironment(environment, files ?? cwd);
    const readable = [...using.readable, ...(files && fs.existsSync(files) ? [files] : [])];
    return runSandboxed(
      { ...using, command, cwd, readable, timeoutMs: PROBE_TIMEOUT_MS, signal },
      this.context.sandbox,
    );
  }

  private async parses(command: string): Promise<boolean> {
    const outcome = await this.probe(`/bin/sh -n -c -- ${shellQuote(command)}`);
    return outcome.state === 'exited' && outcome.exitCode === 0;
  }

  private async missing(programs: string[], suspected: boolean): Promise<Finding | undefined> {
    if (programs.length === 0) return undefined;
    const outcome = await this.probe(lacking(programs, suspected));
    if (outcome.state === 'could-not-start') return couldNotStart(outcome.reason);
    if (outcome.state === 'timed-out') return couldNotStart('Looking for its programs took too long.');
    const names = outcome.output.split('\n').filter((name) => programs.includes(name));
    if (names.length === 0) return undefined;
    return ungraded(
      `The check needs ${listSome(names)}, which is not installed or not visible in the sandbox. ` +
        'Install it, or put its folder on PATH.',
    );
  }

  private async runOnCopy(command: string, seconds: number): Promise<{ outcome: Outcome; omissions: string }> {
    const { signal, context } = this;
    const hidden = hiddenBy(context.sandbox);
    // Only the sandbox can keep one command from changing the copy that the next would see.
    if (!this.base || context.sandbox.off) {
      const base = this.makeScratch();
      this.scratches.push(base);
      await writeScratchCopy(context.workspace, base, hidden, signal);
      this.base = base;
    }
    const scratch = this.makeScratch();
    const [cwd, checks] = [context.sandbox.workplace ?? path.join(scratch, WORKSPACE), path.join(scratch, 'checks')];
    try {
      for (const folder of [cwd, checks]) fs.mkdirSync(folder);
      const omissions = await this.writeDelivery(cwd, hidden);
      await writeScratchCopy(context.checks, checks, hidden, signal);
      const using = usingEnvironment(this.environment, cwd);
      const env = { ...using.env, CUTPOINT_BASE: this.base, CUTPOINT_CHECKS: checks };
      const readable = [this.base, ...using.readable];
      const request = { command, cwd, writable: [cwd, checks], readable, programs: using.programs, env, signal };
      return { outcome: await runSandboxed({ ...request, timeoutMs: seconds * 1000 }, context.sandbox), omissions };
    } finally {
      for (const folder of [cwd, scratch]) removeScratch(folder);
    }
  }

  /** The task's environment goes wherever the delivery has nothing of its own. Returns what was not copied, in words. */
  private async writeDelivery(cwd: string, hidden: string[]): Promise<string> {
    const { delivery, environment, context, signal } = this;
    const { entries, leftOut } = delivery;
    const omissions = describeOmissions(await writeScratchCopy(delivery, cwd, hidden, signal));
    // A folder that the delivery brought from elsewhere names paths that are not here, so the task's replaces it.
    const isOwn = (name: string): boolean =>
      (context.sandbox.workplace !== undefined && leftOut.includes(name)) ||
      !sameEntry(entries.get(name), context.workspace.entries.get(name));
    if (!environment) return omissions;
    await layEnvironment(environment, cwd, (name) => !isOwn(name), signal);
    // A project may track files inside a dependency folder, and the delivery's changes to them count.
    for (const { path: name } of changesBetween(context.workspace, delivery)) {
      if (!environment.folders.some((folder) => isUnder(folder, name)) || !isReachable(cwd, name)) continue;
      removeScratch(path.join(cwd, name));
      writeEntries(folderOf([...entries].filter(([other]) => other === name)), cwd);
    }
    return omissions;
  }
}

/** The folders that a stored delivery had, and that a check's copy of it lacks. */
export function lostFolders({ root, git, leftOut }: Folder, environment?: Environment): string[] {
  if (root !== undefined) return [];
  return leftOut.filter((name) => !(git && name === '.git') && !environment?.folders.includes(name));
}

function couldNotStart(reason: string): Finding {
  return ungraded(`The command was not run. ${reason}`);
}

function describeOmissions({ hidden, links }: { hidden: string[]; links: string[] }): string {
  const secrets = hidden.length > 0 ? ` Hidden, and so not copied: ${listSome(hidden)}.` : '';
  return secrets + (links.length > 0 ? ` Links out of the delivery were not copied: ${listSome(links)}.` : '');
}
