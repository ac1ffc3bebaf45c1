// The commands that export tasks to Harbor, and import its trials as rollouts.
import { command } from '../../../cli/command';
import { ALLOW_SECRETS, OUT_DIR } from '../../../cli/common';
import { argument, option, repeatable } from '../../../cli/params';
import { table } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { JUDGE_PARAMS } from '../../models/commands';
import { parseTaskId } from '../../tasks/commands/params';
import { ARMS } from '../shared/arms';
import { describeRollout } from '../shared/suite';
import { ALLOW_LEAKS } from './params';

const JOB = 'jobs/first-run --suite my-suite';

/** Each is `IMAGE`, or `TASK=IMAGE` or `PROJECT=IMAGE`. */
function parseImages(given: string[] = []): { image?: string; images: Record<string, string> } {
  const pairs = given.map((text) => {
    const at = text.lastIndexOf('=');
    return [text.slice(0, Math.max(at, 0)), text.slice(at + 1)] as const;
  });
  const { '': image, ...images } = Object.fromEntries(pairs);
  const repeated = pairs.find(([name], index) => pairs.findIndex(([other]) => other === name) < index);
  if (repeated) throw badInput(`--image is given twice for ${repeated[0] || 'all tasks'}.`);
  return { image, images };
}

export const HARBOR_COMMANDS = [
  command('export my-task --format harbor --out dataset', 'Write tasks as a Harbor dataset')
    .takes({
      names: argument('[tasks...]', 'task folders, library ids, or ID@N for a version'),
      allowLeaks: ALLOW_LEAKS,
      allowSecrets: ALLOW_SECRETS,
      ...JUDGE_PARAMS,
      suite: option('--suite <suite>', "a suite's tasks, by its id or name"),
      format: option('--format <format>', 'of the dataset', ['harbor']).default('harbor'),
      out: OUT_DIR,
      image: repeatable(
        '--image <name>',
        "the Docker image to start from, or TASK=NAME or PROJECT=NAME (repeatable; default: each task's toolchains)",
      ),
      hosts: repeatable('--host <host>', "let the agent reach this host, besides its model's (repeatable)"),
      internet: option('--internet', 'let the agent reach every host'),
      prebuilt: option('--prebuilt <repository>', 'name built images in this repository, for runners that build none'),
      background: option(
        '--background <how>',
        'whether the agent is told the Background, or the whole dialogue (history)',
        ARMS,
      )
        .negatable('withhold the Background from the agent')
        .map((arm) => (arm === false ? 'withheld' : arm)),
    })
    .runs(['harbor.export'], async ({ api }, { names, format, image, ...options }) => {
      const json = await api.harbor.export({ tasks: names.map(parseTaskId), ...parseImages(image), ...options });
      const rows = table(json.tasks.map(({ name, title }) => [name, title]));
      const byTask = json.tasks.flatMap(({ name, warnings }) => warnings.map((text) => `${name}: ${text}`));
      const lines = [...rows, `Wrote ${count(rows.length, 'task')} to ${json.out}.`];
      return { json, lines, warnings: [...json.warnings, ...byTask] };
    }),

  command(`harbor import ${JOB}`, "Bring Harbor's results back").groups([
    command(`import ${JOB}`, "Take a job's trials in as rollouts. Run it again to add those that finish later")
      .calls('harbor.import', {
        job: argument('<job>', 'the folder that `harbor run` made'),
        suite: option('--suite <suite>', 'add them to this suite (default: one named after the job)'),
      })
      .prints(({ suite, trials, skipped, notStarted }) => {
        const added = trials.filter((trial) => trial.added);
        const known = trials.length - added.length;
        const already = known > 0 ? `, which had ${known} already` : '';
        const rows = added.map(({ trial, rollout }) => [trial, describeRollout(rollout), rollout.result ?? 'error']);
        return {
          lines: [...table(rows), `Added ${count(added.length, 'rollout')} to ${suite.name}${already}.`],
          warnings: [
            ...trials.flatMap(({ rollout }) => rollout.error ?? []),
            ...trials.flatMap(({ trial, warnings }) => warnings.map((text) => `${trial}: ${text}`)),
            ...skipped.map(({ trial, reason }) => `${trial} was not imported. ${reason}`),
            ...(notStarted > 0 ? [`The job has not started ${count(notStarted, 'trial')}.`] : []),
          ],
          notes: [`\`cutpoint report ${suite.id}\` scores them.`],
        };
      }),
  ]),
];
