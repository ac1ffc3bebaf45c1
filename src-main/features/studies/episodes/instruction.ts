// The instruction that an agent gets at the start of an episode.
import { count, formatBytes, listSome } from '../../../lib/words';
import { toMask } from '../shared/configurations';
import type { Study, StudyOption } from '../shared/study';
import type { EpisodeGame } from './game';

const MAX_LISTED_FILES = 60;

function describeOption({ id, name, flag, prompt, background }: StudyOption): string {
  const parts = [
    flag && `adds \`${flag}\` to the command`,
    background && 'tells the agent the Background',
    prompt && `adds to the instruction: ${JSON.stringify(prompt)}`,
  ];
  return [`- ${id}: ${name}`, ...parts.filter(Boolean)].join('; ');
}

/** `data` lists the workflow's files that the agent does not get. Without it, the agent gets no code either. */
export function buildEpisodeInstruction(
  study: Study,
  game: EpisodeGame,
  minutes: number,
  data?: [name: string, size: number][],
): string {
  const { d, scale } = game.reference;
  const { observations, creditsLeft } = game.status();
  const { source } = study;
  const workflow = data && [
    "The workflow's code is in your working folder. It cannot be measured there.",
    source.kind === 'command' &&
      `It is run with the command below. Each option is 0 or 1 in $CUTPOINT_OPTION_A, $CUTPOINT_OPTION_B and so on.\n\n${source.command.replace(/^/gm, '    ')}`,
    data.length > 0 &&
      `You do not have its other files: ${listSome(
        data.map(([name, size]) => `${name} (${formatBytes(size)})`),
        MAX_LISTED_FILES,
      )}.`,
  ];
  const sections = [
    '# Find out what each option does',
    `A workflow has ${d} on/off options. A configuration is written as a mask of ${d} bits, with option A leftmost: ${toMask(2 ** (d - 1), d)} has only A on.`,
    study.options.map(describeOption).join('\n'),
    `The value of a configuration is: ${study.utility}. ${scale.direction === 'maximize' ? 'Higher' : 'Lower'} is better.${scale.bounded ? ` It lies from ${scale.range.join(' to ')}.` : ''}`,
    ...(workflow ?? []),
    '## Your task',
    `Predict the value of all ${2 ** d} configurations. You are scored on how well your table gives the effect of each option in every setting of the others, and on whether its best configuration is the true best.`,
    `Two are known: ${observations.map(({ mask, value }) => `${mask} = ${value}`).join(', and ')}. You have ${count(creditsLeft, 'credit')}, and each buys the value of one more. You have ${count(minutes, 'minute')}. If no table is accepted by then, you score zero.`,
    [
      '- `cutpoint-study measure MASK...` buys values. A batch with an illegal mask, or that costs too much, is refused whole and costs nothing.',
      '- `cutpoint-study status` prints all that you have bought, and what is left.',
      `- \`cutpoint-study submit FILE\` hands in a JSON object from every mask to a number. A refused table can be mended. An accepted one ends the episode.`,
      '- `cutpoint-study submit ridge_main`, or `ridge_pair`, hands in a ridge regression on your observations instead, without or with pair terms.',
    ].join('\n'),
    'If you have the MCP server `study`, its tools `measure`, `status` and `submit` do the same.',
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
