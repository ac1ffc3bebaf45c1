// What the Background's model is shown, as labelled blocks that it can cite.
import { clip } from '../../../lib/words';
import type { Citation } from '../shared/drafts';
import { type BeforeCut, quotableTextByRequest } from './before-cut';

/** Enough of a selection or a rejected plan to tell what the person's words point to. */
const MAX_CONTEXT_LENGTH = 2000;

export interface Source {
  /** The text that the model is shown. */
  shown: string;
  /** What a statement that is in force may quote. One that is left out may also quote `shown`. */
  binding: string;
  /** The user's own words. */
  own?: string;
  /** The task's agent can read it for itself. */
  inWorkspace?: boolean;
  place: Omit<Citation, 'quote'>;
}

const renderRequest = ({ text, context }: BeforeCut['cut']): string[] => [
  ...context.map(
    (part) => `Came with it, not the person's words (${part.kind}): ${clip(part.text, MAX_CONTEXT_LENGTH)}`,
  ),
  `Person: ${text}`,
];

export function collectSources({ turns, memory, earlier }: BeforeCut): Map<string, Source> {
  const sources = new Map<string, Source>();
  for (const { path, text, inWorkspace } of memory) {
    const note = inWorkspace ? 'In the workspace, so the new agent gets it anyway' : 'Outside the workspace';
    const label = sources.has(`file ${path}`) ? `file ${path} ${sources.size + 1}` : `file ${path}`;
    sources.set(label, { shown: `${note}:\n${text}`, binding: text, inWorkspace, place: { file: path } });
  }
  earlier.forEach(({ title, n, text }, at) => {
    const shown = `Person, in request ${n} of ${title}: ${text}`;
    sources.set(`earlier session ${at + 1}`, { shown, binding: text, place: { session: { title, request: n } } });
  });
  const quotableTexts = quotableTextByRequest(turns);
  for (const turn of turns) {
    const { n, text, answers, approvedPlans, changedFiles, reply } = turn;
    const shown = [
      ...renderRequest(turn),
      ...answers.map(({ question, answer }) => `Agent asked: ${question}\nPerson answered: ${answer}`),
      ...approvedPlans.map((plan) => `Person approved this plan: ${plan}`),
    ].join('\n');
    sources.set(`request ${n}`, { shown, binding: quotableTexts.get(n) ?? text, own: text, place: { request: n } });
    const replied = `Agent, having changed ${changedFiles ? 'files' : 'no file'}: ${reply}`;
    sources.set(`reply ${n}`, { shown: replied, binding: reply, place: { reply: n } });
  }
  return sources;
}

/** The request at the cut comes last, and is no source: no statement can rest on it. */
export function renderSources(sources: Map<string, Source>, cut: BeforeCut['cut']): string {
  const blocks = [...sources].map(([label, { shown }]) => `[${label}]\n${shown}`);
  return [...blocks, [`[request ${cut.n}, at the cut]`, ...renderRequest(cut)].join('\n')].join('\n\n');
}
