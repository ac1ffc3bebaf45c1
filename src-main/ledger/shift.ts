// One run of a setup on a work package, in the sandbox. It gives the setup's answer and its log, with keys masked.
import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../model/errors';
import { AGENT_INPUTS, BODY_BYTES } from '../model/ledger/inputs';
import { DEFAULT_MINUTES, type Setup } from '../model/suite';
import { count } from '../model/words';
import { isWithin, realPath, removeScratch } from '../platform/disk';
import { fileOf, folderOf } from '../platform/folder';
import { openLibrary } from '../platform/library/library';
import { withGpus } from '../platform/sandbox/gpus';
import { limitsOf } from '../platform/sandbox/limits';
import { makeScratch, runSandboxed, type SandboxPolicy, WORKSPACE } from '../platform/sandbox/sandbox';
import { decodeText } from '../platform/text';
import { writeEntries } from '../platform/write-folder';
import { keepAgentLog } from '../rollouts/agent-log';
import { presetOf } from '../rollouts/agents';
import { Keys, secretsInLogin } from '../rollouts/keys';
import { launchOf } from '../rollouts/launch';
import { Listener } from '../rollouts/listener';
import { keptFiles } from '../sessions/log-copy';
import { wholeFile } from '../sessions/log-files';
import { getSession } from '../sessions/store';
import { ANSWER_FILE } from './instruction';
import type { Upload } from './uploads';

const OUTPUT_LIMIT = 256 * 1024 * 1024;
const SHOWN_IN_FAULT = 1000;

export interface Job {
  id: string;
  setup: Setup;
  instruction: string;
  policy: SandboxPolicy;
  /** The setup works in a copy of it. */
  workspace?: string;
  /** The worked copy is saved in here, under the package's id. */
  keep?: string;
}

export interface Shift {
  /** One of these two is set. */
  answer?: object;
  fault?: string;
  upload?: Upload;
  kept?: string;
  warnings: string[];
}

/** The setup could have put a link there, to any file that this process can read. */
function readPlain(file: string, most: number): string | undefined {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  return stat?.isFile() && stat.size <= most ? decodeText(fs.readFileSync(file)) : undefined;
}

function answerIn(cwd: string, keys: Keys): { answer: object } | { fault: string } {
  const text = readPlain(path.join(cwd, ANSWER_FILE), BODY_BYTES);
  if (text === undefined) return { fault: `The setup left no ${ANSWER_FILE} that could be read.` };
  try {
    const answer: unknown = JSON.parse(keys.mask(text));
    return answer?.constructor === Object ? { answer } : { fault: `${ANSWER_FILE} holds no JSON object.` };
  } catch (error) {
    return { fault: `${ANSWER_FILE} is not JSON: ${messageOf(error)}` };
  }
}

/** An import into a throwaway library finds the log, masks it, and tells which files belong with it. */
async function uploadOf(
  scratch: string,
  home: string,
  keys: Keys,
  signal: AbortSignal,
): Promise<Pick<Shift, 'upload' | 'warnings'>> {
  const library = openLibrary(path.join(scratch, 'library'));
  try {
    const { id, warnings } = await keepAgentLog(library, home, keys, { signal, report: () => undefined });
    if (!id) return { warnings };
    const { log } = getSession(library, id);
    const files = keptFiles(library, id, log);
    // The server takes no hidden names, so the folder that the agent made in its home loses its dot.
    const nameOf = (file: string): string =>
      path
        .relative(home, file)
        .replaceAll(path.sep, '/')
        .replace(/(^|\/)\./g, '$1');
    const entryOf = (file: string): Upload['companions'][number] => ({
      name: nameOf(file),
      text: wholeFile(files, file).toString(),
    });
    const others = files.all.filter((file) => file !== log);
    const fits = (entry: Upload['companions'][number], file: string): boolean =>
      AGENT_INPUTS.attach.shape.name.safeParse(entry.name).success &&
      Buffer.byteLength(entry.text) === files.size(file) &&
      !entry.text.includes('\ufffd');
    const companions = others.flatMap((file) => [entryOf(file)].filter((entry) => fits(entry, file)));
    if (companions.length < others.length)
      warnings.push(`The session is attached without ${count(others.length - companions.length, 'side file')}.`);
    const { name, text } = entryOf(log);
    return { upload: { log: text, name, companions }, warnings };
  } finally {
    library.db.close();
  }
}

