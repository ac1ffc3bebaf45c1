// The Background as a model drafts it. Code checks every citation, and what fails is left out.
import { z } from 'zod';
import type { Progress } from '../../../lib/progress';
import { oneLine } from '../../../lib/words';
import { LlmError, type Model } from '../../../platform/llm/model';
import { estimateTokens, maskAndSplit } from '../../../platform/llm/tokens';
import { maskSecrets } from '../../../platform/secrets/secrets';
import { askWithOneCorrection } from '../ask-with-correction';
import { containsQuote } from '../language/words';
import { type BackgroundDraft, type Citation, type DraftStatement, LEFT_OUT_REASONS } from '../shared/drafts';
import type { BeforeCut } from './before-cut';
import { collectSources, renderSources, type Source, SPEAKER_LABEL } from './sources';
import { withSourceNote } from './track-rules';

const PROMPT = 'background.v4';

const Answer = z.object({
  statements: z.array(
    z.object({
      text: z.string(),
      state: z.enum(['in-force', 'superseded', 'finished', 'plan', 'given', 'unsure']),
      endedIn: z.number().nullable(),
      citations: z.array(z.object({ source: z.string(), quote: z.string() })),
    }),
  ),
});
type Drafted = z.infer<typeof Answer>['statements'][number];

/** A model may copy the label that says who spoke along with the words. That is no reason to ask it again. */
const withoutSpeakers = (statement: Drafted): Drafted => ({
  ...statement,
  citations: statement.citations.map(({ source, quote }) => ({ source, quote: quote.replace(SPEAKER_LABEL, '') })),
});

const isQuotedFrom = async (text: string, quote: string): Promise<boolean> =>
  containsQuote(text, quote) || containsQuote(await maskSecrets(text), quote);

async function findCitationError(
  { text, state, citations }: Drafted,
  sources: Map<string, Source>,
): Promise<string | undefined> {
  if (text.trim() === '') return 'A statement is empty.';
  if (citations.length === 0) return `“${oneLine(text)}” cites nothing.`;
  const binding: Source[] = [];
  let unbound: string | undefined;
  for (const { source, quote } of citations) {
    const found = sources.get(source);
    if (!found) return `There is no “${oneLine(source)}” before the cut.`;
    const denial = found.place.reply ? 'the agent did not say' : 'the person neither said nor accepted';
    const error = `In ${source}, ${denial} “${oneLine(quote, 160)}”.`;
    if (await isQuotedFrom(found.binding, quote)) binding.push(found);
    // What came with a request, such as a selection, may explain a rule. It cannot set one alone.
    else if (await isQuotedFrom(found.shown, quote)) unbound ??= error;
    else return error;
  }
  if (state !== 'in-force') return undefined;
  const proposedIn = Math.min(...binding.map(({ place }) => place.reply ?? Infinity));
  if (proposedIn === Infinity) return binding.length > 0 ? undefined : unbound;
  const accepts = ({ place: { request = 0 }, hasAnswers }: Source): boolean =>
    request > proposedIn || (request === proposedIn && hasAnswers === true);
  if (binding.some(accepts)) return undefined;
  const remedy = 'Cite that request, or only the person’s own words if they set the rule.';
  return `“${oneLine(text)}” cites the agent's reply ${proposedIn}, but no later request that accepted it. ${remedy}`;
}

function toStatement({ text, citations: given }: Drafted, sources: Map<string, Source>): DraftStatement {
  const citations = given.map(({ source, quote }): Citation => ({ ...sources.get(source)?.place, quote }));
  const said = citations.flatMap(({ request }) => request ?? []);
  const proposed = citations.flatMap(({ reply }) => reply ?? []);
  const requests = [...new Set(said.length > 0 ? said : proposed)].sort((a, b) => a - b);
  const own = given.some(({ source, quote }) => containsQuote(sources.get(source)?.own ?? '', quote));
  const statement = { text: text.trim(), requests, citations };
  if (requests.length > 0) return { ...statement, origin: own && proposed.length === 0 ? 'request' : 'proposal' };
  if (citations[0]?.file) return { ...statement, origin: 'memory' };
  return { ...statement, origin: citations[0]?.session ? 'earlier-session' : 'request' };
}

export async function draftBackgroundWithLlm(
  beforeCut: BeforeCut,
  model: Model,
  progress: Progress,
): Promise<BackgroundDraft> {
  const sources = collectSources(beforeCut);
  const material = renderSources(sources, beforeCut.cut);
  const room = model.maxInputTokens(PROMPT);
  // A third of the context window is reserved for the statements that each part passes on to the next.
  const parts = await maskAndSplit(material, estimateTokens(material) <= room ? room : Math.floor((2 * room) / 3));
  let drafted: Drafted[] = [];
  let label = '';
  for (const [at, part] of parts.entries()) {
    progress.report('Drafting the Background', at / parts.length);
    const input = at === 0 ? part : `Drafted so far: ${JSON.stringify(drafted)}\n\n${label}, continued\n${part}`;
    if (estimateTokens(input) > room) {
      const remedy = 'Use a model with a larger window, or draft without one.';
      throw new LlmError('too-long', `This session has more rules than ${model.name} can hold. ${remedy}`);
    }
    const question = { prompt: PROMPT, input, schema: Answer, signal: progress.signal };
    const answer = await askWithOneCorrection(model, question, ({ statements }) =>
      statements.map((statement) => findCitationError(withoutSpeakers(statement), sources)),
    );
    drafted = answer.statements.map(withoutSpeakers);
    label = part.match(/^\[(?:request|reply|file|earlier session) .+\]$/gm)?.at(-1) ?? label;
  }

  const draft: BackgroundDraft = { statements: [], leftOut: [], model: model.name, warnings: [] };
  for (const entry of drafted) {
    const statement = toStatement(entry, sources);
    const error = await findCitationError(entry, sources);
    const endedIn = [...beforeCut.turns, beforeCut.cut].find(({ n }) => n === entry.endedIn)?.n;
    const isGiven = entry.citations.every(({ source }) => sources.get(source)?.inWorkspace);
    const state = entry.state === 'in-force' && isGiven ? 'given' : entry.state;
    if (error) {
      draft.leftOut.push({ ...statement, citations: [], reason: 'unsupported', why: error });
      draft.warnings.push(`A statement of the model's was left out. ${error}`);
    } else if (state === 'in-force') draft.statements.push(withSourceNote(statement));
    else {
      const why = `${LEFT_OUT_REASONS[state]}${endedIn ? ` at request ${endedIn}` : ''}, in the model's reading.`;
      draft.leftOut.push({ ...withSourceNote(statement), reason: state, why, endedIn });
    }
  }
  return draft;
}
