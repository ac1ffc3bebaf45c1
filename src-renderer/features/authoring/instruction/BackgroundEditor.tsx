import { Hash, ListPlus, Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { compareStatements } from '../../../../src-main/features/tasks/shared/merge-task';
import type { BackgroundStatement } from '../../../../src-main/features/tasks/shared/task';
import { oneLine } from '../../../../src-main/lib/words';
import { useRowKeys } from '../../../lib/useRowKeys';
import { Button, IconButton } from '../../../ui/Button';
import { ConvertedField } from '../../../ui/fields';
import { Section } from '../../../ui/layout';
import { Popover } from '../../../ui/overlays';
import { TextArea } from '../../../ui/TextArea';
import { useUndo } from '../../../ui/useUndo';
import { Citations } from '../../sessions/Citations';
import { itemFromStatement, type NewItem } from '../../tasks/new-items';
import type { OpenTask } from '../../tasks/useTask';
import { LeftOutStatements, RedraftButton } from '../drafting/BackgroundDrafts';

interface BackgroundEditorProps {
  /** The task's id, if its Background can be drafted again, which needs its session. */
  redraftable?: string;
  statements: BackgroundStatement[];
  cited: OpenTask['cited'];
  readOnly: boolean;
  onChange: (statements: BackgroundStatement[]) => void;
  onAddItem?: (item: NewItem) => void;
  onJump?: (request: number) => void;
}

const parseRequestNumbers = (text: string): number[] => [...new Set(text.match(/[1-9]\d{0,8}/g)?.map(Number))];

export function BackgroundEditor({
  redraftable: id,
  statements,
  cited,
  readOnly,
  onChange,
  onAddItem,
  onJump,
}: BackgroundEditorProps): ReactNode {
  const undo = useUndo(statements, onChange);
  const keys = useRowKeys(statements, compareStatements);
  const [added, setAdded] = useState<BackgroundStatement>();
  function add(): void {
    const blank = { text: '', requests: [] };
    setAdded(blank);
    onChange([...statements, blank]);
  }
  const tools = (
    <>
      {id && (
        <RedraftButton
          id={id}
          statements={statements}
          onChange={(next) => undo.change(next, 'Replaced the Background')}
        />
      )}
      <Button icon={Plus} onClick={add}>
        Add a statement
      </Button>
    </>
  );

  return (
    <Section title="Background" hint="The earlier requests that still bind." tools={!readOnly && tools}>
      {undo.offer}
      <ul className="stack">
        {statements.map((statement, index) => {
          const name = `statement ${index + 1}`;
          const change = (fields: Partial<BackgroundStatement>): void =>
            onChange(statements.with(index, { ...statement, ...fields }));
          return (
            <li key={keys[index]} className="statement card" data-place={`statement-${index}`}>
              <TextArea
                className="control"
                aria-label={`Text of ${name}`}
                placeholder="A rule or decision, in the person’s words"
                autoFocus={statement === added}
                readOnly={readOnly}
                value={statement.text}
                onChange={(event) => change({ text: event.target.value })}
              />
              <div className="row wrap">
                <Citations requests={statement.requests} onJump={onJump} />
                {statement.requests.length === 0 && <span className="faint">Cites no request</span>}
                <span className="grow" />
                {!readOnly && (
                  <>
                    <Popover
                      label="Citations"
                      trigger={<IconButton label={`Edit the citations of ${name}`} icon={Hash} />}
                    >
                      <ConvertedField
                        label="Requests"
                        placeholder="Their numbers, such as 3, 7"
                        value={statement.requests.join(', ')}
                        onChange={(text) => change({ requests: parseRequestNumbers(text) })}
                      />
                    </Popover>
                    <Button
                      variant="quiet"
                      aria-label={`Make an item from ${name}`}
                      icon={ListPlus}
                      disabled={!onAddItem || !statement.text.trim()}
                      onClick={() => onAddItem?.(itemFromStatement(statement, cited))}
                    >
                      Make an item
                    </Button>
                    <IconButton
                      label={`Drop ${name}`}
                      icon={X}
                      onClick={() =>
                        undo.change(statements.toSpliced(index, 1), `Dropped “${oneLine(statement.text, 60)}”`)
                      }
                    />
                  </>
                )}
              </div>
            </li>
          );
        })}
      </ul>
      {id && !readOnly && <LeftOutStatements {...{ id, statements, onChange, onJump }} />}
    </Section>
  );
}