/** Links stay links, and what holds answers or tokens stays behind. */
function copyFolder(from: string, to: string, without: string[]): void {
  const filter = (source: string): boolean => {
    const stat = fs.lstatSync(source);
    return !without.includes(source) && (stat.isFile() || stat.isDirectory() || stat.isSymbolicLink());
  };
  fs.cpSync(from, to, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    mode: fs.constants.COPYFILE_FICLONE,
    filter,
  });
}

/** Another ledger's package may have had the same id. */
function freePlace(wanted: string): string {
  let place = wanted;
  for (let n = 2; fs.lstatSync(place, { throwIfNoEntry: false }); n++) place = `${wanted}-${n}`;
  return place;
}

export async function workOn(
  { id, setup, instruction, policy, workspace, keep }: Job,
  signal: AbortSignal,
): Promise<Shift> {
  const scratch = makeScratch();
  try {
    const cwd = path.join(scratch, WORKSPACE);
    const home = path.join(scratch, 'home');
    const input = path.join(scratch, 'instruction.md');
    const launch = await launchOf(setup);
    fs.mkdirSync(cwd);
    if (workspace) {
      const inside = policy.hidden.filter((place) => place !== workspace && isWithin(workspace, place));
      copyFolder(workspace, cwd, [...inside, path.join(workspace, ANSWER_FILE), ...(keep ? [realPath(keep)] : [])]);
    }
    writeEntries(folderOf(Object.entries(launch.files).map(([name, text]) => [name, fileOf(text)])), home);
    fs.writeFileSync(input, instruction);

    const listener = new Listener(launch.keys, presetOf(setup));
    const own: SandboxPolicy = {
      ...policy,
      workplace: cwd,
      limits: limitsOf(setup),
      allowed: launch.allowed,
      variables: launch.variables,
      network: launch.network,
    };
    const outcome = await runSandboxed(
      {
        command: launch.command,
        cwd,
        writable: [cwd, home],
        readable: [input],
        env: { ...launch.env, HOME: home, CUTPOINT_INSTRUCTION: input, CUTPOINT_ANSWER: path.join(cwd, ANSWER_FILE) },
        input,
        onOutput: (chunk, stream) => listener.add(chunk, stream),
        outputLimit: OUTPUT_LIMIT,
        timeoutMs: (setup.minutes ?? DEFAULT_MINUTES) * 60_000,
        signal,
      },
      setup.gpus ? withGpus(own) : own,
    );
    listener.end();
    if (outcome.state === 'could-not-start')
      return { fault: `The setup was not started. ${outcome.reason}`, warnings: [] };

    // The agent may have logged in anew, and the new keys are as secret as the old.
    const login = launch.login && readPlain(path.join(home, launch.login), BODY_BYTES);
    const keys = new Keys([...launch.keys.values, ...(login ? secretsInLogin(login) : [])]);
    const found = answerIn(cwd, keys);
    const ending = outcome.state === 'exited' ? `It exited with ${outcome.exitCode}.` : 'It was stopped at its limit.';
    const output = keys.mask(listener.shown.text()).trim().slice(-SHOWN_IN_FAULT).toWellFormed();
    const kept = keep && freePlace(path.join(realPath(keep), id));
    if (kept) copyFolder(cwd, kept, []);
    return {
      ...('fault' in found ? { fault: `${found.fault} ${ending}\n${output}`.trim() } : found),
      ...(await uploadOf(scratch, home, keys, signal)),
      kept,
    };
  } finally {
    removeScratch(scratch);
  }
}
