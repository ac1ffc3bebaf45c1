// The prompts are compiled in, so that the grader can be bundled without the package's files.

const FILES = import.meta.glob<string>('../../../resources/prompts/*.md', {
  query: '?raw',
  import: 'default',
  eager: true,
});

export function promptText(name: string): string {
  const text = FILES[`../../../resources/prompts/${name}.md`];
  if (text === undefined) throw new Error(`resources/prompts has no ${name}.md.`);
  return text.trim();
}
