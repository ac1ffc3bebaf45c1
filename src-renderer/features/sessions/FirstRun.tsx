import { ClipboardCheck, ListChecks, Scissors } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../ui/Button';
import { chooseAndImport } from './importing';
import { SampleButton } from './SampleButton';

const STEPS = [
  {
    icon: Scissors,
    title: 'Cut',
    text: 'Pick a request. Replay rebuilds the project as it stood, and says how sure it is of each file.',
  },
  {
    icon: ListChecks,
    title: 'Write the rubric',
    text: 'Turn the rules that still bind into yes-or-no items, which the agent never sees.',
  },
  {
    icon: ClipboardCheck,
    title: 'Grade',
    text: 'Hold any agent’s delivery against the rubric. Every verdict shows its evidence.',
  },
];

export function FirstRun(): ReactNode {
  return (
    <div className="first-run scroll">
      <h2>Turn a session into a task</h2>
      <p>Would another model, harness or prompt have handled your work? Ask it the very request that you asked.</p>
      <ol>
        {STEPS.map(({ icon: Icon, title, text }) => (
          <li key={title} className="card stack">
            <h3 className="row">
              <Icon /> {title}
            </h3>
            {text}
          </li>
        ))}
      </ol>
      <div className="row">
        <SampleButton variant="primary" />
        <Button onClick={() => chooseAndImport('file')}>Import a log…</Button>
      </div>
      <p className="faint">No agent’s logs were found on this machine. You can also drop a log or a folder here.</p>
    </div>
  );
}
