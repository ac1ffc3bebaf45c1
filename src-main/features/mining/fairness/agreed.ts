// What the user went on to tell the recorded agent during the work. The tests may rest on it, so the task says it too.
import { withRelativePaths } from '../../../lib/paths';
import { parseApprovedPlan, parseUserAnswers } from '../../authoring/background/dialogue';
import { hasFewTerms } from '../../authoring/referents/pointers';
import type { WorkUnit } from '../../authoring/shared/drafts';
import type { Session } from '../../sessions/shared/session';

export interface Agreements {
  /** Markdown, or nothing. */
  plan: string;
  remarks: string;
}

/** Corrections are left out: they answer a first attempt, which the agent under test has yet to make. */
export function collectAgreements(session: Session, { request: first, last, corrections }: WorkUnit): Agreements {
  const end = corrections[0] ?? last + 1;
  const tools = session.entries.flatMap(({ request, agent, tool }) =>
    tool && !agent && request >= first && request < end ? tool : [],
  );
  const plan = tools.map(parseApprovedPlan).findLast((text) => text?.includes('\n'));
  const remarks = [
    ...tools.flatMap(parseUserAnswers).map(({ question, answer }) => `${question} — ${answer}`),
    ...session.requests
      .slice(first, end - 1)
      .flatMap(({ text, midTurn }) => (midTurn && !hasFewTerms(text) ? text : [])),
  ].map((text) => `- ${text.trim().replaceAll('\n', '\n  ')}`);
  const introduce = (opening: string, text = ''): string =>
    text && `${opening}\n\n${withRelativePaths(text, session.root)}`;
  return {
    plan: introduce('The user approved this plan for the work:', plan),
    remarks: introduce('While the work went on, the user also said:', remarks.join('\n')),
  };
}
