import { type Command, Option } from 'commander';
import { METHOD_NAMES, METHODS } from '../../../model/effects';
import { CutpointError } from '../../../model/errors';
import { episodeScoreTable, episodesTable, groupsTable, metricsTable } from '../../../model/study/tables';
import { count, oneLine } from '../../../model/words';
import { type AgentOptions, agentOf, takesAgent } from '../access';
import { define, filled, repeated, wholeNumber } from '../options';
import { perform } from '../perform';
import { tableLines } from '../table-lines';
import { indent } from '../terminal';
import { type ColumnOptions, masksIn, onStudy, takesColumns, takesValues, type ValueOptions } from './options';

interface BaselineOptions extends ValueOptions, ColumnOptions {
  method: (typeof METHODS)[number] | 'agent';
  budget: number;
  bought?: string[];
  submitted?: string;
  seed?: number;
}

interface PlayOptions extends AgentOptions {
  setup?: string[];
  name?: string;
  allow?: string[];
  budget: number;
  rounds: number;
  code: boolean;
  parallel?: number;
  sandbox: boolean;
}

const describeBought = (bought: string[]): string => `Bought ${bought.join(', ') || 'nothing'}.`;

export function addBaselineCommand(effects: Command): void {
  const baseline = define(
    effects,
    'baseline',
    "Score a method's episode on a whole surface",
    'effects baseline surface.json --method gp_effect --budget 8',
  )
    .argument('<surface>', 'a JSON or CSV file, or a study', filled)
    .addOption(
      new Option('--method <method>', 'what buys and what predicts')
        .choices([...METHODS, 'agent'])
        .makeOptionMandatory(),
    )
    .requiredOption('--budget <n>', 'how many measurements, besides the two anchors', wholeNumber)
    .option(
      '--bought <masks>',
      "these masks, with commas between, in place of the method's own choice",
      (text, earlier: string[] = []) => [...earlier, ...masksIn(text)],
    )
    .option('--submitted <table>', 'with --method agent: ridge_main, ridge_pair or the file that it handed in', filled)
    .option('--seed <n>', 'for random_pair (default: 1)', wholeNumber);
  takesValues(takesColumns(baseline)).action(
    perform(async ({ api }, surface: string, { rule, column, ...options }: BaselineOptions) => {
      const json = await api.studies.baseline({ ...options, surface, equivalences: rule, columns: column });
      const { method, bought, metrics, warnings } = json;
      const scores = method === 'agent' ? episodeScoreTable(json) : metricsTable([[METHOD_NAMES[method], metrics]]);
      const legend = json.options.map(({ id, name }) => (id === name ? id : `${id} (${name})`));
      return {
        json,
        lines: [`Options: ${legend.join(', ')}.`, describeBought(bought), ...tableLines(scores)],
        warnings,
      };
    }),
  );
}

export function addEpisodeCommands(effects: Command): void {
  const play = onStudy(
    effects,
    'play',
    'Let agents find the effects of a whole grid, on a budget',
    '--agent codex --budget 8',
  )
    .requiredOption('--budget <n>', 'how many measurements an agent may buy', wholeNumber)
    .option('--setup <name>', 'a saved setup (repeatable)', repeated)
    .option('--name <name>', 'what reports call the --command or --agent', filled)
    .option('--allow <dir>', 'let the --command or --agent read this folder (repeatable)', repeated)
    .option('--rounds <k>', 'how many episodes each setup plays', wholeNumber, 1)
    .option('--no-code', "withhold the workflow's code")
    .option('--parallel <n>', 'how many episodes at once (default: 1)', wholeNumber)
    .option('--no-sandbox', 'run agents with no sandbox, where they can read the surface');
  takesAgent(play).action(
    perform(async ({ api }, study: string, options: PlayOptions) => {
      const { setup: saved = [], name, allow, budget, rounds, parallel } = options;
      const own = agentOf(options);
      const title = own.agent ?? own.command;
      if (title === undefined && (saved.length === 0 || Object.keys(own).length > 0 || (name ?? allow))) {
        throw new CutpointError(
          'bad-input',
          'Say who plays: --setup alone, or --command or --agent with their options.',
        );
      }
      const label = name ?? oneLine([title, own.model].join(' ').replace(/\p{Cc}/gu, ' '), 60);
      const setups =
        title === undefined ? saved : [...saved, { agent: 'command' as const, ...own, allow, name: label }];
      const view = options.code ? 'code' : 'options';
      const episodes = await api.episodes.play({
        study,
        setups,
        budget,
        rounds,
        parallel,
        view,
        noSandbox: !options.sandbox,
      });
      return {
        json: { episodes },
        lines: tableLines(episodesTable(episodes)).slice(1),
        warnings: episodes.flatMap(({ id, error, warnings }) =>
          [error ?? [], warnings].flat().map((text) => `${id}: ${text}`),
        ),
        notes: [`\`cutpoint effects episode ${episodes[0]?.id}\` shows one in full.`],
      };
    }),
  );

  define(effects, 'episode', "Show an episode's purchases, scores and output", 'effects episode e-1a2b3c4d5e')
    .argument('<episode>', 'its id', filled)
    .action(
      perform(async ({ api }, id: string) => {
        const json = await api.episodes.get({ id });
        const { setup, state, budget, bought, score = {}, refusals, error, output, session, warnings } = json;
        const lines = [
          `${id}: ${setup.name} with ${count(budget, 'credit')}, ${state}.${session ? ` Its log is the session ${session}.` : ''}`,
          describeBought(bought),
          ...refusals.map((refusal) => `Refused: ${refusal}`),
          ...(error ? [error] : []),
          ...tableLines(episodeScoreTable(score)),
          ...(output ? ['', 'Output', indent(output)] : []),
        ];
        return { json, lines, warnings };
      }),
    );

  define(effects, 'summary', 'Average episodes over data sources and families', 'effects summary')
    .argument('[study...]', 'ids or names (default: all)')
    .action(
      perform(async ({ api }, studies: string[]) => {
        const groups = await api.episodes.summary({ studies });
        const lines = groups.length > 0 ? tableLines(groupsTable(groups)).slice(1) : ['No episode has been played.'];
        return { json: { groups }, lines };
      }),
    );
}
