// Runs one episode of a study: an agent in the sandbox buys measurements from a local server and hands in a table.
import path from 'node:path';
import { badInput, CutpointError, errorMessage } from '../../../lib/errors';
import { removeScratch } from '../../../lib/node/disk';
import { type Folder, toContent, toFileEntry, toFolder } from '../../../platform/folders/folder';
import { writeEntries } from '../../../platform/folders/write-folder';
import type { JobProgress } from '../../../platform/jobs';
import { type Library, newId } from '../../../platform/library/library';
import { shellQuote } from '../../../platform/sandbox/process';
import { makeScratch, type SandboxPolicy, WORKSPACE_FOLDER } from '../../../platform/sandbox/sandbox';
import { KeyMasker } from '../../../platform/secrets/key-masker';
import { prepareLaunch } from '../../agents/launch';
import { formatMcpSettings } from '../../agents/presets/preset';
import { runAgent, type RunAgentInput } from '../../agents/run-agent';
import { DEFAULT_MINUTES, type Setup } from '../../agents/shared/setup';
import type { GroundTruth } from '../estimation/values';
import type { Episode, Study } from '../shared/study';
import command from './cutpoint-study.sh?raw';
import { EpisodeGame } from './game';
import { buildEpisodeInstruction } from './instruction';
import { type EpisodeServer, type MoveHandler, serveEpisode } from './server';
import { saveEpisode, saveEpisodeOutput } from './store';

const MAX_REFUSALS = 50;

export interface EpisodeInput {
  study: Study;
  /** A copy, so that changes to the study cannot affect a running episode. */
  reference: GroundTruth;
  setup: Setup;
  budget: number;
  workflow?: { code: Folder; data: [name: string, size: number][] };
  policy: SandboxPolicy;
  warnings: string[];
  changed: () => void;
}

/** Opens the episode's port to the agent, and gives it the `cutpoint-study` command and the MCP server's settings. */
async function prepareAgentTools(
  setup: Setup,
  { port, token }: EpisodeServer,
  folder: string,
): Promise<Pick<RunAgentInput, 'launch' | 'extras'>> {
  const url = `http://127.0.0.1:${port}`;
  const tools = { name: 'study', url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } };
  const script = command.replace('{port}', `${port}`).replace('{token}', token);
  const program = { kind: 'file', content: toContent(script), executable: true } as const;
  // Some agents run each command in a login shell, which may reset PATH.
  const files = { '.profile': `PATH=${shellQuote(folder)}:"$PATH"\n` };
  writeEntries(
    toFolder([
      ['cutpoint-study', program],
      ['mcp.json', toFileEntry(formatMcpSettings(tools))],
    ]),
    folder,
  );
  const launch = await prepareLaunch({ ...setup, ports: [...setup.ports, port] }, [], tools);
  const env = {
    CUTPOINT_STUDY_URL: url,
    CUTPOINT_STUDY_TOKEN: token,
    CUTPOINT_STUDY_MCP: path.join(folder, 'mcp.json'),
  };
  return {
    launch: { ...launch, files: { ...launch.files, ...files }, keys: new KeyMasker([...launch.keys.values, token]) },
    extras: { readable: [folder], programs: [folder], env },
  };
}

/** Rejects only when it is cancelled or the library cannot be written. Other errors are saved on the episode. */
export async function runEpisode(library: Library, input: EpisodeInput, progress: JobProgress): Promise<Episode> {
  const { study, reference, setup, budget, workflow, policy } = input;
  const game = new EpisodeGame(reference, budget);
  const minutes = setup.minutes ?? DEFAULT_MINUTES;
  const started = Date.now();
  const episode: Episode = {
    ...{ id: newId('e'), study: study.id, setup, budget, view: workflow ? 'code' : 'options', sandboxed: !policy.off },
    ...{ state: 'running', started, bought: [], values: reference.values, refusals: [], warnings: input.warnings },
  };
  const scratch = makeScratch();
  const save = (changes: Partial<Episode>, isRunning = true): void => {
    const claim = isRunning ? { job: progress.job, scratch } : undefined;
    saveEpisode(library, Object.assign(episode, game.record(), changes), claim);
    input.changed();
  };

  let keys = new KeyMasker([]);
  const referee: MoveHandler = (move) => {
    const before = game.status();
    try {
      move(game);
    } catch (error) {
      if (!(error instanceof CutpointError)) throw error;
      if (episode.refusals.length < MAX_REFUSALS) save({ refusals: [...episode.refusals, keys.mask(error.message)] });
      return { accepted: false, text: JSON.stringify({ error: `${error.message} Nothing was changed.` }) };
    }
    const receipt = game.status();
    // An accepted table counts from this moment, even if the agent then crashes.
    if (receipt.closed !== before.closed) save({ state: 'valid', score: game.score() });
    else if (receipt.creditsLeft !== before.creditsLeft) save({});
    const secondsLeft = Math.max(0, Math.floor(minutes * 60 - (Date.now() - started) / 1000));
    return { accepted: true, text: JSON.stringify({ ...receipt, secondsLeft }) };
  };

  const unlessValid = (otherwise: Partial<Episode>): Partial<Episode> => (episode.state === 'valid' ? {} : otherwise);
  let server: EpisodeServer | undefined;
  try {
    save({});
    server = await serveEpisode(referee);
    writeEntries(workflow?.code ?? toFolder(), path.join(scratch, WORKSPACE_FOLDER));
    const tools = await prepareAgentTools(setup, server, path.join(scratch, 'tools'));
    ({ keys } = tools.launch);
    const instruction = buildEpisodeInstruction(study, game, minutes, workflow?.data);
    const onOutput = (text: string): void => saveEpisodeOutput(library, episode.id, text);
    const run = await runAgent(library, { ...tools, setup, policy, scratch, instruction, minutes, onOutput }, progress);
    server.close();
    if ('error' in run) throw badInput(run.error);
    const error = run.failure;
    const warnings = [...input.warnings, ...run.warnings, ...run.log.warnings];
    const result = unlessValid(error ? { state: 'error', error } : { state: 'invalid', score: game.score() });
    save({ ...run.facts, session: run.log.id, warnings, ...result }, false);
  } catch (error) {
    save(
      unlessValid(progress.signal.aborted ? { state: 'cancelled' } : { state: 'error', error: errorMessage(error) }),
      false,
    );
    progress.signal.throwIfAborted();
  } finally {
    server?.close();
    removeScratch(scratch);
  }
  return episode;
}
