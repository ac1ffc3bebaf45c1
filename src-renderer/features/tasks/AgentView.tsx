import { type ReactNode, useState } from 'react';
import type { TreeFile } from '../../../src-main/features/replay/shared/file-tree';
import { isWithheld } from '../../../src-main/features/replay/shared/workspace';
import { renderInstruction } from '../../../src-main/features/tasks/shared/instruction';
import { count, listSome } from '../../../src-main/lib/words';
import { setParams } from '../../state/route';
import { SegmentedControl } from '../../ui/Button';
import { Audience } from '../../ui/layout';
import { Markdown } from '../../ui/Markdown';
import type { OpenTask } from './useTask';

const FORMS = { exact: 'Exact text', rendered: 'Rendered' };

/** All that the agent gets, and nothing else. */
export function AgentView({ task, files }: { task: OpenTask; files: TreeFile[] }): ReactNode {
  const [form, setForm] = useState<keyof typeof FORMS>('exact');
  const instruction = renderInstruction(task.text);
  const folders = {
    workspace: count(files.filter((file) => !isWithheld(file)).length, 'file'),
    attachments: listSome(task.attachments),
  };
  return (
    <Audience is="seen" tools={<SegmentedControl label="Form" value={form} options={FORMS} onChange={setForm} />}>
      <div className="sheet scroll stack" tabIndex={0}>
        <section className="given card" aria-label="instruction.md">
          <h2 className="bar mono">instruction.md</h2>
          <div className="padded">{form === 'exact' ? <pre>{instruction}</pre> : <Markdown text={instruction} />}</div>
        </section>
        {Object.entries(folders).map(
          ([part, holds]) =>
            holds && (
              <button
                key={part}
                type="button"
                className="given card bar"
                onClick={() => setParams({ side: 'files', part, file: undefined })}
              >
                <strong className="mono">{part}/</strong>
                <span className="faint truncate">{holds}</span>
              </button>
            ),
        )}
      </div>
    </Audience>
  );
}
