// The engine's side of the worker. It handles one message at a time, in order.
// The engine's own types cross as JSON text, so that the page needs just one reader for them.

import { catalog, type Files, initSync, pack, type Refusal, unpack, Workbench } from "../dist/pkg/kjinja.js";

let workbench: Workbench | undefined;

const methods = {
  start(module: WebAssembly.Module) {
    initSync({ module });
  },
  load(files: Files) {
    workbench?.free();
    workbench = new Workbench();
    for (const [path, content] of files) workbench.write(path, content);
  },
  write: ([path, content]: Files[number]) => workbench?.write(path, content),
  remove: (path: string) => workbench?.write(path),
  answer: (call: string) => workbench?.answer(call),
  pack: (given: Parameters<typeof pack>) => pack(...given),
  unpack,
  catalog: (_: null) => JSON.stringify(catalog()),
};

export type Method = keyof typeof methods;
export type Argument<M extends Method> = Parameters<(typeof methods)[M]>[0];
export type Message = { method: Method; argument: unknown; wantsReply: boolean };
export type Reply = { done: unknown } | { refused: string } | { crashed: string };

self.onmessage = ({ data: { method, argument, wantsReply } }: MessageEvent<Message>) => {
  const reply = (outcome: Reply) => self.postMessage(outcome);
  try {
    const done = methods[method](argument as never);
    if (wantsReply) reply({ done });
  } catch (error) {
    const { name, finding } = error as Refusal;
    reply(name === "Refusal" ? { refused: JSON.stringify(finding) } : { crashed: String(error) });
  }
};
