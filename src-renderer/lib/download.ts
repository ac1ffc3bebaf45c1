/** The browser may still be reading the file when the click returns. */
const KEEP_MS = 60_000;

export type DownloadFile = { name: string; type: string; text: string | string[] };

/** A download lands on the user's own machine, even when the engine is at the far end of a tunnel. */
export function download({ name, type, text }: DownloadFile): void {
  const href = URL.createObjectURL(new Blob([text].flat(), { type }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
