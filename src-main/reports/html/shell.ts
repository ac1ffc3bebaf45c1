// The frame of an exported page: one file, with no script and nothing to fetch.
import { html, Markup } from './markup';
import sharedStyle from './page.css?raw';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

interface PageHead {
  title: string;
  /** As in "Cutpoint report". */
  kind: string;
  note: string;
  warnings: string[];
  /** Beside what every page has. */
  style?: string;
}

export function wholePage({ title, kind, note, warnings, style = '' }: PageHead, body: Markup): string {
  const sheet = new Markup(`<style>${sharedStyle}${style}</style>`);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}: Cutpoint ${kind}</title>
        ${sheet}
      </head>
      <body>
        <h1>${title}</h1>
        <p class="note">${note}</p>
        ${
          warnings.length > 0 &&
          html`<ul class="warnings">
            ${warnings.map((text) => html`<li>${text}</li>`)}
          </ul>`
        }
        ${body}
      </body>
    </html> `.source;
}
