// Moves the fields of an event that can be long to disk.
import type { SessionEvent, Sighting } from '../model/events';
import type { Shelf } from './shelf';

export function shelvedSighting(texts: Shelf, seen: Sighting): Sighting {
  if (seen.form === 'bytes') return texts.hold(seen, 'bytes');
  if (seen.form === 'text') return texts.hold(seen, 'text');
  return seen.form === 'lines' ? texts.hold(seen, 'lines') : seen;
}

export function shelvedEvent(texts: Shelf, event: SessionEvent): SessionEvent {
  switch (event.kind) {
    case 'observation':
      event.seen = shelvedSighting(texts, event.seen);
      return event;
    case 'write':
      return texts.hold(event, 'text');
    case 'edit': {
      const { edit } = event;
      event.edit = edit.form === 'replace' ? texts.hold(edit, 'replacements', 'hunks') : texts.hold(edit, 'hunks');
      return event;
    }
    case 'command':
      return texts.hold(event, 'text', 'output', 'changed');
    default:
      return event;
  }
}
