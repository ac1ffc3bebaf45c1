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
import { AuditScreen } from '../audits/AuditScreen';
import { AuditsScreen } from '../audits/AuditsScreen';
import { LedgerScreen } from '../ledger/LedgerScreen';
import { ProjectScreen } from '../ledger/ProjectScreen';
import { TableScreen } from '../reports/TableScreen';
import { ResultScreen } from '../results/ResultScreen';
import { ResultsScreen } from '../results/ResultsScreen';
import { ReviewScreen } from '../review/ReviewScreen';
import { SessionsScreen } from '../sessions/SessionsScreen';
import { SettingsScreen } from '../settings/SettingsScreen';
import { StudiesScreen } from '../studies/StudiesScreen';
import { StudyScreen } from '../studies/StudyScreen';
import { SuiteScreen } from '../suites/SuiteScreen';
import { TaskScreen } from '../tasks/TaskScreen';
import { TasksScreen } from '../tasks/TasksScreen';
import { Workbench } from '../workbench/Workbench';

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
    kinds: { suites: SuiteScreen, tables: TableScreen },
  },
  { name: 'review', title: 'Review', icon: Scale, List: ReviewScreen },
  { name: 'audits', title: 'Audits', icon: Microscope, List: AuditsScreen, One: AuditScreen },
  { name: 'studies', title: 'Studies', icon: FlaskConical, List: StudiesScreen, One: StudyScreen },
  { name: 'ledger', title: 'Ledger', icon: BookOpenText, List: LedgerScreen, One: ProjectScreen },
  { name: 'settings', title: 'Settings', icon: Settings, List: SettingsScreen },
];

export const screenAt = (name: string): ScreenEntry | undefined =>
  SCREENS.find((screen) => screen.name === name || Object.hasOwn(screen.kinds ?? {}, name));
