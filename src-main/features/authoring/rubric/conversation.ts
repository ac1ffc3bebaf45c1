// What was said around a task's request, and by whom, for the rubric's drafter.
import { withRelativePaths } from '../../../lib/paths';
import type { Session } from '../../sessions/shared/session';
import { renderInstruction } from '../../tasks/shared/instruction';
import type { Task } from '../../tasks/task';

/** How many of the requests after a task's own may still be feedback on it. */
const FEEDBACK_REQUESTS = 5;
/** How many of those before it are shown even if the Background does not cite them. */
const RECENT_REQUESTS = 2;

export interface Speech {
  request: number;
  text: string;
}

/** The requests that followed the task's own, which may say what was wrong with the recorded work. */
export function listLaterRequests({ provenance: { cut } }: Task, session?: Session): Speech[] {
  if (!cut || !session) return [];
  return session.requests
    .slice(cut.request, cut.request + FEEDBACK_REQUESTS)
    .map(({ n, text }) => ({ request: n, text: withRelativePaths(text, session.root) }));
}

/** A task's source joins the user's words to what they answered. The session tells them apart, by paragraph. */
function labelSpeakers({ request, text }: Speech, session?: Session): string {
  if (!session) return `[the user, then any words of the agent's that they answered]\n${text}`;
  const own = withRelativePaths(session.requests[request - 1]?.text ?? '', session.root);
  const replies = session.entries.filter((entry) => entry.kind === 'reply' && entry.request < request);
  const agents = withRelativePaths(replies.map((entry) => entry.text).join('\n\n'), session.root);
  const findSpeaker = (paragraph: string): string => {
    // A short paragraph of the agent's may also stand inside a longer one of the user's.
    const isWhole = own.split(/\n{2,}/).some((said) => said.trim() === paragraph);
    if (isWhole || (own.includes(paragraph) && !agents.includes(paragraph))) return '[the user]';
    return agents.includes(paragraph)
      ? '[the agent, before this request]'
      : '[a plan, answer or other text that went with it]';
  };
  const paragraphs = text.split(/\n{2,}/).filter((paragraph) => paragraph.trim());
  const speakers = paragraphs.map((paragraph) => findSpeaker(paragraph.trim()));
  return paragraphs
    .map((paragraph, at) => (speakers[at] === speakers[at - 1] ? paragraph : `${speakers[at]}\n${paragraph}`))
    .join('\n\n');
}

/**
 * The requests that the Background cites, the last few before the cut, and the task's own if the instruction does not
 * hold all of it. The text is the task's and not the log's, so that what the author redacted stays so.
 */
export function listEarlierRequests({ text, provenance }: Task, session?: Session): Speech[] {
  const sources = provenance.sources ?? [];
  const cited = new Set(text.background.flatMap(({ requests }) => requests));
  const shown = `${renderInstruction(text)}\n${text.inReplyTo}`;
  const isShown = (source: Speech): boolean => source.text.split('\n').every((line) => shown.includes(line.trim()));
  return sources
    .filter(({ request }, at) => cited.has(request) || at >= sources.length - 1 - RECENT_REQUESTS)
    .filter((source) => source.request !== provenance.cut?.request || !isShown(source))
    .map((source) => ({ request: source.request, text: labelSpeakers(source, session) }));
}
