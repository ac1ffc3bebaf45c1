import type { ReactNode } from 'react';
import type { TreeFile } from '../../../../src-main/features/replay/shared/file-tree';
import { DELIVERY_NAMES, TASK_PARTS, type TaskPart } from '../../../../src-main/features/tasks/shared/task';
import { setParams, useParam } from '../../../state/route';
import { SegmentedControl } from '../../../ui/Button';
import { Audience } from '../../../ui/layout';
import type { NewItem } from '../new-items';
import type { OpenTask } from '../useTask';
import { AuthoredPart } from './AuthoredPart';
import { DeliveryPart } from './DeliveryPart';
import { WorkspacePart } from './WorkspacePart';

const NAMES: Record<Exclude<TaskPart, 'controls'>, string> = {
  ...DELIVERY_NAMES,
  workspace: 'Workspace',
  attachments: 'Attachments',
  checks: 'Check scripts',
};
const SHOWN = TASK_PARTS.filter((part) => part !== 'controls');
const OPTIONS = SHOWN.map((value) => ({ value, label: NAMES[value] }));

interface TaskFilesProps {
  task: OpenTask;
  files: TreeFile[];
  onAddItem?: (item: NewItem) => void;
  onJump?: (request: number) => void;
}

export function TaskFiles(props: TaskFilesProps): ReactNode {
  const asked = useParam('part');
  const path = useParam('file');
  const part = SHOWN.find((name) => name === asked) ?? 'workspace';
  const shared = { task: props.task, path, onSelect: (file?: string) => setParams({ file }) };
  return (
    <>
      <div className="bar">
        <SegmentedControl
          label="Part of the task"
          value={part}
          options={OPTIONS}
          onChange={(next) => setParams({ part: next, file: undefined })}
        />
      </div>
      <Audience is={part === 'workspace' || part === 'attachments' ? 'seen' : 'hidden'}>
        {part === 'workspace' && <WorkspacePart {...props} {...shared} />}
        {(part === 'attachments' || part === 'checks') && <AuthoredPart key={part} part={part} {...shared} />}
        {(part === 'original' || part === 'reference') && <DeliveryPart key={part} part={part} {...shared} />}
      </Audience>
    </>
  );
}
