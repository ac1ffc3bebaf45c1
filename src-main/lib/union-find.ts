// A union-find structure over ids. Of each set, the id that was known first stands for all.

export class UnionFind {
  private readonly parents = new Map<string, string>();
  private readonly order = new Map<string, number>();

  constructor(ids: Iterable<string>) {
    for (const id of ids) this.order.set(id, this.order.size);
  }

  find(id: string): string {
    let root = id;
    for (let parent; (parent = this.parents.get(root)) !== undefined;) root = parent;
    if (root !== id) this.parents.set(id, root);
    return root;
  }

  union(a: string, b: string): void {
    const one = this.find(a);
    const other = this.find(b);
    if (one === other) return;
    if ((this.order.get(one) ?? 0) < (this.order.get(other) ?? 0)) this.parents.set(other, one);
    else this.parents.set(one, other);
  }
}
