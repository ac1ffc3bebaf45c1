// A restarted server has a new token, so this page can no longer save. It leaves its place and its unsaved edits in
// the browser, for the page that is opened with the new token, and that page signs this one in again if it is still
// open. The same serves a page that is closed before it saved.
import { type DialogText, useDialogTexts } from './dialog-text';
import { useEnteredValues } from './entered';
import { href, navigate, useRoute } from './route';
import { api, desktop, readToken, replaceToken } from '../rpc/client';
import { reconnect, useConnection } from '../rpc/events';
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
  dialogs?: DialogText[];
}

/** The keys of the pages that are still open. One that crashed, or that the browser put away, never says it has gone. */
type OpenPages = ReadonlySet<string | undefined>;

const PREFIX = 'cutpoint:handover:';
const OWN_KEY = `${PREFIX}${crypto.randomUUID()}`;
const readStart = (): string => readToken().slice(0, 6);

/** What a tab has entered is kept for its own reload too. */
const getEnteredKey = (library: string): string => `cutpoint:entered:${library}`;

function store(storage: Storage, key: string, value: object): void {
  try {
    storage.setItem(key, JSON.stringify(value));
  } catch {
    // The browser's storage is full. The edits are still on screen, and leaving the page asks first.
    storage.removeItem(key);
  }
}

function writeHandover(library: string, closed = false): void {
  const entered = useEnteredValues.getState();
  store(sessionStorage, getEnteredKey(library), entered);
  const edits = [...useSaves.getState().unsaved.values()];
  const { open, left } = useDialogTexts.getState();
  const dialogs = [...left, ...Object.values(open)].filter(({ fields }) => fields.length > 0);
  // A page that is open keeps its record, since it may be in the background when the server restarts.
  if (closed && edits.length + dialogs.length === 0 && !useConnection.getState().lost)
    return localStorage.removeItem(OWN_KEY);
  const { path, params } = useRoute.getState();
  const place = href(path, params);
  const handover: Handover = { library, start: readStart(), closed, time: Date.now(), place, edits, entered, dialogs };
  store(localStorage, OWN_KEY, handover);
}

/** Counts this page as open from now on. The desktop app has only one page at a time. */
async function joinOpenPages(): Promise<OpenPages> {
  if (desktop) return new Set();
  await new Promise((onHeld) => void navigator.locks.request(OWN_KEY, (lock) => new Promise(() => onHeld(lock))));
  return new Set((await navigator.locks.query()).held?.map(({ name }) => name));
}

/** The records of pages that can no longer save, oldest first. */
function listHandovers(library: string, open: OpenPages): [key: string, Handover][] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key): [string, Handover] => [key, JSON.parse(localStorage.getItem(key) ?? '{}') as Handover])
    .map(([key, other]): [string, Handover] => [key, { ...other, closed: other.closed || !open.has(key) }])
    .filter(([, other]) => other.library === library && (other.closed || other.start !== readStart()))
    .sort(([, a], [, b]) => a.time - b.time);
}

function takeOver(library: string, open: OpenPages): void {
  useEnteredValues.setState(JSON.parse(sessionStorage.getItem(getEnteredKey(library)) ?? '{}') as Handover['entered']);
  const handovers = listHandovers(library, open);
  for (const [key, handover] of handovers) {
    const edits = handover.edits.filter((edit) => !adoptEdit(edit));
    // A second page's edit of the same text waits for the next page, by when the first is saved.
    if (edits.length > 0) localStorage.setItem(key, JSON.stringify({ ...handover, edits, dialogs: [] }));
    else localStorage.removeItem(key);
    useEnteredValues.setState(handover.entered);
    // A page that is still open is signed in again, and saves from its own dialogs.
    if (handover.closed) useDialogTexts.setState(({ left }) => ({ left: [...left, ...(handover.dialogs ?? [])] }));
  }
  const place = handovers.at(-1)?.[1].place;
  if (place !== undefined && useRoute.getState().path.length === 0) navigate(place);
  retrySaves();
}

/** Gives this page's token to the open pages of the same library and port, and takes that of any later one. */
function shareToken(library: string, onSignedIn: () => void): void {
  const channel = new BroadcastChannel(`cutpoint:token:${library}`);
  channel.postMessage(readToken());
  channel.addEventListener('message', ({ data: token }: MessageEvent<string>) => {
    if (token === readToken()) return;
    replaceToken(token);
    onSignedIn();
    if (!document.hidden) reconnect();
  });
}

/** Takes over what earlier pages left, and from then on keeps this page's own record. */
export async function startHandover(): Promise<void> {
  const { library } = await api.system.info();
  takeOver(library, await joinOpenPages());
  const write = (): void => writeHandover(library);
  write();
  for (const state of [useSaves, useRoute, useEnteredValues, useDialogTexts]) state.subscribe(write);
  if (!desktop) shareToken(library, write);
  addEventListener('pagehide', () => writeHandover(library, true));
  // Another page has taken the edits over, and this one must not bring them back later.
  addEventListener('storage', ({ key, newValue }) => key === OWN_KEY && newValue === null && discardSaves());
}
