// HTML templating. The `html` tag escapes every interpolated value, except other `Markup`.

export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | undefined | Part[];

function renderPart(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(renderPart).join('');
  if (part === false || part === undefined) return '';
  // Control characters and bidirectional overrides could make one name look like another.
  return String(part)
    .replace(/[^\P{Cc}\n\t\r]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd')
    .replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function html(template: TemplateStringsArray, ...parts: Part[]): Markup {
  // The indentation of a template would otherwise be most of a large report.
  return new Markup(template.map((text, index) => text.replace(/\n\s+/g, '\n') + renderPart(parts[index])).join(''));
}
