// The ways in which results come from elsewhere.
import { type ReactNode, useState } from 'react';
import { count } from '../../../../src-main/model/words';
import { api } from '../../../rpc/client';
import { useWork } from '../../../rpc/useWork';
import { links, navigate } from '../../../state/route';
import { PathDialog, type Report, Warnings } from '../../../ui/dialogs';
import { Dialog } from '../../../ui/overlays';
import { PathField } from '../../../ui/PathField';

interface Arrival extends Report {
  suite: string;
}

interface ArrivalDialogProps {
  title: string;
  description: string;
  field: { label: string; kind: 'file' | 'folder' };
  verb: string;
  work: (path: string, call: { signal: AbortSignal }) => Promise<Arrival>;
  onClose: () => void;
}

/** Leads on to the suite, but only once any warnings have been read. */
function ArrivalDialog({ title, description, field, verb, work, onClose }: ArrivalDialogProps): ReactNode {
  const [path, setPath] = useState('');
  const show = ({ suite }: Arrival): void => {
    onClose();
    navigate(links.suite(suite));
  };
  const { mutate, data, error, isPending } = useWork(
    (call) => work(path.trim(), call),
    (arrival) => arrival.warnings.length === 0 && show(arrival),
  );
  if (data) {
    return (
      <Dialog title={title} description={data.summary} onClose={() => show(data)}>
        <Warnings warnings={data.warnings} />
      </Dialog>
    );
  }
  const submit = { label: verb, busy: isPending, disabled: !path.trim(), run: mutate };
  return (
    <Dialog {...{ title, description, submit, error, onClose }}>
      <PathField {...field} value={path} onChange={setPath} />
    </Dialog>
  );
}

export function OpenSuiteDialog({ kind, onClose }: { kind: 'file' | 'folder'; onClose: () => void }): ReactNode {
  return (
    <ArrivalDialog
      title={kind === 'file' ? 'Open a pack' : 'Open a suite folder'}
      description="It becomes a new suite in the library. Nothing in it is run."
      field={{ label: kind === 'file' ? 'Pack' : 'Suite folder', kind }}
      verb="Open"
      onClose={onClose}
      work={async (path, call) => {
        const { suite, warnings } = await api.suites.open({ path }, call);
        return { suite: suite.id, summary: `It is now the suite ${suite.name}.`, warnings };
      }}
    />
  );
}

/** Without `into`, the suite is named after the job. */
export function HarborImportDialog({ into, onClose }: { into?: string; onClose: () => void }): ReactNode {
  return (
    <ArrivalDialog
      title="Import a Harbor job"
      description={`Its trials become rollouts of ${into ? 'this suite' : 'a suite named after the job'}, with their deliveries, verdicts and logs.`}
      field={{ label: 'Job folder', kind: 'folder' }}
      verb="Import"
      onClose={onClose}
      work={async (job, call) => {
        const { suite, trials, skipped, notStarted } = await api.harbor.import({ job, suite: into }, call);
        const known = trials.filter(({ added }) => !added).length;
        return {
          suite: suite.id,
          summary: `${count(trials.length - known, 'trial')} went into the suite ${suite.name}.`,
          warnings: [
            ...skipped.map(({ trial, reason }) => `${trial} was not imported. ${reason}`),
            ...(notStarted > 0 ? [`The job never started ${count(notStarted, 'trial')}.`] : []),
            ...(known > 0 ? [`The suite had ${count(known, 'trial')} already.`] : []),
            ...trials.flatMap(({ trial, warnings }) => warnings.map((warning) => `${trial}: ${warning}`)),
          ],
        };
      }}
    />
  );
}

export function TableDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <PathDialog
      title="Score a verdict table"
      description="A CSV file with the columns setup, task, round, item, source, dimension and verdict. It is only read."
      field={{ label: 'Verdict table', kind: 'file' }}
      verb="Score"
      onClose={onClose}
      // A bad row is named here, where the path can still be changed.
      work={(verdicts, call) => api.reports.get({ verdicts }, call).then(() => navigate(links.table(verdicts)))}
    />
  );
}
