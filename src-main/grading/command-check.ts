// command.
import { type CheckOf, DEFAULT_TIMEOUT_SECONDS } from '../model/rubric';
import type { Finding } from '../model/verdict';
import { listSome } from '../model/words';
import type { Folder } from '../platform/folder';
import type { Environment } from '../platform/sandbox/environment';
import { isProgram } from '../platform/sandbox/toolchains';
import { findBash } from './bash';
import { Blame, describeMissing } from './blame';
import { type CommandContext, CommandRunner, type Job, NotRun, type Run } from './command-runner';
import { decided, ungraded } from './finding';
import { programsRequired } from './programs';

/** Runs the command checks of one delivery. Call `close` afterwards. */
export class CommandChecks {
  readonly runner: CommandRunner;
  private readonly found = new Set<string>();

  constructor(
    private readonly delivery: Folder,
    context: CommandContext,
    signal: AbortSignal,
  ) {
    this.runner = new CommandRunner(context, signal);
  }

  /** `isCondition`: it is a `when`, which a right delivery may fail. */
  run({ run, timeout = DEFAULT_TIMEOUT_SECONDS }: CheckOf<'command'>, isCondition = false): Promise<Finding> {
    const job = { run, timeout };
    return this.decide(job, async (ran) => {
      const passes = ran.exitCode === 0;
      const lost = passes ? [] : lostFolders(this.delivery, this.runner.environment);
      const note = lost.length > 0 ? `\nThe library does not keep ${listSome(lost)}.` : '';
      return (await this.faultOf(job, ran, !isCondition)) ?? decided(passes, ran.evidence + note);
    });
  }

  /** Runs the job on the delivery, and has `read` make the finding. It is ungraded if the job cannot start. */
  async decide<Collected>(job: Job<Collected>, read: (run: Run<Collected>) => Promise<Finding>): Promise<Finding> {
    if (!isProgram(findBash())) return ungraded(describeMissing(['bash']));
    try {
      const required = programsRequired(job.run).filter((name) => !this.found.has(name));
      const absent = await this.runner.missing(required, false);
      if (absent.length > 0) return ungraded(describeMissing(absent));
      for (const name of required) this.found.add(name);
      return await read(await this.runner.execute(job, this.delivery));
    } catch (error) {
      if (error instanceof NotRun) return ungraded(`The command was not run. ${error.message}`);
      throw error;
    }
  }

  /**
   * An ungraded finding if the machine or the check is at fault. With `mustPass`, that includes a failure that the
   * reference shares. The job may be run on the reference or the untouched workspace to tell.
   */
  async faultOf(job: Job, run: Run, mustPass: boolean): Promise<Finding | undefined> {
    const fault = await new Blame(this.runner, job, run).fault(mustPass);
    return fault === undefined ? undefined : ungraded(`${fault}\n${run.evidence}`);
  }

  close(): void {
    this.runner.close();
  }
}

/** The folders that a stored delivery had, and that a check's copy of it lacks. */
export function lostFolders({ root, git, leftOut }: Folder, environment?: Environment): string[] {
  if (root !== undefined) return [];
  return leftOut.filter((name) => !(git && name === '.git') && !environment?.folders.includes(name));
}
