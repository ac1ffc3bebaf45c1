// The command that checks whether this machine has what Cutpoint needs.
import { command, EXIT } from '../../cli/command';
import { option } from '../../cli/params';
import { table } from '../../cli/terminal';
import { describeDoctorProblems, DOCTOR_AREAS, type DoctorCheck } from './shared/diagnosis';

function checkLines(checks: DoctorCheck[]): string[] {
  const sections = Object.entries(DOCTOR_AREAS).flatMap(([area, title]) => {
    const rows = checks
      .filter((check) => check.area === area)
      .flatMap(({ state, name, detail, remedy }) => [
        ['', state.padEnd('optional'.length), name, detail],
        ...(remedy ? [['', '', '', `→ ${remedy}`]] : []),
      ]);
    return [title, ...table(rows), ''];
  });
  return [...sections, describeDoctorProblems(checks)];
}

export const doctorCommand = command(
  'doctor',
  'Check the sandbox, git, agents, models and library, and name each remedy',
)
  .calls('system.doctor', { testModels: option('--test-models', 'also ask each model one small question') })
  .prints(({ checks, ok }) => ({ lines: checkLines(checks), status: ok ? EXIT.done : EXIT.failed }));
