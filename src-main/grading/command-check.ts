// The `command` check: passes if a shell command exits with 0 in a sandboxed copy of the delivery.
import { type CheckOf, DEFAULT_TIMEOUT_SECONDS } from '../model/rubric';
import type { Finding } from '../model/verdict';
import { listSome } from '../model/words';
import type { Folder } from '../platform/folder';
import { runSandboxed } from '../platform/sandbox/sandbox';
import { isProgram } from '../platform/sandbox/toolchains';
import { findBash } from './bash';
import { Blame, describeMissing } from './blame';
import { CommandRunner, type Job, NotRun } from './command-runner';
import type { GradingContext } from './context';
import { decided, ungraded } from './finding';
import { programsRequired } from './programs';
import { lostFolders } from './scratch-copy';

export { lostFolders };

/** Runs the command checks of one delivery. Call `close` afterwards. */
export class CommandChecks {
  private readonly runner: CommandRunner;
  private readonly installed = new Set<string>();

  /** `launch` starts the command itself, on the delivery first and then on any folder that it is compared with. */
  constructor(
    private readonly delivery: Folder,
    context: GradingContext,
    signal: AbortSignal,
    launch = runSandboxed,
  ) {
    this.runner = new CommandRunner(context, signal, launch);
  }

  /** `isCondition`: it is a `when`, which a right delivery may fail. */
  async run({ run, timeout = DEFAULT_TIMEOUT_SECONDS }: CheckOf<'command'>, isCondition = false): Promise<Finding> {
    try {
      return await this.decide({ run, timeout }, isCondition);
    } catch (error) {
      if (error instanceof NotRun) return ungraded(`The command was not run. ${error.message}`);
      throw error;
    }
  }

  close(): void {
    this.runner.close();
  }

  private async decide(job: Job, isCondition: boolean): Promise<Finding> {
    const { delivery, runner, installed } = this;
    const required = programsRequired(job.run).filter((name) => !installed.has(name));
    const absent = isProgram(findBash()) ? await runner.missing(required, false) : ['bash'];
    if (absent.length > 0) return ungraded(describeMissing(absent));
    for (const name of required) installed.add(name);

    const run = await runner.execute(job, delivery);
    const cause = await new Blame(runner, job, run).fault(!isCondition);
    if (cause !== undefined) return ungraded(`${cause}\n${run.evidence}`);
    const passes = run.exitCode === 0;
    const lost = passes ? [] : lostFolders(delivery, runner.environment);
    return decided(passes, run.evidence + (lost.length > 0 ? `\nThe library does not keep ${listSome(lost)}.` : ''));
  }
}
