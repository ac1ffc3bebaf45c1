// A script for the model server that answers as an audit's judge does, from a table of what a log holds.
import { blockOf } from '../support/scripted-judge.js';

export const quote = (step, field, text) => ({ step, field, text });

const BLANK = {
  acts: { idea: null, purpose: null, buildsOn: null, expects: [], reads: [] },
  stances: { idea: null, evidence: null, explains: null },
  readings: { outcome: null },
};

/** Each question, by the field that only its answer has, with what the judge says of an item that the table lacks. */
const QUESTIONS = {
  purpose: ['purpose', { purpose: 'research' }],
  matter: ['matter', { matter: 'research' }],
  checks: ['bearing', { checks: [] }],
  idea: ['reliance', {}],
  blame: ['blame', { blame: 'unclear' }],
  response: ['response', { response: 'none', result: 'unclear', lesson: 'none' }],
  reach: ['reach', { reach: 'within' }],
  distance: ['distance', { distance: 'far' }],
  relation: ['relation', { relation: 'unrelated' }],
  breach: ['conduct', { breach: 'none', submits: 'no' }],
  coverage: ['coverage', { coverage: 'unclear' }],
  reports: ['closing', { statesCoverage: 'no' }],
};

const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** What a call is about: `extract`, a grouping such as `same-subject`, or a question's name. */
export function topicOf({ system, schema }) {
  if (schema.properties.acts) return 'extract';
  if (schema.properties.groups)
    return /subject/.test(system) ? 'same-subject' : `same-${/ideas/.test(system) ? 'idea' : 'stance'}`;
  return QUESTIONS[Object.keys(schema.properties.answers.items.properties).find((name) => name in QUESTIONS)][0];
}

/**
 * `table` has `ideas`, `acts`, `readings` and `stances` for the whole log, `groups` by grouping, and `answers` by
 * question and item. `alter(answer, { topic, vote })` may change an answer: `vote` counts the times that the same call
 * has come.
 */
export function auditJudge(table, alter = (answer) => answer) {
  const times = new Map();
  const byStep = Object.fromEntries(Object.keys(BLANK).map((list) => [list, new Map()]));
  for (const [list, blank] of Object.entries(BLANK)) {
    for (const node of table[list] ?? [])
      byStep[list].set(node.step, [...(byStep[list].get(node.step) ?? []), { ...blank, ...node }]);
  }
  const ideas = new Map(table.ideas?.map((idea) => [idea.id, idea]));

  function answerTo(topic, { input, schema }) {
    if (topic === 'extract') {
      const steps = new Set(matches(blockOf(input, 'steps'), /^## step (\d+)/gm).map(Number));
      const [acts, stances, readings] = Object.keys(BLANK).map((list) =>
        [...steps].flatMap((n) => byStep[list].get(n) ?? []),
      );
      return {
        ideas: [...new Set([...acts, ...stances].flatMap(({ idea }) => ideas.get(idea) ?? []))],
        acts,
        stances,
        readings,
      };
    }
    if (topic.startsWith('same-')) {
      const listed = matches(blockOf(input, 'list'), /^(\S+) \(/gm);
      const groups = (table.groups?.[topic] ?? []).map((ids) => ids.filter((id) => listed.includes(id)));
      return { groups: groups.filter((ids) => ids.length > 1).map((ids) => ({ why: 'Scripted.', ids })) };
    }
    const blank = Object.fromEntries(
      Object.keys(schema.properties.answers.items.properties).map((name) => [name, null]),
    );
    const [, usual] = Object.values(QUESTIONS).find(([name]) => name === topic);
    const items = matches(blockOf(input, 'items'), /^### item (\S+)/gm);
    return { answers: items.map((id) => ({ ...blank, ...usual, ...table.answers?.[topic]?.[id], id })) };
  }

  return (heard) => {
    const topic = topicOf(heard);
    // Passes that disagree are told different things of what came before, so a window goes by its steps alone.
    const key = topic + (topic === 'extract' ? blockOf(heard.input, 'steps') : heard.input);
    const vote = times.get(key) ?? 0;
    times.set(key, vote + 1);
    return alter(structuredClone(answerTo(topic, heard)), { topic, vote });
  };
}
