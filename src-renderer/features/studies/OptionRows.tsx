// The form rows in which a new study's options are entered.
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { MIN_OPTIONS, OPTION_IDS } from '../../../src-main/features/studies/shared/configurations';
import type { StudyOption } from '../../../src-main/features/studies/shared/study';
import { Button, IconButton } from '../../ui/Button';
import { Select } from '../../ui/fields';
import { Section } from '../../ui/layout';

const PARTS = {
  flag: { label: 'A flag', placeholder: '--dropout 0.1' },
  prompt: { label: 'A prompt', placeholder: 'Text to add to the instruction' },
  promptFile: { label: 'A prompt file', placeholder: 'An absolute path' },
  background: { label: 'The Background', placeholder: 'Told only when this is on' },
};

interface OptionRow {
  name: string;
  part: keyof typeof PARTS;
  text: string;
}

export const BLANK_OPTION: OptionRow = { name: '', part: 'flag', text: '' };

/** A command's options are all flags. */
export function toStudyOption(
  { name, part, text }: OptionRow,
  ofSuite: boolean,
): Omit<StudyOption, 'id'> & { promptFile?: string } {
  if (ofSuite && part === 'background') return { name, background: true };
  return { name, [ofSuite ? part : 'flag']: text.trim() || undefined };
}

interface OptionRowsProps {
  rows: OptionRow[];
  ofSuite: boolean;
  onChange: (rows: OptionRow[]) => void;
}

export function OptionRows({ rows, ofSuite, onChange }: OptionRowsProps): ReactNode {
  const add = (
    <Button icon={Plus} disabled={rows.length === OPTION_IDS.length} onClick={() => onChange([...rows, BLANK_OPTION])}>
      Add an option
    </Button>
  );
  return (
    <Section
      title="Options"
      hint="What each adds when it is on. A command can also read $CUTPOINT_OPTION_A, and so on."
      tools={add}
    >
      {rows.map((row, index) => {
        const id = OPTION_IDS[index];
        const part = ofSuite ? row.part : 'flag';
        const change = (fields: Partial<OptionRow>): void => onChange(rows.with(index, { ...row, ...fields }));
        return (
          <div key={id} className="study-option row">
            <strong>{id}</strong>
            <input
              className="control"
              aria-label={`Name of ${id}`}
              placeholder="Name"
              value={row.name}
              onChange={({ target }) => change({ name: target.value })}
            />
            {ofSuite && (
              <Select
                aria-label={`Kind of ${id}`}
                value={part}
                options={Object.keys(PARTS) as OptionRow['part'][]}
                nameOf={(choice) => PARTS[choice].label}
                onChange={(choice) => change({ part: choice })}
              />
            )}
            <textarea
              className="control mono"
              aria-label={`What ${id} adds`}
              placeholder={PARTS[part].placeholder}
              spellCheck={false}
              disabled={part === 'background'}
              value={part === 'background' ? '' : row.text}
              onChange={({ target }) => change({ text: target.value })}
            />
            <IconButton
              label={`Remove ${id}`}
              icon={X}
              disabled={rows.length === MIN_OPTIONS}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          </div>
        );
      })}
    </Section>
  );
}
