import type { Span } from '../shared/events';
import type { Request } from '../shared/session';
import type { SessionBuilder } from './builder';

/** `restorable` names the files that may have gone back too. Without it, only the conversation did. */
export function addRewind(builder: SessionBuilder, undone: Request, span: Span, restorable?: Iterable<string>): void {
  const key = `rewind-${undone.n}-${Math.floor(span.start)}`;
  builder.entry({ key, kind: 'note', time: span.end, text: `Rewound to before request ${undone.n}` });
  if (restorable) builder.barrier(span, 'a rewind', [...new Set(restorable)]);
}
