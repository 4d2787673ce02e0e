// The engine's side of the worker. It handles one message at a time, in order.
// The engine's own types cross as JSON text, so that the page needs just one reader for them.

import { catalog, type Files, initSync, Project, pack, type Refusal, type Search, unpack } from "../dist/pkg/kjinja.js";

let project: Project | undefined;
let search: Search | undefined;

const methods = {
  start(module: WebAssembly.Module) {
    initSync({ module });
  },
  load(files: Files) {
    project?.free();
    project = new Project();
    for (const [path, content] of files) project.write(path, content);
  },
  write: ([path, content]: Files[number]) => project?.write(path, content),
  remove: (path: string) => project?.remove(path),
  test: (request: string) => project?.testJson(JSON.parse(request)),
  /** Takes a step of a new search if given a request, else of the last one. */
  explore(request: string | null): [isUnderWay: boolean, report: string] {
    if (request !== null) {
      const next = project?.explore(JSON.parse(request), {});
      search?.free();
      search = next;
    }
    if (!search) throw new Error("it was restarted during the search");
    return [search.step(), search.reportJson("kjinja test")];
  },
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
