// The address holds the screen and its selection, so back, forward, reload and links all work.
import { create } from 'zustand';

export interface Route {
  path: string[];
  params: Record<string, string | undefined>;
}
export type Params = Record<string, string | number | undefined>;

/** Browsers refuse more than a few address changes a second, and a held arrow key makes thirty. */
const WRITE_AFTER_MS = 120;

export function href(path: string[], params: Params = {}): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
  const query = new URLSearchParams(given).toString();
  return `#/${path.map(encodeURIComponent).join('/')}${query && `?${query}`}`;
}

function decode(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function parse(hash: string): Route {
  const [, path = '', query = ''] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { path: path.split('/').filter(Boolean).map(decode), params: Object.fromEntries(new URLSearchParams(query)) };
}

export const useRoute = create<Route>(() => parse(location.hash));
export const useParam = (name: string): string | undefined => useRoute((route) => route.params[name]);

const leftAt = new Map<string, string>();
useRoute.subscribe((_, { path, params }) => leftAt.set(href(path), href(path, params)));

/** A link back to a screen, with the filters and the selection that it was left with. */
export const asItWasLeft = (link: string): string => leftAt.get(link) ?? link;

let pending: number | undefined;

function writeAddress(): void {
  if (pending === undefined) return;
  forgetPending();
  const { path, params } = useRoute.getState();
  history.replaceState(null, '', href(path, params));
}

function forgetPending(): void {
  clearTimeout(pending);
  pending = undefined;
}

export function navigate(link: string): void {
  writeAddress();
  if (link !== location.hash) history.pushState(null, '', link);
  useRoute.setState(parse(link));
}

/** Changes the selection within a screen, without adding a step to the history. */
export function setParams(changes: Params): void {
  const { path, params } = useRoute.getState();
  useRoute.setState(parse(href(path, { ...params, ...changes })));
  const resting = pending === undefined;
  forgetPending();
  pending = window.setTimeout(writeAddress, WRITE_AFTER_MS);
  if (resting) history.replaceState(null, '', href(path, useRoute.getState().params));
}

let historyMoves = 0;

/** How often the user has gone back, forward or along a link. `navigate` does not count. */
export const countHistoryMoves = (): number => historyMoves;

// A link is about to leave this history entry, which has to hold the latest selection first.
addEventListener('click', writeAddress, { capture: true });
addEventListener('popstate', () => {
  historyMoves++;
  forgetPending();
  useRoute.setState(parse(location.hash));
});

export const links = {
  sessions: (params?: Params) => href(['sessions'], params),
  session: (id: string, params?: Params) => href(['sessions', id], params),
  tasks: () => href(['tasks']),
  task: (id: string, params?: Params) => href(['tasks', id], params),
  results: (params?: Params) => href(['results'], params),
  result: (id: string, params?: Params) => href(['results', id], params),
  suite: (id: string, params?: Params) => href(['suites', id], params),
  makeSuite: (params?: Params) => href(['mining', 'new'], params),
  mined: (suite: string, params?: Params) => href(['mining', suite], params),
  table: (path: string) => href(['tables', path]),
  audits: (params?: Params) => href(['audits'], params),
  audit: (id: string, params?: Params) => href(['audits', id], params),
  studies: () => href(['studies']),
  study: (id: string, params?: Params) => href(['studies', id], params),
  ledger: () => href(['ledger']),
  project: (id: string, params?: Params) => href(['ledger', id], params),
  review: () => href(['review']),
  settings: (params?: Params) => href(['settings'], params),
};
