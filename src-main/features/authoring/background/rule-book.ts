// The rules in force, and which of them a later sentence ends.
import { oneLine } from '../../../lib/words';
import { hasCue } from '../language/cues';
import { splitClauses } from '../language/sentences';
import { countSharedTerms, extractTopic, type Topic } from '../language/words';
import type { DraftStatement, LeftOutStatement } from '../shared/drafts';
import { type ClassifiedSentence, detectRuleForce, type RuleForce } from './classify-sentences';
import { opensWithOrder } from './doubts';

export interface TrackedRule extends DraftStatement {
  force: RuleForce;
  /** Why it is only offered to the author, and not stated. */
  doubt?: string;
}

/** A sentence or list may hold several rules, which end one by one. */
interface RulePart {
  rule: TrackedRule;
  text: string;
  topic: Topic;
}

function splitRule(text: string): string[] {
  const [, ...list] = text.split('\n');
  if (list.length > 0) return list;
  const clauses = splitClauses(text);
  return clauses.length > 1 && clauses.every(detectRuleForce) ? clauses : [text];
}

/** How strongly a later sentence conflicts with a rule; 0 is no conflict. Two rules on one topic usually both hold. */
function conflictScore(old: RulePart, { text, force, revises }: ClassifiedSentence, topic: Topic): number {
  const sharedTerms = countSharedTerms(old.topic.terms, topic.terms);
  if (sharedTerms === 0) return 0;
  const oldShare = sharedTerms / old.topic.terms.size;
  const newShare = sharedTerms / topic.terms.size;
  const alike = Math.min(oldShare, newShare) >= 0.6;
  const changesNumber =
    countSharedTerms(old.topic.counted, topic.counted) > 0 &&
    countSharedTerms(topic.numbers, old.topic.numbers) < topic.numbers.size;
  if (changesNumber && (revises || force === 'standing' || (force && (alike || oldShare === 1)))) return 1 + oldShare;
  if (revises === 'lifting') return sharedTerms > 1 || Math.max(oldShare, newShare) >= 0.3 ? oldShare + newShare : 0;
  if (revises === 'permitting') return sharedTerms > 1 || oldShare >= 0.25 ? oldShare + newShare : 0;
  if (revises === 'changing' && old.topic.numbers.size === 0 && oldShare >= 0.5) return oldShare;
  const forbids = hasCue('negating', old.text);
  if (revises === 'allowing' && forbids && (oldShare >= 0.5 || countSharedTerms(old.topic.counted, topic.terms) > 0))
    return oldShare;
  // "Only when I ask" is superseded by another standing rule on when to do the same thing.
  const changesWhen =
    force === 'standing' && oldShare >= 0.5 && hasCue('gating', old.text) && hasCue('conditional', text);
  if (changesWhen && !hasCue('negating', text)) return oldShare;
  return force && alike && forbids !== hasCue('negating', text) ? oldShare : 0;
}

/** Whether a later sentence lifts something unnamed, changes the rule's subject, or asks for what the rule forbids. */
function mayLift(old: RulePart, { text, revises }: ClassifiedSentence, { terms }: Topic): boolean {
  const share = countSharedTerms(old.topic.terms, terms) / old.topic.terms.size;
  if (revises === 'lifting' || revises === 'permitting') return share > 0 || terms.size === 0;
  if (revises && share > 0.5) return true;
  // Asking for what has to wait for a request follows that rule.
  if (hasCue('gating', old.text)) return false;
  const [action = ''] = old.topic.terms;
  return share >= 0.5 && terms.has(action) && hasCue('negating', old.text) !== hasCue('negating', text);
}

export class RuleBook {
  readonly rules: TrackedRule[] = [];
  readonly leftOut: LeftOutStatement[] = [];
  private parts: RulePart[] = [];

