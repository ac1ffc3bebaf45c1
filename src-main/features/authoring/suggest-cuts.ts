// Suggests the best cuts of one session or of the library: ranks the requests, replays the best, and titles them.
import { z } from 'zod';
import { version } from '../../../package.json';
import { isSkippable } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { LlmError } from '../../platform/llm/model';
import type { LlmUsage } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { countCertainties } from '../replay/shared/file-tree';
import { listUpgradedSessions } from '../sessions/store/upgrade';
import { listTasksAtCuts } from '../tasks/task-numbers';
import { openSession, type OpenSession, SessionInput } from '../workspaces/open-session';
import { DrafterInput, openDrafter } from './draft-task';
import { compareCutCandidates, nameCut, rankCutCandidates, SOUNDNESS_POINTS, withSoundness } from './rank-cuts';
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

/** Replaying a cut is slow, so only those that can still reach the top are replayed. */
async function pickBest(
  ranked: CutSuggestion[],
  limit: number,
  weigh: (suggestion: CutSuggestion) => Promise<CutSuggestion>,
): Promise<CutSuggestion[]> {
  const weighed: CutSuggestion[] = [];
  for (let from = 0; from < ranked.length; from += limit) {
    const threshold = weighed.sort(compareCutCandidates)[limit - 1]?.score ?? -Infinity;
    const contenders = ranked.slice(from, from + limit).filter(({ score }) => score + SOUNDNESS_POINTS > threshold);
    // Session by session, since only a few stay open.
    for (const cut of contenders.sort((a, b) => a.session.localeCompare(b.session))) weighed.push(await weigh(cut));
  }
  return weighed.sort(compareCutCandidates).slice(0, limit);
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
  const warnings = new Set<string>();

  const found: Omit<CutSuggestion, 'tasks'>[] = given
    ? rankCutCandidates(given.session).map((cut) => ({ ...cut, session: input.session ?? '' }))
    : [];
  const stored = given ? [] : await listUpgradedSessions(engine.library, progress);
  for (const [at, { id, title, revision }] of stored.entries()) {
    progress.report(`Reading ${title}`, at / stored.length);
    try {
      const candidates = await loadCachedCandidates(engine.library, id, `${version} ${revision}`, async () =>
        rankCutCandidates((await open(id)).session),
      );
      for (const candidate of candidates) found.push({ ...candidate, session: id });
    } catch (error) {
      if (!isSkippable(error)) throw error;
      warnings.add(`Session ${id} was left out: ${error.message}`);
    }
  }

  const ranked = found.sort(compareCutCandidates).map((cut): CutSuggestion => ({
    ...cut,
    tasks: tasks.flatMap(({ id, session, request }) => (session === cut.session && request === cut.request ? id : [])),
  }));
  const suggestions = await pickBest(ranked, input.limit, async (cut) => {
    progress.report(`Replaying request ${cut.request} of ${cut.session}`);
    try {
      const { files } = await (await open(cut.session)).workspace(cut.request);
      return withSoundness(cut, countCertainties(cut.request, files));
    } catch (error) {
      if (!isSkippable(error)) throw error;
      warnings.add(`The workspace of ${cut.session} was not weighed: ${error.message}`);
      return cut;
    }
  });

  try {
    for (const [at, cut] of suggestions.entries()) {
      if (!model) break;
      progress.report('Naming the cuts', at / suggestions.length);
      Object.assign(cut, await nameCut((await open(cut.session)).session, cut.request, model, progress.signal));
    }
  } catch (error) {
    if (!(error instanceof LlmError)) throw error;
    warnings.add(`Some cuts have no title or stages. ${error.message}`);
  }
  return { suggestions, total: ranked.length, warnings: [...warnings], usage: model?.usage() };
}
