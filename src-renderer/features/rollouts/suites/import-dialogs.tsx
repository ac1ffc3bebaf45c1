// The dialogs that import a suite: from a pack, a folder or a Harbor job.
import type { ReactNode } from 'react';
import { count } from '../../../../src-main/lib/words';
import { api } from '../../../rpc/client';
import { links } from '../../../state/route';
import { PathDialog } from '../../../ui/dialogs';

export function OpenSuiteDialog({ kind, onClose }: { kind: 'file' | 'folder'; onClose: () => void }): ReactNode {
  return (
    <PathDialog
      title={kind === 'file' ? 'Open a pack' : 'Open a suite folder'}
      description="It becomes a new suite in the library. Nothing in it is run."
      field={{ label: kind === 'file' ? 'Pack' : 'Suite folder', kind }}
      verb="Open"
      onClose={onClose}
      work={async (path, call) => {
        const { suite, warnings } = await api.suites.open({ path }, call);
        return { next: links.suite(suite.id), summary: `It is now the suite ${suite.name}.`, warnings };
      }}
    />
  );
}

/** Without `into`, the suite is named after the job. */
export function HarborImportDialog({ into, onClose }: { into?: string; onClose: () => void }): ReactNode {
  return (
    <PathDialog
      title="Import a Harbor job"
      description={`Its trials become rollouts of ${into ? 'this suite' : 'a suite named after the job'}, with their deliveries, verdicts and logs.`}
      field={{ label: 'Job folder', kind: 'folder' }}
      verb="Import"
      onClose={onClose}
      work={async (job, call) => {
        const { suite, trials, skipped, notStarted } = await api.harbor.import({ job, suite: into }, call);
        const known = trials.filter(({ added }) => !added).length;
        return {
          next: links.suite(suite.id),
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
