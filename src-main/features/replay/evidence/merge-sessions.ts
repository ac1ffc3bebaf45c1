// One list of events for a project: the session's own, and those of other sessions that worked in the same folder.
import { oneLine } from '../../../lib/words';
import type { SessionEvent } from '../../sessions/shared/events';
import type { Session } from '../../sessions/shared/session';
import { INSTANT } from '../timeline';
import { countBelow, type StepCause } from './steps';
import { TOOL_DESCRIPTIONS } from './tool-steps';

export interface CausedEvent<Event extends SessionEvent = SessionEvent> {
  event: Event;
  cause: StepCause;
  /** Set for an event of another session: the branch that it was on, if its log says. */
  other?: { branch?: string };
}

export interface MergedSessions {
  events: CausedEvent[];
  /** When any session was sent a request, in order. A person may have edited just before. */
  requestTimes: number[];
  warnings: string[];
}

function describeEvent(event: SessionEvent): string {
  if (event.kind === 'command') return `\`${oneLine(event.text, 70)}\``;
  if (event.kind === 'barrier') return event.what;
  if (event.kind === 'head' || event.kind === 'saved-tree') return 'the agent’s snapshot';
  return TOOL_DESCRIPTIONS[event.kind === 'observation' ? event.source : event.kind];
}

/** Identifies an event across sessions, since a fork repeats the events of the session that it came from. */
function eventKey(event: SessionEvent): string {
  const prefix = `${event.kind} ${Math.round(event.start)} `;
  if ('path' in event) return prefix + event.path;
  return event.kind === 'command' ? prefix + event.text : prefix;
}

export function mergeSessions(session: Session, others: Session[]): MergedSessions {
  const turns = session.requests.map(({ time }) => time);
  const isTool = ({ kind }: SessionEvent): boolean => ['write', 'edit', 'delete', 'move'].includes(kind);
  // The files of one snapshot follow each other, and share its cause.
  let snapshot: StepCause | undefined;
  const events = session.events.map((event): CausedEvent => {
    const { start, end } = event;
    const isSnapshot = event.kind === 'observation' && event.source === 'snapshot';
    if (isSnapshot && snapshot?.start === start && snapshot.end === end) return { event, cause: snapshot };
    const request = countBelow(turns, start + INSTANT);
    const cause = { start, end, request, what: describeEvent(event), tool: isTool(event) };
    if (isSnapshot) snapshot = cause;
    return { event, cause };
  });

  const warnings: string[] = [];
  const first = session.requests[0]?.time ?? 0;
  const known = new Set(others.length > 0 ? session.events.map(eventKey) : []);
  for (const other of session.timesReliable ? others : []) {
    const name = `the session “${oneLine(other.title, 50)}”`;
    const fresh = other.events.filter((event) => !known.has(eventKey(event)));
    for (const event of fresh) known.add(eventKey(event));
    const isConcurrent = fresh.some(
      ({ kind, start }) => kind !== 'observation' && kind !== 'head' && start > first && start < session.lastTime,
    );
    if (isConcurrent)
      warnings.push(`Another session worked in this folder at the same time: ${name}. Its changes are merged in.`);
    // Without reliable times its events cannot be ordered, so the whole session becomes one barrier.
    const span = { start: other.requests[0]?.time ?? 0, end: other.lastTime };
    const usable: SessionEvent[] = other.timesReliable
      ? fresh
      : [{ kind: 'barrier', ...span, what: 'work', paths: [], gap: true }];
    const heads = other.events.filter((event) => event.kind === 'head');
    for (const event of usable) {
      const what = `${describeEvent(event)} in ${name}`;
      const cause = { start: event.start, end: event.end, request: 0, what, tool: isTool(event) };
      // A call that never got its result ended with its session.
      if (cause.end === Infinity) cause.end = Math.max(other.lastTime, cause.start);
      const branch = (heads.findLast(({ start }) => start <= event.start) ?? heads[0])?.branch;
      events.push({ event, cause, other: { branch } });
    }
  }
  const requestTimes = [session, ...others.filter(({ timesReliable }) => timesReliable)].flatMap(({ requests }) =>
    requests.map(({ time }) => time),
  );
  return { events, requestTimes: [...new Set(requestTimes)].sort((a, b) => a - b), warnings };
}
