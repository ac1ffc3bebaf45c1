// A task folder whose request is to write done.txt, and whose checks are commands.
import fs from 'node:fs';
import path from 'node:path';

export const AGENT_COMMAND = 'date > done.txt';

/** The workspace has `files` modules of `bytes` each, fifty to a folder. Each check reads one, and writes a file. */
export function writeCommandTask(folder, { files, bytes, checks }) {
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  };
  const items = Array.from({ length: checks }, (_, n) => ({
    id: `check-${n}`,
    text: `Module ${n} is still there.`,
    source: 'contract',
    dimension: 'correctness',
    check: { kind: 'command', run: `test -f done.txt && grep -q value part-0/module-${n}.py && date > log.txt` },
  }));
  write('task.yaml', 'title: Benchmark\n');
  write('instruction.md', '## Request\n\nWrite done.txt.\n');
  write('private/rubric.yaml', JSON.stringify({ items }));
  for (let n = 0; n < files; n++) {
    const code = Buffer.alloc(bytes, `def scale_${n}(value):\n    return value * ${n}\n\n`);
    write(`workspace/part-${Math.floor(n / 50)}/module-${n}.py`, code);
  }
}
