import { GitCommitHorizontal, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeCommit, type ResolvedBase } from '../../../src-main/features/replay/shared/workspace';
import { describeMoment } from '../../lib/time';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { useCommands } from '../../state/commands';
import { Button } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { Warnings } from '../../ui/dialogs';
import { withCode } from '../../ui/feedback';
import { TextField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import type { CutRef } from './queries';

interface BaseProps {
  cut: CutRef;
  base: ResolvedBase | undefined;
}

function BaseDialog({ cut, base, onClose }: BaseProps & { onClose: () => void }): ReactNode {
  const [commit, setCommit] = useState('');
  const chosen = useWork((call) => api.workspace.setBase({ ...cut, base: commit.trim() }, call), onClose);
  const undone = useWork((call) => api.workspace.setBase(cut, call), onClose);
  return (
    <Dialog
      title={`Base commit at request ${cut.at}`}
      description="The workspace is this commit with the changes that the log shows before the cut."
      submit={{ label: 'Use this commit', busy: chosen.isPending, disabled: commit.trim() === '', run: chosen.mutate }}
      error={chosen.error ?? undone.error}
      onClose={onClose}
    >
      <section className="card padded stack" aria-label="Evidence">
        <strong>{base ? describeCommit(base) : 'No commit is known to have been checked out.'}</strong>
        {base && (
          <p className="faint">
            Committed {describeMoment(base.time)}
            {base.branch !== undefined && `, on ${base.branch}`}
          </p>
        )}
        {base?.evidence.map((line) => (
          <p key={line}>{withCode(line)}</p>
        ))}
        {base?.chosenBy === 'author' && (
          <div className="row">
            <Button busy={undone.isPending} onClick={() => undone.mutate()}>
              Let replay choose again
            </Button>
          </div>
        )}
      </section>
      <Warnings warnings={base?.warnings ?? []} />
      <TextField
        mono
        label="Another commit"
        placeholder="An id, a branch or a tag"
        value={commit}
        onChange={setCommit}
      />
      {!!base?.alternatives.length && (
        <details>
          <summary>The next best commits</summary>
          <div className="option-rows card" role="radiogroup" aria-label="Next best commits">
            {base.alternatives.map((other) => (
              <Choice
                key={other.commit}
                group="base"
                label={describeCommit(other)}
                hint={describeMoment(other.time)}
                checked={commit === other.commit}
                onChange={() => setCommit(other.commit)}
              />
            ))}
          </div>
        </details>
      )}
    </Dialog>
  );
}

/** Shows the commit that a cut starts from, and lets the author overrule it. */
export function BaseCommit({ cut, base }: BaseProps): ReactNode {
  // The dialog keeps the cut that it was opened for, though a live log may move the last request on.
  const [opened, setOpened] = useState<BaseProps>();
  const open = (): void => setOpened({ cut, base });
  useCommands([{ title: 'Show or change the base commit…', keys: 'b', run: open }]);
  return (
    <>
      {base && (
        <button type="button" className="base-commit row" onClick={open}>
          <span className="row" role="img" aria-label="Base commit">
            {base.warnings.length > 0 ? <TriangleAlert className="toned" data-tone="warn" /> : <GitCommitHorizontal />}
          </span>
          <code>{base.commit.slice(0, 7)}</code>
          <span className="grow truncate">{base.subject}</span>
        </button>
      )}
      {base?.chosenBy === 'author' && <Warnings warnings={base.warnings} />}
      {opened && <BaseDialog {...opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
