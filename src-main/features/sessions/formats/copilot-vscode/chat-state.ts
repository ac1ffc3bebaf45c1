// Rebuilds a chat from its first state and the patches that follow, keeping the requests that a patch removed.
import { fields, isFields, type JsonFields, list, number, objects, string } from '../../files/json';
import { newerFormatError } from '../../format';
import type { SessionBuilder } from '../../reading/builder';

const LATEST_VERSION = 3;
const PATCH = { initial: 0, set: 1, push: 2, delete: 3 } as const;

export interface ChatTurn {
  id: string;
  request: JsonFields;
  /** The turn before it in the chat as it was then. */
  parent?: ChatTurn;
  /** It is no longer in the chat. */
  removed?: boolean;
}

function toChat(row: JsonFields): JsonFields | undefined {
  const isFirstState = row.kind === PATCH.initial;
  const chat = isFirstState ? fields(row.v) : row;
  const isChat = 'responderUsername' in chat || (isFirstState && ('requests' in chat || 'sessionId' in chat));
  return isChat ? chat : undefined;
}

export const findChat = (rows: JsonFields[]): JsonFields | undefined => rows.map(toChat).find(Boolean);

/** Keys come from the log, so none may reach a prototype or make a list of any length. */
function isSafeKey(holder: unknown, key: unknown): key is string | number {
  if (Array.isArray(holder)) return Number.isInteger(key) && Number(key) >= 0 && Number(key) <= holder.length;
  return isFields(holder) && typeof key === 'string' && !(key in Object.prototype);
}

/** False if the patch does not fit the chat. */
function applyPatch(chat: JsonFields, { kind, k, v, i }: JsonFields): boolean {
  const keys = list(k);
  let found: unknown = chat;
  for (const key of keys.slice(0, -1)) found = isSafeKey(found, key) ? (found as JsonFields)[key] : undefined;
  const last = keys.at(-1);
  if (!isSafeKey(found, last)) return false;
  const holder = found as Record<string, unknown>;
  if (kind === PATCH.push) {
    const items = list(holder[last]);
    const kept = number(i) ?? items.length;
    holder[last] = items.slice(0, kept).concat(list(v));
    return kept <= items.length && (Array.isArray(v) || (v === undefined && i !== undefined));
  }
  holder[last] = kind === PATCH.set ? v : undefined;
  return true;
}

export class ChatState {
  chat: JsonFields = {};
  /** In the order in which they first appeared. */
  readonly turns = new Map<string, ChatTurn>();

  constructor(
    private readonly log: string,
    private readonly builder: SessionBuilder,
  ) {}

  /** Returns whether the list of turns may have changed. */
  add(row: JsonFields): boolean {
    const chat = toChat(row);
    if (chat) this.chat = chat;
    else if (!Object.values<unknown>(PATCH).includes(row.kind))
      throw newerFormatError(this.log, `the record at ${this.builder.where} is of an unknown kind`);
    else if (!applyPatch(this.chat, row)) this.addLoss('A change to the chat does not fit it, and was skipped');

    const version = number(this.chat.version) ?? LATEST_VERSION;
    if (version > LATEST_VERSION) throw newerFormatError(this.log, `its version is ${version}`);
    if (chat && !Array.isArray(chat.requests)) this.addLoss('The chat has no list of requests');
    const keys = list(row.k);
    const changesTurns = chat !== undefined || (keys[0] === 'requests' && keys.length <= 2);
    if (changesTurns) this.collectTurns();
    return changesTurns;
  }

  private addLoss(message: string): void {
    this.builder.notice('bad-line', message);
    this.builder.gap({ start: 0, end: Infinity }, 'a change to the chat that could not be read');
  }

  private collectTurns(): void {
    for (const turn of this.turns.values()) turn.removed = true;
    let parent: ChatTurn | undefined;
    for (const [at, request] of objects(this.chat.requests).entries()) {
      let id = string(request.requestId) ?? `request-${at}`;
      // A publisher may have redacted every id to the same word.
      if (this.turns.get(id)?.removed === false) id += `-${at}`;
      parent = Object.assign(this.turns.get(id) ?? { id, parent }, { request, removed: false });
      this.turns.set(id, parent);
    }
  }
}
