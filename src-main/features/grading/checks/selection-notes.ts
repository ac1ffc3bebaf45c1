// Sentences of evidence about what a check did not look at.
import { listSome } from '../../../lib/words';
import type { PathMatch, PathSelection } from '../select';

export function describeUnseen(names: string[]): string {
  return `${listSome([...new Set(names)])} cannot be read or was not kept, and could decide this.`;
}

export function isBrokenLink({ link }: PathMatch): boolean {
  return link !== undefined && link.leads !== 'inside';
}

export function describeBrokenLink({ path, link }: PathMatch): string {
  if (link?.leads === 'outside') return `${path} is a link out of the delivery, which is not followed.`;
  return `${path} is a link to ${link?.target}, which is no file of the delivery.`;
}

/** Names the broken links and the skipped folders. The result is empty, or starts with a space. */
export function describeSkipped({ files, skipped }: PathSelection): string {
  const notes = files.filter(isBrokenLink).slice(0, 3).map(describeBrokenLink);
  if (skipped.length > 0) notes.push(`Not searched, since the path does not name them: ${listSome(skipped, 4)}.`);
  return notes.map((note) => ` ${note}`).join('');
}

export function describeNoMatch(path: string): string {
  return `${path} matches no file in the workspace or the delivery, so nothing was checked. Mend the path, or add a \`when\`.`;
}
