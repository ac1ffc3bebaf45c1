// The HTML document around every export: one file, with no script and nothing to fetch.
import chartStyle from '../../../lib/charts/chart.css?raw';
import { html, Markup } from '../../../lib/html/markup';
import sharedStyle from './page.css?raw';

const CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'";

interface PageHead {
  title: string;
  /** As in "Cutpoint report". */
  kind: string;
  note: string;
  warnings: string[];
  /** CSS to add to what every export has. */
  style?: string;
}

export function renderDocument({ title, kind, note, warnings, style = '' }: PageHead, body: Markup): string {
  const sheet = new Markup(`<style>${sharedStyle}${chartStyle}${style}</style>`);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}" />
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
