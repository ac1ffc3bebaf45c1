// Rubric items made in one step from a statement, a file or a selection. Each is valid as it stands.
import type { Item } from '../../../src-main/features/grading/shared/rubric';
import type { BackgroundStatement } from '../../../src-main/features/tasks/shared/task';
import { oneLine } from '../../../src-main/lib/words';
import type { OpenTask } from './useTask';

export type NewItem = Omit<Item, 'id'>;

export const BLANK_ITEM: NewItem = {
  text: '',
  source: 'contract',
  dimension: 'completeness',
  check: { kind: 'person' },
};

/** `cited` holds the requests' own words. A statement that was reworded is no quote of them. */
export function itemFromStatement({ text, requests }: BackgroundStatement, cited: OpenTask['cited']): NewItem {
  const evenSpaces = (words: string): string => words.replace(/\s+/g, ' ').trim();
  const quoted = cited.findLast(
    (source) => requests.includes(source.request) && evenSpaces(source.text).includes(evenSpaces(text)),
  );
  const request = quoted?.request ?? requests.at(-1);
  const basis = request === undefined ? undefined : { request, quote: quoted && text };
  return { text, source: 'inherited', dimension: 'constraint', basis, check: { kind: 'judge' } };
}

/** A check's path is a glob, in which the brackets of `[id].tsx` would mean something. */
const escapeGlob = (path: string): string => path.replace(/[[\]{}]/g, '\\$&');

export function itemFromFile(file: string): NewItem {
  const check = { kind: 'unchanged', path: escapeGlob(file) } as const;
  return { text: `${file} is unchanged.`, source: 'anchored', dimension: 'constraint', basis: { file }, check };
}

export function itemFromSelection(file: string, selection: string): NewItem {
  const quote = selection.trim();
  return {
    text: `${file} still contains “${oneLine(quote, 60)}”.`,
    source: 'anchored',
    dimension: 'constraint',
    basis: { file, quote },
    check: { kind: 'contains', path: escapeGlob(file), text: quote },
  };
}
