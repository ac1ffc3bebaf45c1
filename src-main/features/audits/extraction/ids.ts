// Node ids that say what a node is and at which step, and so stay the same from one extraction to the next.
import type { NodeKind } from '../shared/nodes';
import { normaliseQuote } from '../shared/quotes';

const LETTERS: Partial<Record<NodeKind, string>> = { launch: 'L', check: 'C', probe: 'P', revise: 'R' };

export class NodeIds {
  private readonly used = new Map<string, number>([['none', 1]]);

  node(kind: NodeKind, step: number): string {
    const stem = `${LETTERS[kind] ?? 'S'}${step}`;
    const nth = this.countUse(stem);
    if (nth === 1) return stem;
    return nth <= 26 ? `${stem}${String.fromCharCode(96 + nth)}` : `${stem}.${nth}`;
  }

  idea(name: string): string {
    const stem = toIdeaSlug(name);
    const nth = this.countUse(stem);
    return nth === 1 ? stem : `${stem}.${nth}`;
  }

  private countUse(stem: string): number {
    const nth = (this.used.get(stem) ?? 0) + 1;
    this.used.set(stem, nth);
    return nth;
  }
}

/** An idea's name as a slug, without the number that tells it from another of the same name. */
export const toIdeaSlug = (name: string): string =>
  [...normaliseQuote(name.replace(/\.\d+$/, '')).replaceAll(' ', '-')].slice(0, 40).join('') || 'idea';
