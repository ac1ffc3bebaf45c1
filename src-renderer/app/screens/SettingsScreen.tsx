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
import { setParams } from '../../state/route';
import { Loaded } from '../../ui/feedback';
import { buildTabCommands, Screen, Tabs } from '../../ui/layout';

function ModelsTab(): ReactNode {
  return <Loaded query={useQuery(modelsQuery)}>{(listed) => <ModelList {...listed} />}</Loaded>;
}

function RecorderTab(): ReactNode {
  // The hooks run outside the engine, so no event announces their work.
  const query = useQuery({ ...recorderQueries.status(), staleTime: 0 });
  return <Loaded query={query}>{(status) => <RecorderPanel status={status} />}</Loaded>;
}

const TABS = [
  { value: 'models', label: 'Models', keys: 'm', icon: Cpu, content: <ModelsTab /> },
  { value: 'recorder', label: 'Recorder', keys: 'r', icon: Camera, content: <RecorderTab /> },
  { value: 'library', label: 'Library', keys: 'l', icon: Library, content: <LibraryPanel /> },
  { value: 'doctor', label: 'Doctor', keys: 'd', icon: Stethoscope, content: <DoctorPanel /> },
];

export function SettingsScreen(): ReactNode {
  useCommands(buildTabCommands(TABS, (tab) => setParams({ tab })));
  return (
    <Screen title="Settings">
      <Tabs label="Settings" tabs={TABS} />
    </Screen>
  );
}
