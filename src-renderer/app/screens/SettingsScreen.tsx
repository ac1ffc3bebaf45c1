import { useQuery } from '@tanstack/react-query';
import { Camera, Cpu, Library, Stethoscope } from 'lucide-react';
import type { ReactNode } from 'react';
import { DoctorPanel } from '../../features/doctor/DoctorPanel';
import { LibraryPanel } from '../../features/maintenance/LibraryPanel';
import { ModelList } from '../../features/models/ModelList';
import { modelsQuery } from '../../features/models/queries';
import { recorderQueries } from '../../features/recorder/queries';
import { RecorderPanel } from '../../features/recorder/RecorderPanel';
import { useCommands } from '../../state/commands';
import { setParams, useParam } from '../../state/route';
import { Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';

function ModelsTab(): ReactNode {
  return <Loaded query={useQuery(modelsQuery)}>{(listed) => <ModelList {...listed} />}</Loaded>;
}

function RecorderTab(): ReactNode {
  // The hooks run outside the engine, so no event announces their work.
  const query = useQuery({ ...recorderQueries.status(), staleTime: 0 });
  return <Loaded query={query}>{(status) => <RecorderPanel status={status} />}</Loaded>;
}

export function SettingsScreen(): ReactNode {
  const show = (tab: string): void => setParams({ tab });
  useCommands([
    { title: 'Show Models', keys: 'm', run: () => show('models') },
    { title: 'Show Recorder', keys: 'r', run: () => show('recorder') },
    { title: 'Show Library', keys: 'l', run: () => show('library') },
    { title: 'Show Doctor', keys: 'd', run: () => show('doctor') },
  ]);
  const tabs = [
    { value: 'models', label: 'Models', icon: Cpu, content: <ModelsTab /> },
    { value: 'recorder', label: 'Recorder', icon: Camera, content: <RecorderTab /> },
    { value: 'library', label: 'Library', icon: Library, content: <LibraryPanel /> },
    { value: 'doctor', label: 'Doctor', icon: Stethoscope, content: <DoctorPanel /> },
  ];
  return (
    <Screen title="Settings">
      <Tabs label="Settings" value={useParam('tab')} tabs={tabs} onChange={show} />
    </Screen>
  );
}
