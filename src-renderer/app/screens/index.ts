import {
  BookOpenText,
  ClipboardCheck,
  FlaskConical,
  ListChecks,
  type LucideIcon,
  MessagesSquare,
  Microscope,
  Scale,
  Settings,
} from 'lucide-react';
import type { ComponentType } from 'react';
import { AuditScreen } from '../../features/audits/AuditScreen';
import { AuditsScreen } from '../../features/audits/AuditsScreen';
import { LedgerScreen } from '../../features/ledger/LedgerScreen';
import { ProjectScreen } from '../../features/ledger/ProjectScreen';
import { TableScreen } from '../../features/reports/TableScreen';
import { ReviewScreen } from '../../features/results/review/ReviewScreen';
import { StudiesScreen } from '../../features/studies/StudiesScreen';
import { StudyScreen } from '../../features/studies/StudyScreen';
import { TasksScreen } from './TasksScreen';
import { MiningScreen } from './MiningScreen';
import { ResultScreen } from './ResultScreen';
import { ResultsScreen } from './ResultsScreen';
import { SessionsScreen } from './SessionsScreen';
import { SettingsScreen } from './SettingsScreen';
import { SuiteScreen } from './SuiteScreen';
import { TaskScreen } from './TaskScreen';
import { Workbench } from './Workbench';

interface ScreenEntry {
  /** The list is at `#/name`, and one of its things at `#/name/id`. */
  name: string;
  title: string;
  icon: LucideIcon;
  List: ComponentType;
  One?: ComponentType<{ id: string }>;
  /** Other things that belong under it, each at `#/kind/id`. */
  kinds?: Record<string, ComponentType<{ id: string }>>;
}

/** The navigation, in order. An entry here also gets its routes, its number key and its place in the palette. */
export const SCREENS: ScreenEntry[] = [
  { name: 'sessions', title: 'Sessions', icon: MessagesSquare, List: SessionsScreen, One: Workbench },
  { name: 'tasks', title: 'Tasks', icon: ListChecks, List: TasksScreen, One: TaskScreen },
  {
    name: 'results',
    title: 'Results',
    icon: ClipboardCheck,
    List: ResultsScreen,
    One: ResultScreen,
    kinds: { suites: SuiteScreen, mining: MiningScreen, tables: TableScreen },
  },
  { name: 'review', title: 'Review', icon: Scale, List: ReviewScreen },
  { name: 'audits', title: 'Audits', icon: Microscope, List: AuditsScreen, One: AuditScreen },
  { name: 'studies', title: 'Studies', icon: FlaskConical, List: StudiesScreen, One: StudyScreen },
  { name: 'ledger', title: 'Ledger', icon: BookOpenText, List: LedgerScreen, One: ProjectScreen },
  { name: 'settings', title: 'Settings', icon: Settings, List: SettingsScreen },
];

export const findScreen = (name: string): ScreenEntry | undefined =>
  SCREENS.find((screen) => screen.name === name || Object.hasOwn(screen.kinds ?? {}, name));
