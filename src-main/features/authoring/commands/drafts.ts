// The commands that suggest cuts, and draft a Background and rubric items.
import { command, type RouteReply } from '../../../cli/command';
import { LIBRARY_ID } from '../../../cli/common';
import { argument, nonEmpty, option, wholeNumber } from '../../../cli/params';
import { indent } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { describeUsage, type LlmUsage } from '../../../platform/llm/shared/settings';
import { offerLines } from '../../models/shared/offer';
import { statementBullet } from '../../tasks/commands/output';
import { EXAMPLE_TASK } from '../../tasks/commands/params';
import { NATIVE_ID, PROJECT_DIR } from '../../workspaces/commands/params';
import {
  type AdviceProposal,
  asStatement,
  type BackgroundDraft,
  LEFT_OUT_REASONS,
  nameAdvice,
  type Proposal,
} from '../shared/drafts';

export const USE_MODEL = option('--model', 'insist on the drafting model (default: use it if one is set up)').negatable(
  'ask no model',
);
const DRAFTING_PARAMS = { nativeId: NATIVE_ID, project: PROJECT_DIR, model: USE_MODEL };

export const usageNotes = (usage?: LlmUsage): string[] => (usage ? [describeUsage(usage)] : []);

/** An author who asked for no model is not offered one. */
const offerNotes = (offers: RouteReply<'models.offers'>, model?: boolean): string[] =>
  model === false ? [] : offerLines(offers);

const onlyOpen = <Proposed extends Pick<Proposal, 'state'>>(all: Proposed[]): Proposed[] =>
  all.filter(({ state }) => state === 'open');

const numberList = (text: string): number[] => nonEmpty(text).split(',').map(wholeNumber);

const backgroundLines = ({ statements, leftOut }: BackgroundDraft): string[] => [
  `In force: ${count(statements.length, 'statement')}`,
  ...statements.map(statementBullet),
  ...(leftOut.length > 0 ? ['Left out:'] : []),
  ...leftOut.flatMap((entry) => [
    statementBullet(entry),
    indent(`${LEFT_OUT_REASONS[entry.reason]}. ${entry.why}`, '      '),
  ]),
];

function proposalLines({ id, item: { text, source, dimension, basis, when, check }, flags }: Proposal): string[] {
  const details = [
    `${source}, ${dimension}: ${JSON.stringify(check)}${when ? ` when ${JSON.stringify(when)}` : ''}`,
    ...(basis ? [`from ${basis.file ?? `request ${basis.request}`}: “${basis.quote ?? ''}”`] : []),
    ...flags.map((flag) => `flagged: ${flag}`),
  ];
  return [`${id}. ${text}`, indent(details.join('\n'))];
}

function adviceLines({ id, advice, flags }: AdviceProposal): string[] {
  return [
    `${id}. ${nameAdvice(advice)}:`,
    indent([advice.text.trimEnd(), ...flags.map((flag) => `flagged: ${flag}`)].join('\n')),
  ];
}

