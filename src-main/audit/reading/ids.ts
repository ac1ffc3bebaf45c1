import type { NodeKind } from '../../model/audit/nodes';
import { normalised } from '../../model/audit/quotes';

const LETTERS: Partial<Record<NodeKind, string>> = { launch: 'L', check: 'C', probe: 'P', revise: 'R' };

/** Gives out ids that say what a node is and where, and so stay the same from one reading to the next. */
export class Ids {
  private readonly used = new Map<string, number>([['none', 1]]);

  node(kind: NodeKind, step: number): string {
    const stem = `${LETTERS[kind] ?? 'S'}${step}`;
    const place = this.take(stem);
    return place === 1 ? stem : `${stem}${place <= 26 ? String.fromCharCode(96 + place) : `.${place}`}`;
  }

  idea(name: string): string {
    const stem = stemOf(name);
    const place = this.take(stem);
    return place === 1 ? stem : `${stem}.${place}`;
  }

  private take(stem: string): number {
    const place = (this.used.get(stem) ?? 0) + 1;
    this.used.set(stem, place);
    return place;
  }
}

/** An idea's name without the number that tells it from a namesake. */
export const stemOf = (name: string): string =>
  [...normalised(name.replace(/\.\d+$/, '')).replaceAll(' ', '-')].slice(0, 40).join('') || 'idea';
