// One list of events for a project: the session's own, and those of other sessions that worked in the same folder.
import type { SessionEvent } from '../model/events';
import type { Session } from '../model/session';
import { oneLine } from '../model/words';
import { type Cause, countBelow } from './steps';
import { INSTANT } from './timeline';
import { DESCRIPTIONS } from './tool-steps';

export interface Caused<Event extends SessionEvent = SessionEvent> {
  event: Event;
  cause: Cause;
  /** Set for an event of another session: the branch that it was on, if its log says. */
  other?: { branch?: string };
}

export interface Merged {
  events: Caused[];
  /** When any session was sent a request, in order. A person may have edited just before. */
  requestTimes: number[];
  warnings: string[];
}

function describe(event: SessionEvent): string {
  if (event.kind === 'command') return `\`${oneLine(event.text, 70)}\``;
  if (event.kind === 'barrier') return event.what;
  if (event.kind === 'head' || event.kind === 'saved-tree') return 'the agent’s snapshot';
  return DESCRIPTIONS[event.kind === 'observation' ? event.source : event.kind];
}

/** A fork repeats the events of the session that it came from. */
const identityOf = (event: SessionEvent): string =>
  `${event.kind} ${Math.round(event.start)} ${'path' in event ? event.path : event.kind === 'command' ? event.text : ''}`;

export function mergeSessions(session: Session, others: Session[]): Merged {
  const turns = session.requests.map(({ time }) => time);
  const isTool = ({ kind }: SessionEvent): boolean => ['write', 'edit', 'delete', 'move'].includes(kind);
  // The files of one snapshot follow each other, and share its cause.
  let snapshot: Cause | undefined;
  const events = session.events.map((event): Caused => {
    const { start, end } = event;
    const isSnapshot = event.kind === 'observation' && event.source === 'snapshot';
    if (isSnapshot && snapshot?.start === start && snapshot.end === end) return { event, cause: snapshot };
    const request = countBelow(turns, start + INSTANT);
    const cause = { start, end, request, what: describe(event), tool: isTool(event) };
    if (isSnapshot) snapshot = cause;
    return { event, cause };
  });

  const warnings: string[] = [];
  const [first = 0, known] = [
    session.requests[0]?.time,
    new Set(others.length > 0 ? session.events.map(identityOf) : []),
  ];
  for (const other of session.timesHold ? others : []) {
    const name = `the session “${oneLine(other.title, 50)}”`;
    const fresh = other.events.filter((event) => !known.has(identityOf(event)));
    for (const event of fresh) known.add(identityOf(event));
    const atOnce = fresh.some(
      ({ kind, start }) => kind !== 'observation' && kind !== 'head' && start > first && start < session.lastTime,
    );
    if (atOnce)
      warnings.push(`Another session worked in this folder at the same time: ${name}. Its changes are merged in.`);
    // Without sound times its events cannot be put in order, and only their span is known.
    const span = { start: other.requests[0]?.time ?? 0, end: other.lastTime };
    const usable: SessionEvent[] = other.timesHold
      ? fresh
      : [{ kind: 'barrier', ...span, what: 'work', paths: [], gap: true }];
    const heads = other.events.filter((event) => event.kind === 'head');
    for (const event of usable) {
      const cause = {
        start: event.start,
        end: event.end,
        request: 0,
        what: `${describe(event)} in ${name}`,
        tool: isTool(event),
      };
      // A call that never got its result ended with its session.
      if (cause.end === Infinity) cause.end = Math.max(other.lastTime, cause.start);
      const branch = (heads.findLast(({ start }) => start <= event.start) ?? heads[0])?.branch;
      events.push({ event, cause, other: { branch } });
    }
  }
  const requestTimes = [session, ...others.filter(({ timesHold }) => timesHold)].flatMap(({ requests }) =>
    requests.map(({ time }) => time),
  );
  return { events, requestTimes: [...new Set(requestTimes)].sort((a, b) => a - b), warnings };
}
