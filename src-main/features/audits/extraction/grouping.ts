// Asks the judge which nodes belong together. A call has some new nodes, and the latest and most similar earlier ones.
import { z } from 'zod';
import { groupBy } from '../../../lib/collections';
import { UnionFind } from '../../../lib/union-find';
import { oneLine } from '../../../lib/words';
import { mapConcurrently } from '../../../lib/worker-pool';
import { fenceText } from '../../grading/judge/layout';
import type { Drop } from '../shared/audit';
import type { AuditNode } from '../shared/nodes';
import { normaliseQuote, splitWords } from '../shared/quotes';
import { formatNode } from './format';
import { type AuditJudge, majority, mapVotes } from './judge';

const NEW = 24;
const LATEST = 12;
const SIMILAR = 12;
/** The word index keeps only the last few nodes for each word, which keeps the search linear. */
const MAX_NODES_PER_WORD = 4;

/** `why` is the result that would settle all the nodes, the thing that they vary, or what they all say. */
const Groups = z.object({ groups: z.array(z.object({ why: z.string(), ids: z.array(z.string()) })) });

function toBatches(nodes: AuditNode[]): AuditNode[][] {
  const index = new Map<string, AuditNode[]>();
  const batches: AuditNode[][] = [];
  for (let start = 0; start < nodes.length; start += NEW) {
    const fresh = nodes.slice(start, start + NEW);
    const latest = nodes.slice(Math.max(0, start - LATEST), start);
    const words = fresh.map((node) => new Set(splitWords(normaliseQuote(node.text ?? node.quote.text))));
    const similarity = new Map<AuditNode, number>();
    for (const own of words) {
      const hits = [...own].flatMap((word) => index.get(word) ?? []).filter((other) => !latest.includes(other));
      for (const [other, shared] of groupBy(hits, (hit) => hit)) {
        similarity.set(other, Math.max(similarity.get(other) ?? 0, shared.length / own.size));
      }
    }
    const similar = [...similarity].sort((a, b) => b[1] - a[1]).slice(0, SIMILAR);
    batches.push([...similar.map(([node]) => node), ...latest, ...fresh]);
    fresh.forEach((node, at) => {
      for (const word of words[at] ?? [])
        index.set(word, [...(index.get(word) ?? []), node].slice(-MAX_NODES_PER_WORD));
    });
  }
  return batches.filter((batch) => batch.length > 1);
}

/** Joins the pairs that most votes put in one group, and that `canJoin` allows. */
export async function groupNodes(
  judge: AuditJudge,
  prompt: string,
  nodes: AuditNode[],
  drops: Drop[],
  canJoin: (a: AuditNode, b: AuditNode) => boolean = () => true,
): Promise<UnionFind> {
  const sets = new UnionFind(nodes.map(({ id }) => id));
  const line = Math.floor(judge.size / (NEW + LATEST + SIMILAR)) - 1;
  const answered = await mapConcurrently(toBatches(nodes), judge.concurrency, async (batch) => {
    const input = fenceText('list', batch.map((node) => oneLine(formatNode(node), line)).join('\n'));
    const request = { prompt, input, schema: Groups, about: batch.map(({ id }) => id) };
    return { batch, votes: await mapVotes(judge, (vote) => judge.ask(request, vote)) };
  });
  for (const { batch, votes } of answered) {
    const partitions = votes.map(({ groups }) => {
      const own = new UnionFind(batch.map(({ id }) => id));
      for (const { why, ids } of groups) {
        const known = ids.filter((id) => batch.some((member) => member.id === id));
        for (const text of ids)
          if (!known.includes(text)) drops.push({ reason: 'pointer', what: 'member of a group', text });
        if (why.trim() === '') drops.push({ reason: 'unanswered', what: 'reason for a group', text: ids.join(', ') });
        else for (const id of known) own.union(id, known[0] ?? id);
      }
      return own;
    });
    batch.forEach((a, at) => {
      for (const b of batch.slice(0, at)) {
        const together = partitions.filter((own) => own.find(a.id) === own.find(b.id)).length;
        if (together >= majority(judge.votes) && canJoin(a, b)) sets.union(a.id, b.id);
      }
    });
  }
  return sets;
}
