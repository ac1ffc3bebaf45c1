import { type ReactNode, useState } from 'react';
import { describeYamlProblem, type YamlProblem } from '../../../../src-main/lib/yaml';
import { useCommands } from '../../../state/commands';
import { setParams, useParam } from '../../../state/route';
import { SegmentedControl } from '../../../ui/Button';
import { Code } from '../../../ui/code';
import { withCode } from '../../../ui/feedback';
import { Audience } from '../../../ui/layout';
import { BLANK_ITEM } from '../../tasks/new-items';
import { RubricForm, type RubricProps } from './RubricForm';

const FORMS = { form: 'Form', yaml: 'YAML' };

function Problems({
  problems,
  onShow,
}: {
  problems: YamlProblem[];
  onShow: (problem: YamlProblem) => void;
}): ReactNode {
  return (
    problems.length > 0 && (
      <ul className="problems" role="alert" aria-label="Problems">
        {problems.slice(0, 50).map((problem, index) => (
          <li key={index}>
            <button type="button" className="problem" onClick={() => onShow(problem)}>
              {withCode(describeYamlProblem(problem))}
            </button>
          </li>
        ))}
      </ul>
    )
  );
}

/** The form and the YAML are two views of one text, which is all that is stored. */
export function RubricEditor(props: RubricProps): ReactNode {
  const { task, rubric, onAddItem } = props;
  // Trials run on the draft's files, so a version is shown as its text alone.
  const editable = task.pinned === undefined;
  // Its value is the line to show.
  const yaml = useParam('yaml');
  const form = yaml || !editable ? 'yaml' : 'form';
  const show = (next: string): void => setParams({ yaml: next === 'yaml' ? 1 : undefined });
  const [pointed, setPointed] = useState<number>();
  useCommands([
    { title: 'Add an item', keys: 'n', disabled: !onAddItem, run: () => onAddItem?.(BLANK_ITEM) },
    {
      title: 'Switch between form and YAML',
      keys: 'y',
      disabled: !editable,
      run: () => show(form === 'form' ? 'yaml' : 'form'),
    },
  ]);
  function showProblem({ line, path: [, index] }: YamlProblem): void {
    if (form === 'form' && typeof index === 'number') return setParams({ item: index });
    show('yaml');
    setPointed(line);
  }
  function type(text: string): void {
    setPointed(undefined);
    if (yaml !== '1') show('yaml');
    task.edit({ rubric: text });
  }

  return (
    <Audience
      is="hidden"
      tools={editable && <SegmentedControl label="View" value={form} options={FORMS} onChange={show} />}
    >
      {form === 'form' ? (
        <RubricForm {...props} />
      ) : (
        <Code
          path="rubric.yaml"
          text={task.text.rubric}
          problems={rubric.problems}
          line={pointed ?? (Number(yaml) > 1 ? Number(yaml) : undefined)}
          onChange={editable ? type : undefined}
        />
      )}
      <Problems problems={rubric.problems} onShow={showProblem} />
    </Audience>
  );
}
