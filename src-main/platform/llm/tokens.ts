// Estimates token counts and splits text by them, without any provider's tokeniser.
import { maskSecrets } from '../secrets/secrets';

/** Prose has about four letters to a token. Digits, signs and other scripts have far fewer. */
function tokensPerCharacter(code: number): number {
  if (code > 127) return 1;
  return code === 32 || (code >= 97 && code <= 122) ? 0.25 : 0.625;
}

/** Meant to err on the high side. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += tokensPerCharacter(text.charCodeAt(at));
  return Math.ceil(tokens);
}

/** Parts of at most `tokens` that join to the text again. They end at a blank line or a line's end if one is near. */
export function splitText(text: string, tokens: number): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length;) {
    let end = start;
    for (let used = 0; end < text.length && (used += tokensPerCharacter(text.charCodeAt(end))) <= tokens;) end++;
    if (end < text.length) {
      const fits = text.slice(start, end);
      const breaks = ['\n\n', '\n', ' '].map((gap) => (fits.includes(gap) ? fits.lastIndexOf(gap) + gap.length : 0));
      const whole = /[\ud800-\udbff]$/.test(fits) ? fits.length - 1 : fits.length;
      end = start + ((breaks.find((at) => at > fits.length / 2) ?? whole) || 2);
    }
    parts.push(text.slice(start, end));
    start = end;
  }
  return parts;
}

/** Masks first, since half a secret at the end of a part would no longer be recognised. */
export async function maskAndSplit(text: string, tokens: number): Promise<string[]> {
  return splitText(await maskSecrets(text), tokens);
}
