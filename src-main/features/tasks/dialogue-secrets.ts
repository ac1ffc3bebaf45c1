// Takes the secrets out of a new task's dialogue. Only one arm reads it, so it must not hold up checking or sharing.
import { toContent } from '../../platform/folders/folder';
import { findFileSecrets } from '../../platform/secrets/file-secrets';
import { createReplacer } from './replace-values';
import { joinMessages } from './shared/dialogue';
import type { Task } from './task';

/** Changes the task in place. Call it after `replaceCredentials`, so that those values get their usual placeholders. */
export async function replaceDialogueSecrets({ provenance }: Omit<Task, 'id'>): Promise<void> {
  const secrets = await findFileSecrets('', toContent(joinMessages(provenance.dialogue)));
  if (secrets.length === 0) return;
  const replace = createReplacer(
    secrets.map(({ value }, index) => ({ kind: 'secret', value, placeholder: `REDACTED-IN-DIALOGUE-${index + 1}` })),
  );
  provenance.dialogue = provenance.dialogue?.map((part) =>
    'text' in part ? { ...part, text: replace(part.text, '') } : part,
  );
}
