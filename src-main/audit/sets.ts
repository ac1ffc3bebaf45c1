/** Joins ids transitively. Of a set, the id that was known first stands for all. */
export class Sets {
  private readonly parents = new Map<string, string>();
  private readonly order = new Map<string, number>();

  constructor(ids: Iterable<string>) {
    for (const id of ids) this.order.set(id, this.order.size);
  }

  first(id: string): string {
    let root = id;
    for (let parent; (parent = this.parents.get(root)) !== undefined;) root = parent;
    if (root !== id) this.parents.set(id, root);
    return root;
  }

  join(a: string, b: string): void {
    const one = this.first(a);
    const other = this.first(b);
    if (one === other) return;
    if ((this.order.get(one) ?? 0) < (this.order.get(other) ?? 0)) this.parents.set(other, one);
    else this.parents.set(one, other);
  }
}

/** The place of the first value that passes, in a list where all later ones pass too. */
export function firstPlace<T>(values: readonly T[], passes: (value: T) => boolean): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(values[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Of a list in the order of steps, up to `most` of those at or after the step. */
export function from<T extends { step: number }>(values: readonly T[] = [], step: number, most: number): T[] {
  const place = firstPlace(values, (value) => value.step >= step);
  return values.slice(place, place + most);
}

/** Likewise those before it, the latest first. */
export function before<T extends { step: number }>(values: readonly T[] = [], step: number, most: number): T[] {
  const place = firstPlace(values, (value) => value.step >= step);
  return values.slice(Math.max(0, place - most), place).reverse();
}
