import { ListChecks, Plus } from 'lucide-react';
import { memo, type ReactNode, useMemo } from 'react';
import type { Rubric } from '../../../../src-main/features/grading/shared/rubric';
import { removeRubricItem, setItemField } from '../../../../src-main/features/grading/shared/rubric-text';
import type { TreeFile } from '../../../../src-main/features/replay/shared/file-tree';
import { BUILT_IN_DELIVERIES, DELIVERY_NAMES } from '../../../../src-main/features/tasks/shared/task';
import { listSome, oneLine } from '../../../../src-main/lib/words';
import type { ParsedYaml } from '../../../../src-main/lib/yaml';
import { setParams } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { Callout, Empty } from '../../../ui/feedback';
import { useUndo } from '../../../ui/useUndo';
import { BLANK_ITEM, type NewItem } from '../../tasks/new-items';
import { ReferenceButton } from '../../tasks/ReferenceButton';
import type { OpenTask } from '../../tasks/useTask';
import { PATH_LIST_ID } from './CheckFields';
import { ItemCard } from './ItemCard';
import { filterProblems, getRawItems, toFieldText } from './raw-fields';
import { useItemRows } from './useItemRows';

const COLUMNS = { workspace: 'Untouched', original: 'Recorded', reference: 'Reference' };
const MAX_SUGGESTIONS = 2000;

export interface RubricProps {
  task: OpenTask;
  rubric: ParsedYaml<Rubric>;
  files: TreeFile[];
  onAddItem?: (item: NewItem) => void;
  onJump?: (request: number) => void;
  onOpenFile: (path: string, part?: string) => void;
}

const PathSuggestions = memo(function PathSuggestions({ files }: { files: TreeFile[] }): ReactNode {
  return (
    <datalist id={PATH_LIST_ID}>
      {files.slice(0, MAX_SUGGESTIONS).map(({ path }) => (
        <option key={path} value={path} />
      ))}
    </datalist>
  );
});

export function RubricForm({ task, rubric, files, onAddItem, onJump, onOpenFile }: RubricProps): ReactNode {
  const text = task.text.rubric;
  const items = useMemo(() => getRawItems(rubric.raw), [rubric]);
  const { keys, opened } = useItemRows(items ?? []);
  const undo = useUndo(text, (changed) => task.edit({ rubric: changed }));
  const doubtful = [
    ...new Set([task.provenance.original, task.provenance.reference].flatMap((record) => record?.doubtful ?? [])),
  ];

  if (!items) {
    return (
      <Empty
        icon={ListChecks}
        title="The form cannot show this text"
        actions={<Button onClick={() => setParams({ yaml: 1 })}>Mend the YAML</Button>}
      >
        It has to be YAML with a list named <code>items</code>.
      </Empty>
    );
  }
  return (
    <>
      <div className="rubric-tools bar">
        <Button icon={Plus} keys="n" onClick={() => onAddItem?.(BLANK_ITEM)}>
          Add an item
        </Button>
        <ReferenceButton task={task} />
        <span className="grow" />
        {items.length > 0 && (
          <div className="trials faint">
            {BUILT_IN_DELIVERIES.map((name) => (
              <span key={name} title={`What each check gives on: ${DELIVERY_NAMES[name].toLowerCase()}`}>
                {COLUMNS[name]}
              </span>
            ))}
          </div>
        )}
      </div>
      <div className="banners">
        {undo.offer}
        {doubtful.length > 0 && (
          <Callout tone="warn">
            Replay could not recover how {listSome(doubtful, 3)} changed in a delivery, so a check on that may mislead.
          </Callout>
        )}
      </div>
      {items.length === 0 ? (
        <Empty
          icon={ListChecks}
          title="No items yet"
          actions={
            <>
              <Button variant="primary" keys="p" onClick={() => setParams({ side: 'proposals' })}>
                Show proposals
              </Button>
              <Button onClick={() => setParams({ tab: 'instruction' })}>Start from the Background</Button>
            </>
          }
        >
          An item is one yes-or-no line. Make one from a Background statement, a file or a selection, or add a blank
          one.
        </Empty>
      ) : (
        <ol className="items scroll" aria-label="Items">
          {items.map((fields, index) => (
            <ItemCard
              key={keys[index]}
              item={{
                fields,
                problems: filterProblems(rubric.problems, 'items', index),
                set: (field, value) => task.edit({ rubric: setItemField(text, index, field, value) }),
              }}
              open={index === opened}
              onToggle={() => setParams({ item: index === opened ? undefined : index })}
              onRemove={() => {
                undo.change(removeRubricItem(text, index), `Removed “${oneLine(toFieldText(fields.text), 60)}”`);
                setParams({ item: undefined });
              }}
              {...{ task, onJump, onOpenFile }}
            />
          ))}
        </ol>
      )}
      <PathSuggestions files={files} />
    </>
  );
}
