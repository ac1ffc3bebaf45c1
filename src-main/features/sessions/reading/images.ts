import { string } from '../files/json';
import type { RequestImage } from '../shared/session';

/** The images among these `data:` URLs. */
export function parseDataUrls(urls: unknown[]): RequestImage[] {
  return urls.flatMap((url) => {
    const [head, mediaType] = /^data:(image\/[\w+.-]+);base64,/.exec(string(url) ?? '') ?? [];
    return head && mediaType ? { mediaType, base64: String(url).slice(head.length) } : [];
  });
}

export function toImages(mediaType: unknown, base64: unknown): RequestImage[] {
  const type = string(mediaType) ?? 'image/png';
  return typeof base64 === 'string' && base64 !== '' && type.startsWith('image/') ? [{ mediaType: type, base64 }] : [];
}
