// Cutpoint 0.1.0 missed some requests and counted some messages of programs, so it numbered some sessions otherwise.
import type { Request, Session } from './session';

/** Stored with what has today's request numbers. What Cutpoint 0.1.0 stored has none. */
export const NUMBERING = 2;

type Renumbering = Session['renumbered'];

/** Today's number, or 0 if it is no request of this session. */
export const toNewNumber = (numbers: Renumbering, old: number): number => (numbers ? (numbers[old - 1] ?? 0) : old);

/** 0 for a request that was not heard then. */
export const toOldNumber = (numbers: Renumbering, n: number): number => (numbers ? numbers.indexOf(n) + 1 : n);

/** The old number of the turn that a request was part of, even if it was not heard then. */
export const toOldTurn = (numbers: Renumbering, n: number): number =>
  numbers ? numbers.findLastIndex((heard) => heard > 0 && heard <= n) + 1 : n;

const NO_REQUEST = { text: '', midTurn: true, abandoned: false, inherited: false, images: [], missingImages: 0 };

/** The conversation under its old numbers. A request that had none is a note, and a program's message is blank. */
export function withOldNumbers(session: Session, numbers: Renumbering): Session {
  if (!numbers) return session;
  const turns = Array.from({ length: session.requests.length + 1 }, (_, n) => toOldTurn(numbers, n));
  let time = 0;
  const requests = numbers.map((n, before): Request => {
    const request = session.requests[n - 1];
    time = request?.time ?? time;
    return request
      ? { ...request, n: before + 1, parent: turns[request.parent] ?? 0 }
      : { ...NO_REQUEST, n: before + 1, parent: before, time, earliest: time };
  });
  const entries = session.entries.map((entry) => ({
    ...entry,
    request: turns[entry.request] ?? 0,
    kind: entry.kind === 'request' && !numbers.includes(entry.request) ? ('note' as const) : entry.kind,
  }));
  return { ...session, requests, entries, renumbered: undefined };
}
