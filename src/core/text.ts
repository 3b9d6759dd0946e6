// Users' text inside our messages and tables.

/** The text with control and direction characters spelled out, so that it cannot steer a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A name or value as it appears in a message: quoted, printable, and cut if long. */
export function quote(value: unknown): string {
  const text = String(value);
  return `"${printable(text.length > 80 ? `${text.slice(0, 77)}...` : text)}"`;
}

/** Up to `most` quoted items, then how many more there are. */
export function quoteList(items: readonly unknown[], most = 8): string {
  const shown = items.slice(0, most).map(quote).join(", ");
  return items.length > most ? `${shown} and ${grouped(items.length - most)} more` : shown;
}

/** A whole number with commas between thousands, under every locale. */
export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + Number(a[i - 1] !== b[j - 1]));
    }
    previous = row;
  }
  return previous[b.length];
}

/** A sentence for a name that was not found: the nearest known name if one is near, and otherwise the choices. */
export function suggest(name: string, known: readonly string[]): string {
  const fold = (text: string): string => text.slice(0, 60).toLowerCase();
  let nearest: string | undefined;
  let least = Math.max(2, Math.floor(fold(name).length / 3)) + 1;
  for (const candidate of known.slice(0, 5000)) {
    const distance = editDistance(fold(name), fold(candidate));
    if (distance < least && distance < name.length) [nearest, least] = [candidate, distance];
  }
  if (nearest !== undefined) return `Did you mean ${quote(nearest)}?`;
  return known.length > 0 ? `The choices are ${quoteList(known, 12)}.` : "There is none to choose from.";
}
