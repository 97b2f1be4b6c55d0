/** Says what was done at once, and how things stand only when that changes. */
export class Log {
  private standing = new Set<string>();
  private noted = new Set<string>();

  public constructor(private readonly write: (line: string) => void) {}

  public did(text: string): void {
    this.print(text);
  }

  /** Printed unless this pass or the one before has said it. */
  public note(text: string): void {
    if (!this.standing.has(text) && !this.noted.has(text)) this.print(text);
    this.noted.add(text);
  }

  public endPass(): void {
    this.standing = this.noted;
    this.noted = new Set();
  }

  private print(text: string): void {
    this.write(`${text.replace(/\p{Cc}+/gu, ' ')}\n`);
  }
}
