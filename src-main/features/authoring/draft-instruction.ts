// The first draft of what the agent is told, made from nothing that came after the cut.
import { withRelativePaths } from '../../lib/paths';
import { type Request, requestAt, type Session } from '../sessions/shared/session';
import { attachmentNames } from '../tasks/cut';
import type { Instruction } from '../tasks/shared/task';
import { collectBeforeCut, type Surroundings } from './background/before-cut';
import { isResponseTo } from './background/dialogue';
import { draftBackgroundFromCues } from './background/track-rules';
import { asStatement } from './shared/drafts';

/** What the agent last said before the request, on the request's own branch. */
function lastReply({ entries }: Session, request: Request): string {
  const reply = entries.findLast(
    (entry) => entry.request === request.parent && entry.kind === 'reply' && !entry.agent && entry.time < request.time,
  );
  return reply?.text ?? '';
}

/** The agent's last reply if the request cannot be understood without it, else an empty string. */
export function findAnsweredReply(session: Session, request: Request): string {
  const reply = request.parent > 0 ? lastReply(session, request) : '';
  return isResponseTo(request.text.trim(), reply) ? reply : '';
}

export function draftInstruction(session: Session, n: number, surroundings?: Surroundings): Instruction {
  const request = requestAt(session, n);
  const relative = (text: string): string => withRelativePaths(text, session.root);
  const attachments = attachmentNames(request).map((name) => `attachments/${name}`);
  return {
    background: draftBackgroundFromCues(collectBeforeCut(session, n, surroundings)).statements.map(asStatement),
    inReplyTo: relative(findAnsweredReply(session, request)),
    request: relative(request.text),
    requirements: relative(request.expansion ?? ''),
    environment: attachments.length > 0 ? `The images pasted into the request are ${attachments.join(', ')}.` : '',
  };
}
