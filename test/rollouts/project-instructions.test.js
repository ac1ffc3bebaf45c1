import { expect, test } from 'vitest';
import { mergeProjectInstructions } from '../../src-main/features/rollouts/project-instructions';
import { inMemory } from '../grading/support.js';

test("every agent is told what only Copilot's file says", () => {
  const files = mergeProjectInstructions(inMemory({ '.github/copilot-instructions.md': 'Use tabs.\n' }));
  expect([...files].map(([name, { content }]) => [name, String(content.read()).trim()])).toEqual(
    ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md'].map((name) => [name, 'Use tabs.']),
  );
});
