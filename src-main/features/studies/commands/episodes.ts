// The commands in which a method or an agent spends a budget of measurements to find a study's effects.
import { command } from '../../../cli/command';
import { anyText, argument, combine, noFlag, option, repeatable, splitList, wholeNumber } from '../../../cli/params';
import { indent } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { AGENT_NAME, AGENT_PARAMS, toInlineSetup } from '../../agents/commands';
import { reportTableLines } from '../../reports/commands/output';
import { METHOD_NAMES, STUDY_METHODS } from '../shared/configurations';
import { episodeScoreTable, episodesTable, groupsTable, metricsTable } from '../shared/tables';
import { EXAMPLE_STUDY, OPTION_COLUMNS, STUDY_NAME, STUDY_VALUE_PARAMS } from './params';

const describeBought = (bought: string[]): string => `Bought ${bought.join(', ') || 'nothing'}.`;

export const EPISODE_COMMANDS = [
  command('baseline surface.json --method gp_effect --budget 8', "Score a method's episode on a whole surface")
    .calls('studies.baseline', {
      surface: argument('<surface>', 'a JSON or CSV file, or a study'),
      method: option('--method <method>', 'what buys and what predicts', [...STUDY_METHODS, 'agent']).required(),
      budget: option('--budget <n>', 'how many measurements, besides the two anchors', wholeNumber).required(),
      bought: repeatable(
        '--bought <masks>',
        "these masks, with commas between, in place of the method's own choice",
        splitList,
      ).map((lists) => lists?.flat()),
      submitted: option(
        '--submitted <table>',
        'with --method agent: ridge_main, ridge_pair or the file that it handed in',
      ),
      seed: option('--seed <n>', 'for random_pair (default: 1)', wholeNumber),
      value: option('--value <name>', "the value's column in a table"),
      columns: OPTION_COLUMNS,
      ...STUDY_VALUE_PARAMS,
    })
    .prints((episode) => {
      const { method, options, bought, metrics, warnings } = episode;
      const scores = method === 'agent' ? episodeScoreTable(episode) : metricsTable([[METHOD_NAMES[method], metrics]]);
      const legend = options.map(({ id, name }) => (id === name ? id : `${id} (${name})`)).join(', ');
      return { lines: [`Options: ${legend}.`, describeBought(bought), ...reportTableLines(scores)], warnings };
    }),

  command(`play ${EXAMPLE_STUDY} --agent codex --budget 8`, 'Let agents find the effects of a whole grid, on a budget')
    .takes({
      study: STUDY_NAME,
      budget: option('--budget <n>', 'how many measurements an agent may buy', wholeNumber).required(),
      saved: repeatable('--setup <name>', 'a saved setup (repeatable)'),
      name: AGENT_NAME,
      allow: repeatable('--allow <dir>', 'let the --command or --agent read this folder (repeatable)'),
      rounds: option('--rounds <k>', 'how many episodes each setup plays', wholeNumber).default(1),
      noCode: noFlag('--no-code', "withhold the workflow's code"),
      parallel: option('--parallel <n>', 'how many episodes at once (default: 1)', wholeNumber),
      noSandbox: noFlag('--no-sandbox', 'run agents with no sandbox, where they can read the surface'),
      agent: combine(AGENT_PARAMS),
    })
    .runs(['episodes.play'], async ({ api }, { saved = [], name, allow, noCode, agent, ...input }) => {
      const inline = toInlineSetup(agent, name);
      const usage = 'Say who plays: --setup alone, or --command or --agent with their options.';
      if (!inline && (saved.length === 0 || Object.keys(agent).length > 0 || name || allow)) throw badInput(usage);
      const setups = inline ? [...saved, { ...inline, allow }] : saved;
      const episodes = await api.episodes.play({ ...input, setups, view: noCode ? 'options' : 'code' });
      return {
        json: { episodes },
        lines: reportTableLines(episodesTable(episodes)).slice(1),
        warnings: episodes.flatMap((episode) =>
          [episode.error ?? [], episode.warnings].flat().map((text) => `${episode.id}: ${text}`),
        ),
        notes: [`\`cutpoint effects episode ${episodes[0]?.id}\` shows one in full.`],
      };
    }),

  command('episode e-1a2b3c4d5e', "Show an episode's purchases, scores and output")
    .calls('episodes.get', { id: argument('<episode>', 'its id') })
    .prints(({ setup, state, budget, bought, score = {}, refusals, error, output, session, warnings }, { id }) => {
      const log = session ? ` Its log is the session ${session}.` : '';
      const lines = [
        `${id}: ${setup.name} with ${count(budget, 'credit')}, ${state}.${log}`,
        describeBought(bought),
        ...refusals.map((refusal) => `Refused: ${refusal}`),
        ...(error ? [error] : []),
        ...reportTableLines(episodeScoreTable(score)),
        ...(output ? ['', 'Output', indent(output)] : []),
      ];
      return { lines, warnings };
    }),

  command('summary', 'Average episodes over data sources and families')
    .calls('episodes.summary', { studies: argument('[study...]', 'ids or names (default: all)', anyText) })
    .prints((groups) => ({
      json: { groups },
      lines: groups.length > 0 ? reportTableLines(groupsTable(groups)).slice(1) : ['No episode has been played.'],
    })),
];
