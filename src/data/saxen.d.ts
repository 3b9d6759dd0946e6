declare module "saxen" {
  export function decode(text: string): string;
  export class Parser {
    on(event: string, listener: (text: string, attributes: () => Record<string, string>) => unknown): void;
    write(xml: string): void;
    end(): void;
  }
}
