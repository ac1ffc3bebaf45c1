import type { Command } from 'commander';
import { describeProblems, DOCTOR_AREAS, type DoctorCheck } from '../../model/doctor';
import { define } from './options';
import { EXIT, perform } from './perform';
import { table } from './terminal';

function describe(checks: DoctorCheck[]): string[] {
  const sections = Object.entries(DOCTOR_AREAS).flatMap(([area, title]) => {
    const rows = checks
      .filter((check) => check.area === area)
      .flatMap(({ state, name, detail, remedy }) => [
        ['', state.padEnd('optional'.length), name, detail],
        ...(remedy ? [['', '', '', `→ ${remedy}`]] : []),
      ]);
    return [title, ...table(rows), ''];
  });
  return [...sections, describeProblems(checks)];
}

export function addDoctorCommand(program: Command): void {
  define(program, 'doctor', 'Check the sandbox, git, agents, models and library, and name each remedy', 'doctor')
    .option('--test-models', 'also ask each model one small question')
    .action(
      perform(async ({ api }, { testModels }: { testModels?: boolean }) => {
        const found = await api.system.doctor({ testModels });
        return { json: found, lines: describe(found.checks), status: found.ok ? EXIT.done : EXIT.failed };
      }),
    );
}
