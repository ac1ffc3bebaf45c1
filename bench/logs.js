// Replay and import of long logs, each as a whole run of the command.
import fs from 'node:fs';
import path from 'node:path';
import { AGENTS, SHAPES, writeBigLog } from './big-log.js';
import { cutpoint, inScratch, inTurns, run } from './measure.js';

const MB = 1024 * 1024;
const READ_AND_PARSE = `for (const line of fs.readFileSync(process.argv[1], 'utf8').split('\\n')) line && JSON.parse(line)`;

/** The project is moved, so that its files can be proved and the proofs are measured too. */
export function bigSession(folder, sizes) {
  const { log, project, requests } = writeBigLog(folder, sizes);
  fs.renameSync(project, `${project}-today`);
  return { log, requests, options: ['--project', `${project}-today`] };
}

function commandsOn(folder, env, bytes, kind) {
  const { log, requests, options } = bigSession(path.join(folder, String(bytes)), { bytes, ...kind });
  const fresh = (name) => fs.mkdtempSync(path.join(folder, name));
  return {
    parse: () => run(process.execPath, ['-e', READ_AND_PARSE, log], env),
    replay: () => cutpoint(['replay', log, '--at', requests, '--out', fresh('out'), ...options], env),
    import: () => cutpoint(['import', log, '--library', fresh('library'), ...options], env),
  };
}

/** One log at a time, so that only one is on the disk. */
export async function measureShapes() {
  const measured = [];
  for (const agent of Object.keys(AGENTS)) {
    for (const shape of Object.keys(SHAPES)) {
      const times = await inScratch((folder, env) => {
        const { parse, replay } = commandsOn(folder, env, 200 * MB, { agent, shape });
        return inTurns(3, { parse: () => parse().time, replay: () => replay().time });
      });
      measured.push({ agent, shape, ...times });
    }
  }
  return measured;
}

export function measureLongLog() {
  return inScratch((folder, env) => {
    const [long, short] = [200 * MB, 20 * MB].map((bytes) => commandsOn(folder, env, bytes));
    return inTurns(5, {
      parse: () => long.parse().time,
      replay: () => long.replay().time,
      import: () => long.import().time,
      shortReplay: () => short.replay().time,
      shortImport: () => short.import().time,
    });
  });
}

/** In megabytes. */
export function measureMemory() {
  return inScratch((folder, env) => {
    const huge = commandsOn(folder, env, 1024 * MB);
    return { replay: huge.replay().megabytes, import: huge.import().megabytes };
  });
}
