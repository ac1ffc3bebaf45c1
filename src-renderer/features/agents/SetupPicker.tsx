import { useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isControl } from '../../../src-main/features/agents/shared/setup';
import { toggleItem } from '../../lib/lists';
import { Button } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { Loaded, withCode } from '../../ui/feedback';
import { Section } from '../../ui/layout';
import { describeSetup } from './describe';
import { setupQueries } from './queries';
import { SetupDialog } from './SetupDialog';

interface Props {
  chosen: string[];
  onChange: (names: string[]) => void;
  /** Leaves out the controls. */
  onlyAgents?: boolean;
}

/** Chooses some of the library's setups. One that is made here is chosen too. */
export function SetupPicker({ chosen, onChange, onlyAgents }: Props): ReactNode {
  const known = useQuery({ ...setupQueries.list(), staleTime: 0 });
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New setup…
    </Button>
  );
  return (
    <Section title="Setups" tools={add}>
      <Loaded query={known}>
        {(all) => {
          const offered = all.filter((setup) => !onlyAgents || !isControl(setup));
          if (offered.length === 0) return <p className="faint">The library has no setup yet.</p>;
          return (
            <div className="option-rows card">
              {offered.map((setup) => (
                <Choice
                  key={setup.name}
                  label={setup.name}
                  hint={
                    setup.problem ? <span className="problem">{withCode(setup.problem)}</span> : describeSetup(setup)
                  }
                  checked={chosen.includes(setup.name)}
                  onChange={() => onChange(toggleItem(chosen, setup.name))}
                />
              ))}
            </div>
          );
        }}
      </Loaded>
      {adding && <SetupDialog onSaved={(name) => onChange([...chosen, name])} onClose={() => setAdding(false)} />}
    </Section>
  );
}
