// The first draft of what the agent is told, made from nothing that came after the cut.
import { relativeToRoot, withRelativePaths } from '../../lib/paths';
import { type Request, requestAt, type RequestContext, type Session } from '../sessions/shared/session';
import { attachmentNames } from '../tasks/cut';
import type { Instruction } from '../tasks/shared/task';
import { collectBeforeCut, type Surroundings } from './background/before-cut';
import { isResponseTo } from './background/dialogue';
import { draftBackgroundFromCues } from './background/track-rules';
import { listMessagesBefore } from './referents/dialogue-before';
import { findReferents } from './referents/find-referents';
import { hasFewTerms, opensWithPronoun } from './referents/pointers';
import { fenceCode, quoteMessages } from './referents/quotes';
import { asStatement } from './shared/drafts';

const joinParagraphs = (texts: (string | undefined)[]): string => texts.filter(Boolean).join('\n\n');

const listContext = ({ context = [] }: Request, kind: RequestContext['kind']): RequestContext[] =>
  context.filter((part) => part.kind === kind);

/** The agent's last reply if the request accepts, declines or answers it, else an empty string. */
export function findAnsweredReply(session: Session, request: Request): string {
  const isReply = ({ kind, request: n }: { kind: string; request: number }): boolean =>
    kind === 'reply' && n === request.parent;
  const reply = listMessagesBefore(session, request).findLast(isReply)?.text ?? '';
  return isResponseTo(request.text.trim(), reply) ? reply : '';
}

function draftInReplyTo(session: Session, request: Request): string {
  const { referents, last } = findReferents(session, request);
  const shown = (['plan', 'question', 'rejected-call'] as const)
    .flatMap((kind) => listContext(request, kind))
    .filter(
      ({ text }) => !request.text.includes(text.trim()) && !referents.some((said) => said.text.trim() === text.trim()),
    );
  const isLastReplyAlone = shown.length === 0 && referents.every((said) => said === last && said.kind === 'reply');
  return isLastReplyAlone ? (referents[0]?.text ?? '') : quoteMessages(referents, shown);
}

/** What the user had before them in their editor. A file that was merely open matters only if they point at it. */
function describeEditor({ root }: Session, request: Request): string[] {
  const selections = listContext(request, 'selection').map(({ text, path, lines }) => {
    const [first, last] = lines ?? [];
    const range = first === last ? `line ${first}` : `lines ${first} to ${last}`;
    const place = [lines && range, path].filter(Boolean).join(' of ');
    return `The user had selected ${place || 'this text'}:\n\n${fenceCode(text)}`;
  });
  if (selections.length > 0 || !(opensWithPronoun(request.text) || hasFewTerms(request.text))) return selections;
  return listContext(request, 'open-file').flatMap(({ path }) =>
    path && relativeToRoot(root, path) ? `The user had ${path} open in their editor.` : [],
  );
}

/** The request, and all that it points to. */
export function draftRequestSections(session: Session, n: number): Omit<Instruction, 'background'> {
  const request = requestAt(session, n);
  const relative = (text: string): string => withRelativePaths(text, session.root);
  const attachments = attachmentNames(request).map((name) => `attachments/${name}`);
  const images = attachments.length > 0 ? `The images pasted into the request are ${attachments.join(', ')}.` : '';
  const skills = listContext(request, 'skill').map(({ text }) => text);
  return {
    inReplyTo: relative(draftInReplyTo(session, request)),
    request: relative(request.text),
    requirements: relative(joinParagraphs([...new Set([request.expansion, ...skills])])),
    environment: relative(joinParagraphs([...describeEditor(session, request), images])),
  };
}

export function draftInstruction(session: Session, n: number, surroundings?: Surroundings): Instruction {
  return {
    background: draftBackgroundFromCues(collectBeforeCut(session, n, surroundings)).statements.map(asStatement),
    ...draftRequestSections(session, n),
  };
}