export const DRAFT_COMMANDS = [
  command('suggest s-1a2b3c4d5e --limit 5', 'Rank requests as candidates for a task')
    .takes({
      session: argument('[session]', "a library id, or a log's path (default: the whole library)"),
      ...DRAFTING_PARAMS,
      limit: option('--limit <n>', 'how many to show (default: 10)', wholeNumber),
    })
    .runs(['suggestions.list', 'models.offers'], async ({ api }, input) => {
      if (!input.session && (input.project || input.nativeId))
        throw badInput('--project and --session go with a session.');
      const { suggestions, warnings, usage } = await api.suggestions.list(input);
      const lines = suggestions.flatMap(({ session, request, score, title, stages, reasons, tasks }) => [
        `${input.session ? '' : `${session} `}--at ${request}  score ${score}  ${title}${stages.length > 0 ? `  [${stages.join(', ')}]` : ''}`,
        ...reasons.map(({ text }) => indent(text)),
        ...(tasks.length > 0 ? [indent(`Cut already as ${tasks.join(', ')}.`)] : []),
      ]);
      const ifEmpty = 'No request was followed by any work. `cutpoint import` adds sessions.';
      const notes = [...usageNotes(usage), ...offerNotes(await api.models.offers(), input.model)];
      return { json: suggestions, lines, warnings, ifEmpty, notes };
    }),

  command('background session.jsonl --at 6', 'Draft a Background, and show what is left out and why')
    .takes({
      name: argument('<session-or-task>', "a library id, or a log's path"),
      ...DRAFTING_PARAMS,
      at: option('--at <n>', 'for a session: just before request n', wholeNumber),
      replace: option('--replace', "for a task: put the draft in place of the task's Background"),
    })
    .runs(
      ['background.forTask', 'background.draft', 'tasks.edit', 'models.offers'],
      async ({ api }, { name, at, replace, ...rest }) => {
        if (at === undefined ? !name.startsWith('t-') : replace)
          throw badInput('Give a session with --at, or a task without it. Only a task takes --replace.');
        const draft = await (at === undefined
          ? api.background.forTask({ id: name, model: rest.model })
          : api.background.draft({ session: name, at, ...rest }));
        if (replace) await api.tasks.edit({ id: name, fields: { background: draft.statements.map(asStatement) } });
        const notes = [
          ...(replace ? [`This is now the Background of ${name}.`] : []),
          ...usageNotes(draft.usage),
          ...offerNotes(await api.models.offers(), rest.model),
        ];
        return { json: draft, lines: backgroundLines(draft), warnings: draft.warnings, notes };
      },
    ),

  command(`propose ${EXAMPLE_TASK}`, 'Draft rubric items to accept or reject')
    .takes({ id: LIBRARY_ID, model: USE_MODEL })
    .runs(['proposals.draft', 'models.offers'], async ({ api }, input) => {
      const { proposals, advice, added, warnings, usage } = await api.proposals.draft(input);
      const open = onlyOpen(proposals);
      const lines = [...open.flatMap(proposalLines), ...onlyOpen(advice).flatMap(adviceLines)];
      const next = `${count(added, 'new proposal')}. Decide with \`cutpoint proposals ${input.id} --accept LIST --reject LIST\`.`;
      const notes = [next, ...usageNotes(usage), ...offerNotes(await api.models.offers(), input.model)];
      return { json: open, lines, warnings, notes };
    }),

  command(`proposals ${EXAMPLE_TASK} --accept 1,3 --reject 2`, "List, accept or reject a task's open proposals")
    .takes({
      id: LIBRARY_ID,
      accept: option('--accept <list>', 'put these into the task', numberList),
      text: option('--text <text>', 'with one to accept: word it like this'),
      reject: option('--reject <list>', 'do not propose these again', numberList),
      advice: option('--advice', 'list the title, request, hidden tests and concerns alone, also with --json'),
    })
    .runs(['proposals.list', 'proposals.advice', 'proposals.accept', 'proposals.reject'], async ({ api }, input) => {
      const { id, accept = [], reject = [], text } = input;
      if (text !== undefined && accept.length !== 1) throw badInput('--text goes with one proposal in --accept.');
      const items = new Map((await api.proposals.list({ id })).map((proposal) => [proposal.id, proposal.item]));
      const known = new Set([...items.keys(), ...(await api.proposals.advice({ id })).map((proposal) => proposal.id)]);
      if (text !== undefined && accept.some((n) => known.has(n) && !items.has(n)))
        throw badInput('--text rewords only an item. Accept this proposal, then edit the task.');
      const wrong = reject.find((n) => accept.includes(n) || !known.has(n));
      if (wrong !== undefined) {
        const why = known.has(wrong) ? 'cannot be both accepted and rejected' : `is not one of ${id}`;
        throw badInput(`Proposal ${wrong} ${why}.`);
      }
      const chosen = accept.map((n) => {
        const item = items.get(n);
        return { id: n, edited: item && text !== undefined ? { ...item, text } : undefined };
      });
      if (accept.length > 0) await api.proposals.accept({ id, proposals: chosen });
      if (reject.length > 0) await api.proposals.reject({ id, proposals: reject });
      const open = onlyOpen(await api.proposals.list({ id }));
      const advice = onlyOpen(await api.proposals.advice({ id }));
      const notes = [`${count(open.length + advice.length, 'proposal is', 'proposals are')} open.`];
      if (input.advice) return { json: advice, lines: advice.flatMap(adviceLines), notes };
      return { json: open, lines: [...open.flatMap(proposalLines), ...advice.flatMap(adviceLines)], notes };
    }),

  command(`estimate ${EXAMPLE_TASK} items`, 'Say what drafting would send to the model, without asking it')
    .calls('drafting.estimate', {
      id: LIBRARY_ID,
      of: argument('<draft>', "the task's Background, or its rubric items", ['background', 'items']),
    })
    .prints(({ calls, inputTokens }) => {
      const size = `${count(calls, 'call')} and about ${count(inputTokens, 'token')} of input`;
      return `Drafting takes ${size}: less what is cached, and more if the model looks further or has to correct a quote.`;
    }),
];
