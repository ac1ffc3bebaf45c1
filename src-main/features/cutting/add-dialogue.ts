// Reads a task's dialogue from its session, for a task that was cut before tasks kept theirs.
import { badInput } from '../../lib/errors';
import { loadLocalKey } from '../../platform/library/local-key';
import type { Engine } from '../../rpc/engine';
import { collectDialogue } from '../authoring/collect-dialogue';
import { workspaceFiles } from '../replay/workspace';
import { toOldTurn } from '../sessions/shared/renumbering';
import { replaceCredentials } from '../tasks/credentials';
import { replaceDialogueSecrets } from '../tasks/dialogue-secrets';
import { requireTaskOrigin } from '../tasks/find-task';
import { countOmitted, listMessages } from '../tasks/shared/dialogue';
import { changeTask, loadTask } from '../tasks/store';
import { chosenBaseCommit } from '../tasks/task';

export async function addDialogue(
  engine: Engine,
  { id }: { id: string },
): Promise<{ messages: number; omitted: number; warnings: string[] }> {
  const { library } = engine;
  const task = await loadTask(library, id);
  if (!task.provenance.cut) throw badInput(`${id} was not cut from a session, so it has no dialogue.`);
  const redacted = (task.provenance.redactions ?? []).filter(({ file }) => file === undefined);
  if (redacted.some(({ kind }) => kind === 'secret')) {
    throw badInput(`A secret was redacted from ${id}, and the dialogue could bring it back. Cut the task again.`);
  }
  const { open, at, renumbered } = await requireTaskOrigin(engine, task);
  const dialogue = collectDialogue(open.session, at).map((part) =>
    'request' in part ? { ...part, request: toOldTurn(renumbered, part.request) } : part,
  );
  // The task no longer has the values of its credential files, so they are found again in the replayed ones.
  const replay = await open.replay(at, { base: chosenBaseCommit(task) });
  const sources = [replay.at(at), replay.after(at)].map(workspaceFiles);
  await changeTask(library, id, async (draft) => {
    draft.provenance.dialogue = dialogue;
    replaceCredentials(draft, loadLocalKey(library), { sources });
    await replaceDialogueSecrets(draft);
  });
  return {
    messages: listMessages(dialogue).length,
    omitted: countOmitted(dialogue),
    warnings:
      redacted.length > 0 ? ['The task was redacted, and its dialogue is not. Run `cutpoint redact` again.'] : [],
  };
}
