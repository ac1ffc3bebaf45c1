// Suggests the best cuts of one session or of the library: ranks the requests, and titles the best.
import { z } from 'zod';
import { isSkippable } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { LlmError } from '../../platform/llm/model';
import type { LlmUsage } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { countCertainties } from '../replay/shared/file-tree';
import { loadSession, type StoredSession } from '../sessions/store/store';
import { listUpgradedSessions } from '../sessions/store/upgrade';
import { listTasksAtCuts } from '../tasks/task-numbers';
import { openSession, type OpenSession, SessionInput } from '../workspaces/open-session';
import { DrafterInput, openDrafter } from './draft-task';
import { nameCut } from './name-cut';
import { compareCutCandidates, rankCuts, type RankedCut, scoreWorkUnits, withSoundness } from './rank-cuts';
import type { CutSuggestion } from './shared/drafts';
import { loadCachedCandidates } from './store';

export const SuggestInput = SessionInput.partial().extend({
  limit: z.int().positive().default(10),
  ...DrafterInput.shape,
});

export interface Suggestions {
  suggestions: CutSuggestion[];
  /** How many requests were candidates. */
  total: number;
  warnings: string[];
  usage?: LlmUsage;
}

/** Raised whenever sessions are scored differently, so that cached scores are not used. */
const SCORING_VERSION = 2;

/** The one ranking of the library's work units, for `suggest` and `mine` alike. */
export async function rankStoredSessions(
  { library }: Engine,
  sessions: StoredSession[],
  progress: Progress,
): Promise<{ ranked: RankedCut[]; warnings: string[] }> {
  const found: RankedCut[] = [];
  const warnings: string[] = [];
  for (const [at, stored] of sessions.entries()) {
    const { id, title, revision } = stored;
    progress.report(`Reading ${title}`, at / sessions.length);
    try {
      const candidates = await loadCachedCandidates(library, id, `${SCORING_VERSION} ${revision}`, async () =>
        scoreWorkUnits(await loadSession(library, stored)),
      );
      for (const candidate of candidates) found.push({ ...candidate, session: id });
    } catch (error) {
      if (!isSkippable(error)) throw error;
      warnings.push(`Session ${id} was left out: ${error.message}`);
    }
  }
  return { ranked: rankCuts(found), warnings };
}

/** Only for the cuts of one session, which share a replay. Each session's takes about a second. */
async function weighWorkspace(
  open: OpenSession,
  cut: CutSuggestion,
  warnings: Set<string>,
  progress: Progress,
): Promise<CutSuggestion> {
  progress.report(`Replaying request ${cut.request}`);
  try {
    const { files } = await open.workspace(cut.request);
    return withSoundness(cut, countCertainties(cut.request, files));
  } catch (error) {
    if (!isSkippable(error)) throw error;
    warnings.add(`The workspace of ${cut.session} was not weighed: ${error.message}`);
    return cut;
  }
}

export async function suggestCuts(
  engine: Engine,
  input: z.infer<typeof SuggestInput>,
  progress: Progress,
): Promise<Suggestions> {
  const model = openDrafter(engine, input);
  const given =
    input.session === undefined ? undefined : await openSession(engine, { ...input, session: input.session }, progress);
  const open = async (session: string): Promise<OpenSession> => given ?? openSession(engine, { session });
  const library = given ? engine.existingLibrary : engine.library;
  const tasks = library ? await listTasksAtCuts(library) : [];
  const scoreGiven = ({ session }: OpenSession): RankedCut[] =>
    scoreWorkUnits(session).map((cut) => ({ ...cut, session: input.session ?? '' }));
  const ranking = given
    ? { ranked: rankCuts(scoreGiven(given)), warnings: [] }
    : await rankStoredSessions(engine, await listUpgradedSessions(engine.library, progress), progress);
  const { ranked } = ranking;
  const warnings = new Set<string>(ranking.warnings);

  const suggestions: CutSuggestion[] = [];
  for (const { files, sketch, duplicate, ...found } of ranked.slice(0, input.limit)) {
    const own = tasks.filter(({ session, request }) => session === found.session && request === found.request);
    const cut = { ...found, tasks: own.map(({ id }) => id) };
    suggestions.push(given ? await weighWorkspace(given, cut, warnings, progress) : cut);
  }
  suggestions.sort(compareCutCandidates);

  try {
    for (const [at, cut] of suggestions.entries()) {
      if (!model) break;
      progress.report('Naming the cuts', at / suggestions.length);
      Object.assign(cut, await nameCut((await open(cut.session)).session, cut, model, progress.signal));
    }
  } catch (error) {
    if (!(error instanceof LlmError)) throw error;
    warnings.add(`Some cuts have no title or stages. ${error.message}`);
  }
  return { suggestions, total: ranked.length, warnings: [...warnings], usage: model?.usage() };
}
