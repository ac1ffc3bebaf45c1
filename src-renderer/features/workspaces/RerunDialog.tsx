import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { count, listSome } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { ReportDialog } from '../../ui/dialogs';
import { Callout, Loaded } from '../../ui/feedback';
import { Dialog } from '../../ui/overlays';
import { SandboxFields, useSandboxAccess } from '../../ui/SandboxFields';
import { type CutRef, workspaceQueries } from './queries';

const TITLE = 'Rerun the logged commands';

export function RerunDialog({ cut, onClose }: { cut: CutRef; onClose: () => void }): ReactNode {
  const plan = useQuery(workspaceQueries.rerunPlan(cut));
  const [noSandbox, setNoSandbox] = useState(false);
  const { mutate, data, error, isPending } = useWork((call) =>
    api.workspace.rerun({ ...cut, ...useSandboxAccess.getState(), noSandbox }, call),
  );

  if (data) {
    const { files, warnings } = data;
    const summary =
      files.length > 0 ? `They made ${count(files.length, 'file')}: ${listSome(files)}.` : 'They made no file.';
    return <ReportDialog title={TITLE} report={{ summary, warnings }} onClose={onClose} />;
  }
  const total = plan.data?.length ?? 0;
  return (
    <Dialog
      wide
      title={TITLE}
      description="Replay cannot read what these commands did. Running them on a scratch copy may recover their files, which then count as inferred. Read them first."
      submit={total > 0 ? { label: `Run ${count(total, 'command')}`, busy: isPending, run: mutate } : undefined}
      {...{ error, onClose }}
    >
      <Loaded query={plan}>
        {(commands) => (
          <>
            {total === 0 && <Callout>There is no command before this cut that a rerun would help with.</Callout>}
            <ol className="stack">
              {commands.map(({ request, command, folder }, index) => (
                <li key={index}>
                  <p className="faint">
                    Request {request}
                    {folder !== '.' && `, in ${folder}`}
                  </p>
                  <pre className="output whole">{command}</pre>
                </li>
              ))}
            </ol>
            {total > 0 && <SandboxFields off={noSandbox} onOff={setNoSandbox} />}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
