// Browses the files of one of a task's stored deliveries.
import { PackageOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { DELIVERY_NAMES, describeUnrepaired } from '../../../../src-main/features/tasks/shared/task';
import { listSome } from '../../../../src-main/lib/words';
import { Warnings } from '../../../ui/dialogs';
import { Callout, Empty, Loaded } from '../../../ui/feedback';
import { FileBar } from '../../../ui/files/FileBar';
import { FileDiff } from '../../../ui/files/FileDiff';
import { DeliveryDiff } from '../DeliveryDiff';
import { ReferenceButton } from '../ReferenceButton';
import { type PartProps, useTaskFile } from './useTaskFile';

type DeliveryPartProps = PartProps & { part: 'original' | 'reference' };

export function DeliveryPart(props: DeliveryPartProps): ReactNode {
  const { task, part, path, onSelect } = props;
  const changes = task.changes[part];
  const record = task.provenance[part];
  const choose = part === 'reference' && task.pinned === undefined && <ReferenceButton task={task} />;
  if (!changes) {
    return (
      <Empty icon={PackageOpen} title="This task has no such delivery" actions={choose}>
        {part === 'reference' && 'A reference is a delivery that should pass. It shows that the rubric can be met.'}
      </Empty>
    );
  }
  return (
    <>
      <div className="banners">
        <Callout action={choose}>{record?.label ?? DELIVERY_NAMES[part]}</Callout>
        {!!record?.doubtful.length && (
          <Callout tone="warn">Replay could not recover how these changed: {listSome(record.doubtful)}.</Callout>
        )}
        <Warnings warnings={record?.unrepaired?.map(describeUnrepaired) ?? []} />
      </div>
      <DeliveryDiff message={record?.message} {...{ changes, path, onSelect }}>
        {(shown) => <ChangedFile key={shown} {...props} path={shown} />}
      </DeliveryDiff>
    </>
  );
}

function ChangedFile({ task, part, path }: DeliveryPartProps & { path: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  const before = useTaskFile(task, 'workspace', path, whole);
  const after = useTaskFile(task, part, path, whole);
  return (
    <>
      <FileBar path={path} />
      <Loaded query={before}>
        {(was) => (
          <Loaded query={after}>
            {({ view }) => (
              <FileDiff
                path={path}
                before={{ label: 'At the cut', view: was.view }}
                after={{ label: 'As delivered', view }}
                onOpenHuge={() => setWhole(true)}
              />
            )}
          </Loaded>
        )}
      </Loaded>
    </>
  );
}
