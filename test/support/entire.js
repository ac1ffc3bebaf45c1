import { execFileSync } from 'node:child_process';

export const CHECKPOINT_BRANCH = 'refs/heads/entire/checkpoints/v1';

/** Commits logs to a ref as Entire does. `logs` has each one's `{ id, text }` by its folder. */
export function addCheckpoints(repository, ref, logs) {
  const file = (name, text) => `M 644 inline ${name}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  const files = Object.entries(logs).map(
    ([folder, { id, text, agent }]) =>
      file(`${folder}/full.jsonl`, text) + file(`${folder}/metadata.json`, JSON.stringify({ session_id: id, agent })),
  );
  const input = `commit ${ref}\ncommitter Test <test@example.com> 1700000000 +0000\ndata 0\n${files.join('')}`;
  execFileSync('git', ['-C', repository, 'fast-import', '--quiet'], { input });
}
