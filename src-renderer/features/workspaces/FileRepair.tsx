import { useMutation } from '@tanstack/react-query';
import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isDoubtful, type WorkspaceFile } from '../../../src-main/features/replay/shared/workspace';
import { count } from '../../../src-main/lib/words';
import type { FileView } from '../../../src-main/platform/folders/shared/views';
import { api } from '../../rpc/client';
import { Button } from '../../ui/Button';
import { ErrorNote } from '../../ui/feedback';
import { FileEvidence } from '../replay/FileEvidence';
import type { CutRef } from './queries';
import { SupplyDialog } from './SupplyDialog';

interface FileRepairProps {
  cut: CutRef;
  file: WorkspaceFile;
  current: FileView;
  candidates: { label: string; view: FileView }[];
  onJump: (request: number) => void;
}

/** A file's evidence, with the buttons to supply or drop it. */
export function FileRepair({ cut, file, current, candidates, onJump }: FileRepairProps): ReactNode {
  const { path } = file;
  const [supplying, setSupplying] = useState(false);
  const drop = useMutation({ mutationFn: () => api.workspace.decide({ ...cut, path, choose: { choice: 'drop' } }) });
  const undo = useMutation({ mutationFn: () => api.workspace.undecide({ ...cut, path }) });
  const variant = isDoubtful(file) ? 'plain' : 'quiet';

  const tools = file.decision ? (
    <Button icon={Undo2} busy={undo.isPending} onClick={() => undo.mutate()}>
      Undo
    </Button>
  ) : (
    <>
      <Button variant={variant} onClick={() => setSupplying(true)}>
        Supply…
        {isDoubtful(file) && candidates.length > 0 && (
          <span className="faint">{count(candidates.length, 'candidate')}</span>
        )}
      </Button>
      <Button variant={variant} busy={drop.isPending} onClick={() => drop.mutate()}>
        Drop
      </Button>
    </>
  );
  return (
    <FileEvidence {...{ file, tools, onJump }}>
      <ErrorNote error={drop.error ?? undo.error} />
      {supplying && (
        <SupplyDialog
          title={`Supply ${path}`}
          description={`Say what it held before request ${cut.at}. The task’s provenance records your decision.`}
          subject={[cut.session, cut.at]}
          supply={(input, baseText) => api.workspace.decide({ ...cut, ...input, baseText })}
          onClose={() => setSupplying(false)}
          {...{ path, current, candidates }}
        />
      )}
    </FileEvidence>
  );
}
