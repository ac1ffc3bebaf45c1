// A restarted server has a new token, so this page can no longer save. It leaves its place and its unsaved edits in
// the browser, for the page that is opened with the new token. The same serves a page that is closed before it saved.
import { useEnteredValues } from './entered';
import { href, navigate, useRoute } from './route';
import { api, desktop } from '../rpc/client';
import { useConnection } from '../rpc/events';
import { adoptEdit, discardSaves, type PendingEdit, retrySaves, useSaves } from '../rpc/saves';

interface Handover {
  library: string;
  /** Tells one start of the server from another. It is too little of the token to sign in with. */
  start: string;
  /** The page has gone. */
  closed: boolean;
  time: number;
  place: string;
  edits: PendingEdit[];
  entered: Record<string, unknown>;
}

const PREFIX = 'cutpoint:handover:';
const OWN_KEY = `${PREFIX}${crypto.randomUUID()}`;
const START = new URLSearchParams(location.search).get('token')?.slice(0, 6) ?? '';

function writeHandover(library: string, closed = false): void {
  const edits = [...useSaves.getState().unsaved.values()];
  // A page that is open keeps its record, since it may be in the background when the server restarts.
  if (closed && edits.length === 0 && !useConnection.getState().lost) return localStorage.removeItem(OWN_KEY);
  const { path, params } = useRoute.getState();
  const place = href(path, params);
  const entered = useEnteredValues.getState();
  const handover: Handover = { library, start: START, closed, time: Date.now(), place, edits, entered };
  try {
    localStorage.setItem(OWN_KEY, JSON.stringify(handover));
  } catch {
    // The browser's storage is full. The edits are still on screen, and leaving the page asks first.
    localStorage.removeItem(OWN_KEY);
  }
}

/** The records of pages that can no longer save, oldest first. The desktop app has only one page at a time. */
function listHandovers(library: string): [key: string, Handover][] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key): [string, Handover] => [key, JSON.parse(localStorage.getItem(key) ?? '{}') as Handover])
    .filter(([, other]) => other.library === library && (desktop || other.closed || other.start !== START))
    .sort(([, a], [, b]) => a.time - b.time);
}

function takeOver(library: string): void {
  const handovers = listHandovers(library);
  for (const [key, handover] of handovers) {
    const edits = handover.edits.filter((edit) => !adoptEdit(edit));
    // A second page's edit of the same text waits for the next page, by when the first is saved.
    if (edits.length > 0) localStorage.setItem(key, JSON.stringify({ ...handover, edits }));
    else localStorage.removeItem(key);
    useEnteredValues.setState(handover.entered);
  }
  const place = handovers.at(-1)?.[1].place;
  if (place !== undefined && useRoute.getState().path.length === 0) navigate(place);
  retrySaves();
}

/** Takes over what earlier pages left, and from then on keeps this page's own record. */
export async function startHandover(): Promise<void> {
  const { library } = await api.system.info();
  takeOver(library);
  const write = (): void => writeHandover(library);
  write();
  for (const store of [useSaves, useRoute, useEnteredValues]) store.subscribe(write);
  addEventListener('pagehide', () => writeHandover(library, true));
  // Another page has taken the edits over, and this one must not bring them back later.
  addEventListener('storage', ({ key, newValue }) => key === OWN_KEY && newValue === null && discardSaves());
}
