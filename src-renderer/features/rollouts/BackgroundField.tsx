import type { ReactNode } from 'react';
import type { BackgroundChoice } from '../../../src-main/features/rollouts/shared/arms';
import { SelectField } from '../../ui/fields';

const LABELS: Record<BackgroundChoice, string> = {
  shown: 'Shown',
  withheld: 'Withheld',
  history: 'History: the dialogue',
  both: 'Shown and withheld',
  all: 'All three, to compare',
};

interface BackgroundFieldProps<Choice> {
  options: readonly Choice[];
  value: Choice;
  onChange: (choice: Choice) => void;
}

export function BackgroundField<Choice extends BackgroundChoice>(props: BackgroundFieldProps<Choice>): ReactNode {
  return <SelectField label="Background" nameOf={(choice) => LABELS[choice]} {...props} />;
}
