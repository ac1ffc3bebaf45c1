// Finds rewinds. A rewind writes no record: it shows only in that a request's parent is not the latest row.
import { type JsonFields, string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import { TICK } from '../../reading/clock';
import { addRewind } from '../../reading/rewinds';
import type { Request } from '../../shared/session';

interface RowNode {
  /** Null where a new conversation starts. */
  parent: string | null | undefined;
  previous: RowNode | undefined;
  request?: Request;
  where?: string;
}

/** The tree of every row that has a uuid, whatever its type. */
export class ConversationTree {
  private readonly nodes = new Map<string, RowNode>();
  private readonly requests: RowNode[] = [];
  private readonly answers = new Set<Request | undefined>();
  private last?: RowNode;

  constructor(private readonly builder: SessionBuilder) {}

  addRow(row: JsonFields): void {
    const parent = string(row.parentUuid) ?? string(row.logicalParentUuid);
    // With no parent, a row follows the one before it, unless rows have had parents so far: then it starts over.
    const startsOver =
      row.parentUuid === null && row.type === 'user' && !row.isCompactSummary && typeof this.last?.parent === 'string';
    this.last = { parent: parent ?? (startsOver ? null : undefined), previous: this.last, where: this.builder.where };
    this.nodes.set(string(row.uuid) ?? '', this.last);
  }

  /** The row just added is this request. */
  markRequest(request: Request): void {
    if (!this.last || this.last.request) return;
    this.last.request = request;
    this.requests.push(this.last);
  }

  /** The result of a parallel call may lie off the chain of parents, so an answer in one counts with its turn. */
  markAnswer(request: Request): void {
    this.answers.add(request);
  }

  /** Sets each request's parent, and adds a barrier at each rewind over the files that it may have restored. */
  finish(changed: { path: string; time: number }[]): void {
    for (const node of this.requests) {
      const { request } = node;
      if (!request || request.midTurn) continue;
      request.parent = this.findRequestAbove(node, request.n);
      while (this.answers.has(this.builder.requests[request.parent])) request.parent++;
      const firstUndone = this.builder.requests[request.parent];
      if (!firstUndone || firstUndone === request) continue;
      const paths = changed
        .filter(({ time }) => time > firstUndone.time && time < request.time)
        .map(({ path }) => path);
      const moment = request.earliest - TICK / 2;
      addRewind(this.builder, firstUndone, { start: moment, end: moment }, paths);
    }
  }

  private findRequestAbove(start: RowNode, n: number): number {
    const visited = new Set<RowNode>();
    for (let node: RowNode | undefined = start; node; node = this.findParent(node)) {
      if (visited.has(node)) {
        this.builder.notice('repaired', 'Parent links form a loop; the order of the file was used', node.where);
        return n - 1;
      }
      visited.add(node);
      if (node.request && node.request.n < n) return node.request.n;
    }
    return 0;
  }

  private findParent(node: RowNode): RowNode | undefined {
    if (node.parent === null) return undefined;
    const parent = node.parent === undefined ? node.previous : this.nodes.get(node.parent);
    if (parent || !node.previous) return parent;
    this.builder.missingParent(node.where);
    node.parent = undefined;
    return node.previous;
  }
}
