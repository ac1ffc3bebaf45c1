// The commands that suggest cuts, and draft a Background and rubric items.
import { command } from '../../../cli/command';
import { LIBRARY_ID } from '../../../cli/common';
import { argument, nonEmpty, option, wholeNumber } from '../../../cli/params';
import { indent } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { describeUsage, type LlmUsage } from '../../../platform/llm/shared/settings';
import { statementBullet } from '../../tasks/commands/output';
import { EXAMPLE_TASK } from '../../tasks/commands/params';
import { NATIVE_ID, PROJECT_DIR } from '../../workspaces/commands/params';
import { asStatement, type BackgroundDraft, LEFT_OUT_REASONS, type Proposal } from '../shared/drafts';

const USE_MODEL = option('--model', 'insist on the drafting model (default: use it if one is set up)').negatable(
  'ask no model',
);
const DRAFTING_PARAMS = { nativeId: NATIVE_ID, project: PROJECT_DIR, model: USE_MODEL };

export const usageNotes = (usage?: LlmUsage): string[] => (usage ? [describeUsage(usage)] : []);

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

export const DRAFT_COMMANDS = [
  command('suggest s-1a2b3c4d5e --limit 5', 'Rank requests as candidates for a task')
    .takes({
      session: argument('[session]', "a library id, or a log's path (default: the whole library)"),
      ...DRAFTING_PARAMS,
      limit: option('--limit <n>', 'how many to show (default: 10)', wholeNumber),
    })
    .runs(['suggestions.list'], async ({ api }, input) => {
      if (!input.session && (input.project || input.nativeId))
        throw badInput('--project and --session go with a session.');
      const { suggestions, warnings, usage } = await api.suggestions.list(input);
      const lines = suggestions.flatMap(({ session, request, score, title, stages, reasons, tasks }) => [
        `${input.session ? '' : `${session} `}--at ${request}  score ${score}  ${title}${stages.length > 0 ? `  [${stages.join(', ')}]` : ''}`,
        ...reasons.map(({ text }) => indent(text)),
        ...(tasks.length > 0 ? [indent(`Cut already as ${tasks.join(', ')}.`)] : []),
      ]);
      const ifEmpty = 'No request was followed by any work. `cutpoint import` adds sessions.';
      return { json: suggestions, lines, warnings, ifEmpty, notes: usageNotes(usage) };
    }),

  command('background session.jsonl --at 6', 'Draft a Background, and show what is left out and why')
    .takes({
      name: argument('<session-or-task>', "a library id, or a log's path"),
      ...DRAFTING_PARAMS,
      at: option('--at <n>', 'for a session: just before request n', wholeNumber),
      replace: option('--replace', "for a task: put the draft in place of the task's Background"),
    })
    .runs(['background.forTask', 'background.draft', 'tasks.edit'], async ({ api }, { name, at, replace, ...rest }) => {
      if (at === undefined ? !name.startsWith('t-') : replace)
        throw badInput('Give a session with --at, or a task without it. Only a task takes --replace.');
      const draft = await (at === undefined
        ? api.background.forTask({ id: name, model: rest.model })
        : api.background.draft({ session: name, at, ...rest }));
      if (replace) await api.tasks.edit({ id: name, fields: { background: draft.statements.map(asStatement) } });
      const notes = [...(replace ? [`This is now the Background of ${name}.`] : []), ...usageNotes(draft.usage)];
      return { json: draft, lines: backgroundLines(draft), warnings: draft.warnings, notes };
    }),

  command(`propose ${EXAMPLE_TASK}`, 'Draft rubric items to accept or reject')
    .calls('proposals.draft', { id: LIBRARY_ID, model: USE_MODEL })
    .prints(({ proposals, added, warnings, usage }, { id }) => {
      const open = proposals.filter(({ state }) => state === 'open');
      const next = `${count(added, 'new proposal')}. Decide with \`cutpoint proposals ${id} --accept LIST --reject LIST\`.`;
      return { json: open, lines: open.flatMap(proposalLines), warnings, notes: [next, ...usageNotes(usage)] };
    }),

  command(`proposals ${EXAMPLE_TASK} --accept 1,3 --reject 2`, "List, accept or reject a task's open proposals")
    .takes({
      id: LIBRARY_ID,
      accept: option('--accept <list>', 'append these to the rubric', numberList),
      text: option('--text <text>', 'with one to accept: word it like this'),
      reject: option('--reject <list>', 'do not propose these again', numberList),
    })
    .runs(['proposals.list', 'proposals.accept', 'proposals.reject'], async ({ api }, input) => {
      const { id, accept = [], reject = [], text } = input;
      if (text !== undefined && accept.length !== 1) throw badInput('--text goes with one proposal in --accept.');
      const items = new Map((await api.proposals.list({ id })).map((proposal) => [proposal.id, proposal.item]));
      const wrong = reject.find((n) => accept.includes(n) || !items.has(n));
      if (wrong !== undefined) {
        const why = items.has(wrong) ? 'cannot be both accepted and rejected' : `is not one of ${id}`;
        throw badInput(`Proposal ${wrong} ${why}.`);
      }
      const chosen = accept.map((n) => {
        const item = items.get(n);
        return { id: n, edited: item && text !== undefined ? { ...item, text } : undefined };
      });
      if (accept.length > 0) await api.proposals.accept({ id, proposals: chosen });
      if (reject.length > 0) await api.proposals.reject({ id, proposals: reject });
      const open = (await api.proposals.list({ id })).filter(({ state }) => state === 'open');
      const notes = [`${count(open.length, 'proposal is', 'proposals are')} open.`];
      return { json: open, lines: open.flatMap(proposalLines), notes };
    }),

  command(`estimate ${EXAMPLE_TASK} items`, 'Say what drafting would send to the model, without asking it')
    .calls('drafting.estimate', {
      id: LIBRARY_ID,
      of: argument('<draft>', "the task's Background, or its rubric items", ['background', 'items']),
    })
    .prints(({ calls, inputTokens }) => {
      const size = `${count(calls, 'call')} and about ${count(inputTokens, 'token')} of input`;
      return `Drafting takes ${size}: less what is cached, and more if a quote has to be corrected.`;
    }),
];