  add(rule: TrackedRule): void {
    const same = this.rules.find(({ text }) => text === rule.text);
    if (same) {
      same.requests = [...new Set([...same.requests, ...rule.requests])];
      same.citations.push(...rule.citations);
      same.doubt &&= rule.doubt;
      return;
    }
    this.rules.push(rule);
    for (const text of splitRule(rule.text)) this.parts.push({ rule, text, topic: extractTopic(text) });
  }

  leaveOut(statement: DraftStatement, ending: Pick<LeftOutStatement, 'reason' | 'why' | 'endedIn'>): void {
    const { text, requests, origin, citations } = statement;
    this.leftOut.push({ text, requests, origin, citations, ...ending });
  }

  /**
   * Ends the rule that the sentence revises, and returns it. `context` is the sentence before, which may name
   * the topic. Rules of the same request are never ended.
   */
  revise(sentence: ClassifiedSentence, context: string, request?: number): RulePart | undefined {
    if ((!sentence.force && !sentence.revises) || sentence.passing || hasCue('excepting', sentence.text))
      return undefined;
    const earlier = this.parts.filter(({ rule }) => request === undefined || !rule.requests.includes(request));
    const ownTopic = extractTopic(sentence.text);
    const vague = ownTopic.terms.size <= 1 && context !== '';
    for (const topic of vague ? [ownTopic, extractTopic(`${context} ${sentence.text}`)] : [ownTopic]) {
      const scores = earlier.map((part) => conflictScore(part, sentence, topic));
      const best = earlier[scores.lastIndexOf(Math.max(...scores, Number.MIN_VALUE))];
      if (!best) continue;
      const where = request === undefined ? 'A later request' : `Request ${request}`;
      // A rule that was said twice in other words ends twice.
      const restated = ({ topic: { terms } }: RulePart): boolean =>
        countSharedTerms(terms, best.topic.terms) >= 0.6 * Math.max(terms.size, best.topic.terms.size);
      for (const part of earlier.filter((other, at) => other === best || (scores[at] && restated(other))))
        this.end(part, `${where} says: “${oneLine(sentence.text, 160)}”`, request);
      return best;
    }
    return undefined;
  }

  /** Marks the rules that the sentence may lift, though too vaguely for `revise`. Those of its own request are spared. */
  castDoubt(sentence: ClassifiedSentence, request?: number): void {
    if (sentence.passing || sentence.question || hasCue('excepting', sentence.text)) return;
    const topic = extractTopic(sentence.text);
    for (const part of this.parts) {
      const { rule } = part;
      if (rule.doubt || (request !== undefined && rule.requests.includes(request))) continue;
      if (mayLift(part, sentence, topic)) rule.doubt = `It may have been lifted by “${oneLine(sentence.text, 160)}”.`;
    }
  }

  /** Ends the wishes and decisions of a request whose work was undone by request `by`. */
  withdraw(request: number, by: number): void {
    const asked = ({ rule }: RulePart): boolean =>
      rule.requests.join() === String(request) && (rule.force === 'wishing' || rule.force === 'deciding');
    for (const part of this.parts.filter(asked)) this.end(part, `Request ${by} had that work undone.`, by);
  }

  private end(part: RulePart, why: string, endedIn?: number): void {
    const { rule } = part;
    this.parts = this.parts.filter((other) => other !== part);
    const rest = this.parts.filter((other) => other.rule === rule).map(({ text }) => text);
    this.leaveOut({ ...rule, text: part.text }, { reason: 'superseded', why, endedIn });
    const [heading, ...list] = rule.text.split('\n');
    if (rest.length === 0) this.rules.splice(this.rules.indexOf(rule), 1);
    else {
      // A clause may depend on the one that ended, unless each was an order of its own.
      if (list.length === 0 && !splitRule(rule.text).every(opensWithOrder))
        rule.doubt = 'It is what is left of a sentence whose other part was lifted.';
      rule.text = list.length > 0 ? [heading, ...rest].join('\n') : rest.join('; ');
      rule.citations = rule.citations.flatMap((citation) => rest.map((quote) => ({ ...citation, quote })));
    }
  }
}
