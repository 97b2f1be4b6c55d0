import { getOrAdd } from '../../../base/collections';

interface Pending<Request, Answer> {
  readonly request: Request;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** Answers each request once, and together with all that were made in the same turn of the event loop. */
export class Batch<Request, Answer> {
  private readonly answers = new Map<string, Promise<Answer>>();
  private pending: Pending<Request, Answer>[] = [];

  /** `answerAll` keeps the order of the requests. */
  public constructor(private readonly answerAll: (requests: readonly Request[]) => Promise<readonly Answer[]>) {}

  public ask(key: string, request: Request): Promise<Answer> {
    return getOrAdd(this.answers, key, () => this.enqueue(request));
  }

  private enqueue(request: Request): Promise<Answer> {
    if (this.pending.length === 0) setImmediate(() => void this.flush());
    return new Promise((resolve, reject) => this.pending.push({ request, resolve, reject }));
  }

  private async flush(): Promise<void> {
    const batch = this.pending;
    this.pending = [];
    try {
      const answers = await this.answerAll(batch.map(({ request }) => request));
      batch.forEach((pending, index) => pending.resolve(answers[index]));
    } catch (error) {
      for (const pending of batch) pending.reject(error);
    }
  }
}
