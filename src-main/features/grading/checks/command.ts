// The `command` check: passes if a shell command exits with 0 in a sandboxed copy of the delivery.
import { listSome } from '../../../lib/words';
import type { Folder } from '../../../platform/folders/folder';
import { checkCommandSupport } from '../../../platform/sandbox/runtime';
import { isProgram } from '../../../platform/sandbox/toolchains';
import { findBash } from '../execution/bash';
import { parseMissingPrograms } from '../execution/dependencies';
import { describeMissingPrograms, RunDiagnosis } from '../execution/diagnosis';
import { listRequiredPrograms } from '../execution/programs';
import { type CheckCommand, CommandNotRunError, type CommandRunner } from '../execution/runner';
import { listLostFolders } from '../execution/scratch-copy';
import { passOrFail, ungraded } from '../finding';
import { type CheckOf, DEFAULT_TIMEOUT_SECONDS } from '../shared/rubric';
import type { Finding } from '../shared/verdict';

/** `isCondition`: the check is a `when`, which a correct delivery may fail. */
export async function checkCommand(
  { run: script, timeout = DEFAULT_TIMEOUT_SECONDS }: CheckOf<'command'>,
  delivery: Folder,
  runner: CommandRunner,
  isCondition: boolean,
): Promise<Finding> {
  const unsupported = checkCommandSupport();
  if (unsupported) return ungraded(unsupported);
  const job = { run: script, timeout };
  try {
    const required = listRequiredPrograms(script).filter((name) => !runner.knownPrograms.has(name));
    const absent = isProgram(findBash()) ? await runner.findMissingPrograms(required, false) : ['bash'];
    if (absent.length > 0) return ungraded(describeMissingPrograms(absent));
    for (const name of required) runner.knownPrograms.add(name);

    const run = await runner.execute(job, delivery);
    const cause = await new RunDiagnosis(runner, job, run).findExternalCause(!isCondition);
    if (cause !== undefined) return ungraded(`${cause}\n${run.evidence}`);
    const passes = run.exitCode === 0;
    const lost = passes ? [] : listLostFolders(delivery, runner.environment);
    return passOrFail(passes, run.evidence + (lost.length > 0 ? `\nThe library does not keep ${listSome(lost)}.` : ''));
  } catch (error) {
    if (error instanceof CommandNotRunError) return ungraded(`The command was not run. ${error.message}`);
    throw error;
  }
}

/** Launches the command once, and looks no further for the cause of a failure than its exit code. */
export async function runCommandOnce(job: CheckCommand, delivery: Folder, runner: CommandRunner): Promise<Finding> {
  try {
    const run = await runner.execute(job, delivery);
    const absent = run.exitCode === 127 ? parseMissingPrograms(run) : undefined;
    const programs = absent ? [...absent.onMachine, ...absent.installed] : [];
    if (programs.length > 0) return ungraded(`${describeMissingPrograms(programs)}\n${run.evidence}`);
    return passOrFail(run.exitCode === 0, run.evidence);
  } catch (error) {
    if (error instanceof CommandNotRunError) return ungraded(`The command was not run. ${error.message}`);
    throw error;
  }
}
