// Items that are made in one step, each valid as it stands and ready to be sharpened.
import type { Item } from '../../../src-main/model/rubric';
import type { Statement } from '../../../src-main/model/task';
import { oneLine } from '../../../src-main/model/words';

export type NewItem = Omit<Item, 'id'>;

export const BLANK_ITEM: NewItem = {
  text: '',
  source: 'contract',
  dimension: 'completeness',
  check: { kind: 'person' },
};

export function itemFromStatement({ text, requests }: Statement): NewItem {
  const request = requests.at(-1);
  const basis = request === undefined ? undefined : { request, quote: text };
  return { text, source: 'inherited', dimension: 'constraint', basis, check: { kind: 'judge' } };
}

/** A check's path is a glob, in which the brackets of `[id].tsx` would mean something. */
const literal = (path: string): string => path.replace(/[[\]{}]/g, '\\$&');

export function itemFromFile(file: string): NewItem {
  const check = { kind: 'unchanged', path: literal(file) } as const;
  return { text: `${file} is unchanged.`, source: 'anchored', dimension: 'constraint', basis: { file }, check };
}

export function itemFromSelection(file: string, selection: string): NewItem {
  const quote = selection.trim();
  return {
    text: `${file} still contains “${oneLine(quote, 60)}”.`,
    source: 'anchored',
    dimension: 'constraint',
    basis: { file, quote },
    check: { kind: 'contains', path: literal(file), text: quote },
  };
}
