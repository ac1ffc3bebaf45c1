// Runs the command line, and sets the exit status however it ends.
import { CommanderError } from 'commander';
import { EXIT } from '../../cli/command';
import { reportFailure } from '../../cli/run';
import { createProgram } from './program';

// Node would exit with 1, which means that a delivery failed.
process.on('uncaughtException', (error) => process.exit(reportFailure(error)));
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may stop early. Any other failed write has lost output.
    if (error.code !== 'EPIPE') process.exit(stream === process.stdout ? reportFailure(error) : EXIT.internal);
  });
}

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
    else process.exitCode = reportFailure(error);
  });
