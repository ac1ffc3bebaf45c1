import { type Command, Option } from 'commander';
import { describeRollout } from '../../model/suite';
import { count } from '../../model/words';
import { takesLeaks } from './access';
import { type JudgeOptions, judgesOf, takesJudges } from './judging';
import { type AllowOptions, define, filled, repeated, takesAllowance, versioned } from './options';
import { perform } from './perform';
import { table } from './terminal';

interface ExportOptions extends JudgeOptions, AllowOptions {
  suite?: string;
  out: string;
  image?: string;
  background: boolean;
  allowLeaks?: boolean;
}

export function addHarborCommands(program: Command): void {
  takesJudges(
    takesAllowance(
      takesLeaks(
        define(program, 'export', 'Write tasks as a Harbor dataset', 'export my-task --format harbor --out dataset'),
      ),
    ),
  )
    .argument('[tasks...]', 'task folders, library ids, or ID@N for a version', repeated)
    .option('--suite <suite>', "a suite's tasks, by its id or name", filled)
    .addOption(new Option('--format <format>', 'of the dataset').choices(['harbor']).default('harbor'))
    .requiredOption('--out <dir>', 'a new or empty folder', filled)
    .option('--image <name>', 'the Docker image to start from (default: python:3.12-trixie)', filled)
    .option('--no-background', 'withhold the Background from the agent')
    .action(
      perform(async ({ api }, names: string[], { suite, out, image, background, ...judging }: ExportOptions) => {
        const order = { tasks: names.map(versioned), suite, out, image, withheld: !background, ...judgesOf(judging) };
        const dataset = await api.harbor.export({
          ...order,
          allowLeaks: judging.allowLeaks,
          allowSecrets: judging.allowSecret,
        });
        return {
          json: dataset,
          lines: [
            ...table(dataset.tasks.map(({ name, title }) => [name, title])),
            `Wrote ${count(dataset.tasks.length, 'task')} to ${dataset.out}.`,
          ],
          warnings: [
            ...dataset.warnings,
            ...dataset.tasks.flatMap(({ name, warnings }) => warnings.map((text) => `${name}: ${text}`)),
          ],
        };
      }),
    );

  const example = 'harbor import jobs/first-run --suite my-suite';
  const group = define(program, 'harbor', "Bring Harbor's results back", example);
  define(group, 'import', "Take a job's trials in as rollouts. Run it again to add those that finish later", example)
    .argument('<job>', 'the folder that `harbor run` made', filled)
    .option('--suite <suite>', 'add them to this suite (default: one named after the job)', filled)
    .action(
      perform(async ({ api }, job: string, options: { suite?: string }) => {
        const imported = await api.harbor.import({ job, suite: options.suite });
        const { suite, trials, skipped, notStarted } = imported;
        const added = trials.filter((trial) => trial.added);
        const known = trials.length - added.length;
        const rows = added.map(({ trial, rollout }) => [trial, describeRollout(rollout), rollout.result ?? 'error']);
        return {
          json: imported,
          lines: [
            ...table(rows),
            `Added ${count(added.length, 'rollout')} to ${suite.name}${known > 0 ? `, which had ${known} already` : ''}.`,
          ],
          warnings: [
            ...trials.flatMap(({ rollout }) => rollout.error ?? []),
            ...trials.flatMap(({ trial, warnings }) => warnings.map((text) => `${trial}: ${text}`)),
            ...skipped.map(({ trial, reason }) => `${trial} was not imported. ${reason}`),
            ...(notStarted > 0 ? [`The job has not started ${count(notStarted, 'trial')}.`] : []),
          ],
          notes: [`\`cutpoint report ${suite.id}\` scores them.`],
        };
      }),
    );
}
