import type { ReactNode } from 'react';
import type { WorkspaceFile } from '../../../src-main/features/replay/shared/workspace';
import { Badge, Callout, withCode } from '../../ui/feedback';
import { Citations } from '../sessions/Citations';
import { CertaintyBadge } from './certainty';

const PROOFS = {
  snapshot: 'Snapshot',
  'untouched-since': 'Untouched since',
  agreed: 'Agreed from both sides',
  'git-status': 'Clean in git status',
};

interface FileEvidenceProps {
  file: WorkspaceFile;
  onJump?: (request: number) => void;
  /** What the author can do about the file. */
  tools?: ReactNode;
  children?: ReactNode;
}

export function FileEvidence({ file, onJump, tools, children }: FileEvidenceProps): ReactNode {
  return (
    <section className="evidence stack" aria-label="Evidence">
      <div className="row wrap">
        <CertaintyBadge file={file} />
        {file.proof && <strong>{PROOFS[file.proof]}</strong>}
        <span className="grow" />
        {tools}
      </div>
      {file.conflict && <Callout tone="bad">{withCode(file.conflict)} Supply or drop the file to cut here.</Callout>}
      {file.needed && (
        <Callout tone="bad">
          The recorded agent went on to use this file. Supply it, or the task cannot be approved.
        </Callout>
      )}
      <p className="verbatim">{withCode(file.evidence)}</p>
      <p className="row wrap faint">
        {file.writtenIn === undefined ? (
          'The log shows no earlier write to it by the agent.'
        ) : (
          <>
            The agent last wrote it in <Citations requests={[file.writtenIn]} onJump={onJump} />
          </>
        )}
        <span className="grow" />
        {file.changedLater && !file.decision && <Badge>changed after the cut</Badge>}
      </p>
      {children}
    </section>
  );
}
