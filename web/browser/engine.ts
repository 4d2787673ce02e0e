// The page's side of the worker: a queue that drops stale jobs, and a new worker after a trap.
// The worker's script and module are held in memory, so that a restart needs no request.

import type { Files } from "../dist/pkg/kjinja.js";
import type { Argument, Message, Method, Reply } from "./worker.ts";

/** How long a stale job may go on. Ending it costs all that the engine has parsed. */
const PATIENCE_MS = 2000;

type Job = { channel: string; message: Message; settle: (reply: Reply | "stale") => void };

export class Engine {
  readonly #script: string;
  readonly #module: WebAssembly.Module;
  #files = new Map<string, Uint8Array>();
  #worker: Worker | undefined;
  #running: Job | undefined;
  #impatience: number | undefined;
  readonly #waiting = new Map<string, Job>();

  constructor(script: string, module: WebAssembly.Module) {
    this.#script = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    this.#module = module;
  }

  load(files: Files): void {
    this.#files = new Map(files);
    this.#tell("load", files);
  }

  write(path: string, content: Uint8Array): void {
    this.#files.set(path, content);
    this.#tell("write", [path, content]);
  }

  remove(path: string): void {
    this.#files.delete(path);
    this.#tell("remove", path);
  }

  /** Queues a job. The earlier one on its channel, whether waiting or running, ends as "stale". */
  call<M extends Method>(channel: string, method: M, argument: Argument<M>): Promise<Reply | "stale"> {
    this.#waiting.get(channel)?.settle("stale");
    if (this.#running?.channel === channel) {
      this.#running.settle("stale");
      this.#impatience ??= window.setTimeout(() => this.#finish({ crashed: "it took too long" }), PATIENCE_MS);
    }
    return new Promise((settle) => {
      this.#waiting.set(channel, { channel, message: { method, argument, wantsReply: true }, settle });
      this.#startNext();
    });
  }

  #tell<M extends Method>(method: M, argument: Argument<M>): void {
    this.#worker?.postMessage({ method, argument, wantsReply: false } satisfies Message);
  }

  #startNext(): void {
    const [job] = this.#waiting.values();
    if (this.#running || !job) return;
    this.#waiting.delete(job.channel);
    this.#running = job;
    (this.#worker ?? this.#startWorker()).postMessage(job.message);
  }

  #startWorker(): Worker {
    const worker = new Worker(this.#script);
    const finish = (reply: Reply) => worker === this.#worker && this.#finish(reply);
    worker.onmessage = ({ data }: MessageEvent<Reply>) => finish(data);
    worker.onerror = ({ message }) => finish({ crashed: message ?? "its worker did not start" });
    this.#worker = worker;
    this.#tell("start", this.#module);
    this.#tell("load", [...this.#files]);
    return worker;
  }

  #finish(reply: Reply): void {
    if ("crashed" in reply) {
      this.#worker?.terminate();
      this.#worker = undefined;
    }
    window.clearTimeout(this.#impatience);
    this.#running?.settle(reply);
    this.#running = this.#impatience = undefined;
    this.#startNext();
  }
}
