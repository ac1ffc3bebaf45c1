import { listSome } from '../../lib/words';

/** One warning that lists `names` after `text`, or none if there are no names. */
export const warningAbout = (text: string, names: string[]): string[] =>
  names.length > 0 ? [`${text}: ${listSome(names)}.`] : [];
