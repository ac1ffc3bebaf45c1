// How soon the command answers, beside the start of a bare `node`.
import { CLI, inScratch, inTurns, run } from './measure.js';
import { ratio } from './rows.js';

const ROUNDS = 31;

export function rows() {
  return inScratch(async (_folder, env) => {
    const timed = (args) => () => run(process.execPath, args, env).time;
    const { bare, version, help } = await inTurns(ROUNDS, {
      bare: timed(['-e', '0']),
      version: timed([CLI, '--version']),
      help: timed([CLI, '--help']),
    });
    return [
      ratio('cutpoint --version, against a bare node', [version, bare], 2),
      ratio('cutpoint --help, against a bare node', [help, bare], Infinity),
    ];
  });
}
