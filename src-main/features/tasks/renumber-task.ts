// A task that Cutpoint 0.1.0 cut names requests by the numbers of that time. This gives it today's for the same ones.
import { isMap, isScalar, parseDocument, visit } from 'yaml';
import { type Renumbering, renumber } from '../sessions/shared/session';
import type { Task } from './task';

type Numbered = Pick<Task, 'text' | 'provenance'>;

const YAML_STYLE = { lineWidth: 0 };
const NO_REQUEST = 'This task was cut at a message that a program sent, which is no longer counted as a request.';

/** Undefined if the task was cut at what proved to be no request. */
export function findCutNumber({ cut }: Task['provenance'], numbers: Renumbering | undefined): number | undefined {
  return cut && ((cut.renumbered ? cut.request : renumber(numbers, cut.request)) || undefined);
}

/** Keeps the author's comments. An item loses a basis that the person never said. */
function renumberRubric(rubric: string, numbers: Renumbering): string {
  const document = parseDocument(rubric);
  const before = document.errors.length === 0 && document.toString(YAML_STYLE);
  if (!before) return rubric;
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || key.value !== 'basis' || !isMap(value)) return undefined;
      const old = value.get('request');
      if (typeof old !== 'number') return undefined;
      const request = renumber(numbers, old);
      return request === 0 ? visit.REMOVE : value.set('request', request);
    },
  });
  const after = document.toString(YAML_STYLE);
  return after === before ? rubric : after;
}

/** Returns the task itself if it has today's numbers. */
export function renumberTask<T extends Numbered>(task: T, numbers: Renumbering | undefined): T {
  const { text, provenance } = task;
  const { session, cut, sources, warnings } = provenance;
  if (!numbers || !session || !cut || cut.renumbered) return task;
  const at = findCutNumber(provenance, numbers);
  // Without its session a task still holds all that it cites, and no link leads to a wrong request.
  if (at === undefined)
    return {
      ...task,
      provenance: { ...provenance, session: { ...session, id: '' }, warnings: [...warnings, NO_REQUEST] },
    };

  const move = (n: number): number[] => [renumber(numbers, n)].filter(Boolean);
  return {
    ...task,
    text: {
      ...text,
      background: text.background.map((statement) => ({ ...statement, requests: statement.requests.flatMap(move) })),
      rubric: renumberRubric(text.rubric, numbers),
    },
    provenance: {
      ...provenance,
      cut: { ...cut, request: at, renumbered: true },
      sources: sources?.flatMap((source) => move(source.request).map((request) => ({ ...source, request }))),
    },
  };
}
