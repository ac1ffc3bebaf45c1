// What `cutpoint doctor` reports.

import { count } from '../../../lib/words';

export const DOCTOR_AREAS = {
  sandbox: 'Sandbox',
  git: 'Git',
  agents: 'Agents',
  models: 'Models',
  library: 'Library',
} as const;

/** `optional`: it is not set up, and only the work that `detail` names needs it. */
type Condition =
  | { state: 'ok'; detail: string; remedy?: undefined }
  | { state: 'optional' | 'problem'; detail: string; remedy: string };

export type Diagnosis = Condition & { name: string };
export type DoctorCheck = Diagnosis & { area: keyof typeof DOCTOR_AREAS };

export function describeDoctorProblems(checks: DoctorCheck[]): string {
  const problems = checks.filter(({ state }) => state === 'problem').length;
  return `${problems > 0 ? count(problems, 'problem') : 'No problem'} found.`;
}
