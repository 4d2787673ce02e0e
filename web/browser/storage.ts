// Keeps the work in IndexedDB. The project's files are written once, and only the edits on each change.

import type { Files } from "../dist/pkg/kjinja.js";

const STORE = "work";

let database: Promise<IDBDatabase> | undefined;
let project: { id: string; files: Files } | undefined;

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function openStore(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open("kjinja", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    database = settled(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

/** Names the files that later calls of `saveWork` belong to. */
export function keepFiles(files: Files): void {
  project = { id: crypto.getRandomValues(new Uint32Array(2)).join(), files };
}

export async function saveWork(work: unknown): Promise<void> {
  const owner = project;
  const store = await openStore("readwrite");
  // Another tab may have stored its own project since the last save.
  if ((await settled(store.get("id"))) !== owner?.id) {
    store.put(owner?.id, "id");
    store.put(owner?.files, "files");
  }
  store.put(work, "work");
  await new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(store.transaction.error);
  });
}

export async function savedWork(): Promise<[work: unknown, files: Files] | null> {
  const store = await openStore("readonly");
  const [work, files] = await Promise.all([settled(store.get("work")), settled(store.get("files"))]);
  return work && files ? [work, files] : null;
}
