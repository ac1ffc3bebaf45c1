// What the Background's model is shown, as labelled blocks that it can cite.
import { clip } from '../../../lib/words';
import type { Citation } from '../shared/drafts';
import { type BeforeCut, type DialogueTurn, quotableTextByRequest } from './before-cut';
import type { UserAnswer } from './dialogue';

/** Enough of a selection or a rejected plan to tell what the person's words point to. */
const MAX_CONTEXT_LENGTH = 2000;
const MAX_REMARK_LENGTH = 4000;

/** What a line of a block opens with. */
export const SPEAKER_LABEL = /^(?:Person(?: answered| approved this plan)?|Agent asked|(?:Person|Agent), [^:\n]+): /;

export interface Source {
  /** The text that the model is shown. */
  shown: string;
  /** What a statement that is in force has to quote. Its other citations may quote `shown`. */
  binding: string;
  /** The user's own words. */
  own?: string;
  /** The person answered a question or approved a plan within the turn, and so could accept what the agent said in it. */
  hasAnswers?: boolean;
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

function renderAnswer({ question, answer, option }: UserAnswer): string {
  const described = option ? `\nThe agent had described that option so: ${option}` : '';
  return `Agent asked: ${question}\nPerson answered: ${answer}${described}`;
}

function renderReply({ remarks, reply, changedFiles, committed, isUnfinished }: DialogueTurn): string {
  const state = `${committed ? ' and committed' : ''}${isUnfinished ? ', and still at work' : ''}`;
  return [
    ...remarks.map((remark) => `Agent, earlier in the turn: ${clip(remark, MAX_REMARK_LENGTH)}`),
    `Agent, having changed ${changedFiles ? 'files' : 'no file'}${state}: ${reply}`,
  ].join('\n');
}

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
    const { n, text, answers, approvedPlans, remarks, reply } = turn;
    const shown = [
      ...renderRequest(turn),
      ...answers.map(renderAnswer),
      ...approvedPlans.map((plan) => `Person approved this plan: ${plan}`),
    ].join('\n');
    const binding = quotableTexts.get(n) ?? text;
    const hasAnswers = answers.length + approvedPlans.length > 0;
    sources.set(`request ${n}`, { shown, binding, own: text, hasAnswers, place: { request: n } });
    sources.set(`reply ${n}`, {
      shown: renderReply(turn),
      binding: [...remarks, reply].join('\n'),
      place: { reply: n },
    });
  }
  return sources;
}

/** The request at the cut comes last, and is no source: no statement can rest on it. */
export function renderSources(sources: Map<string, Source>, cut: BeforeCut['cut']): string {
  const blocks = [...sources].map(([label, { shown }]) => `[${label}]\n${shown}`);
  return [...blocks, [`[request ${cut.n}, at the cut]`, ...renderRequest(cut)].join('\n')].join('\n\n');
}
