// Moves the fields of an event that can be long to disk.
import type { SeenContent, SessionEvent } from '../shared/events';
import type { SpilledTextStore } from './spilled-text-store';

export function offloadSeen(texts: SpilledTextStore, seen: SeenContent): SeenContent {
  if (seen.form === 'bytes') return texts.offload(seen, 'bytes');
  if (seen.form === 'text') return texts.offload(seen, 'text');
  return seen.form === 'lines' ? texts.offload(seen, 'lines') : seen;
}

export function offloadEvent(texts: SpilledTextStore, event: SessionEvent): SessionEvent {
  switch (event.kind) {
    case 'observation':
      event.seen = offloadSeen(texts, event.seen);
      return event;
    case 'write':
      return texts.offload(event, 'text');
    case 'edit': {
      const { edit } = event;
      event.edit =
        edit.form === 'replace' ? texts.offload(edit, 'replacements', 'hunks') : texts.offload(edit, 'hunks');
      return event;
    }
    case 'command':
      return texts.offload(event, 'text', 'output', 'changed');
    default:
      return event;
  }
}
