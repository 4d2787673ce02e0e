// Keeps the projects in IndexedDB. A project's files are written once, and only its edits on each change.
// Each save counts up a revision. A tab that finds another's revision there saves a copy, so neither loses its work.

import type { Files } from "../dist/pkg/kjinja.js";

const STORE = "work";
const TAB_KEY = "kjinja-tab";

export type Listing = { id: string; name: string; fingerprint: string; revision: number; updated: number };
/** What this tab has open. Without an id, it is an example that was never edited. */
export type TabMemory = { id: string | null; example: string | null; open: string | null };
type Work = { name: string; is_example: boolean };

let database: Promise<IDBDatabase> | undefined;
let current: { id: string; files: Files; revision: number } | undefined;

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function committed({ transaction }: IDBObjectStore): Promise<unknown> {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

async function openStore(): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open("kjinja", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    database = settled(request);
  }
  return (await database).transaction(STORE, "readwrite").objectStore(STORE);
}

function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

function label({ name, is_example }: Work): string {
  return is_example ? `${name} (edited)` : name;
}

/** The first release kept a single project, under the keys `id`, `files` and `work`. */
async function adoptSingleProject(store: IDBObjectStore): Promise<void> {
  const work: Work | undefined = await settled(store.get("work"));
  const files = work && (await settled(store.get("files")));
  if (!work || !files) return;
  const id = newId();
  store.put(files, `files/${id}`);
  store.put(work, `work/${id}`);
  const listing: Listing = { id, name: label(work), fingerprint: "", revision: 1, updated: Date.now() };
  store.put(listing, `listing/${id}`);
  for (const key of ["id", "files", "work"]) store.delete(key);
}

/** The most recently changed first. */
export async function listProjects(): Promise<Listing[]> {
  const store = await openStore();
  await adoptSingleProject(store);
  const listings: Listing[] = await settled(store.getAll(IDBKeyRange.bound("listing/", "listing0")));
  return listings.sort((a, b) => b.updated - a.updated);
}

export async function loadProject(id: string): Promise<[work: unknown, files: Files, revision: number] | null> {
  const store = await openStore();
  const read = (kind: string) => settled(store.get(`${kind}/${id}`));
  const [work, files, listing] = await Promise.all([read("work"), read("files"), read("listing")]);
  return listing ? [work, files, listing.revision] : null;
}

/** Names the project that later calls of `saveWork` belong to. Without an id, it is a new one. */
export function attach(id: string | undefined, revision: number, files: Files): void {
  current = { id: id ?? newId(), files, revision };
}

/** Gives the id that the work is stored under. It is a new one if another tab has changed the project meanwhile. */
export async function saveWork(work: Work, fingerprint: string): Promise<[id: string, isCopy: boolean]> {
  const project = current;
  if (!project) throw new Error("no project is open");
  const store = await openStore();
  const stored: Listing | undefined = await settled(store.get(`listing/${project.id}`));
  const isCopy = stored !== undefined && stored.revision !== project.revision;
  if (isCopy) project.id = newId();
  if (isCopy || !stored) store.put(project.files, `files/${project.id}`);
  const { id } = project;
  const name = stored && !isCopy ? stored.name : label(work) + (isCopy ? " (copy)" : "");
  const before = project.revision;
  project.revision += 1;
  store.put(work, `work/${id}`);
  store.put(
    { id, name, fingerprint, revision: project.revision, updated: Date.now() } satisfies Listing,
    `listing/${id}`,
  );
  await committed(store).catch((error) => {
    project.revision = before;
    throw error;
  });
  return [id, isCopy];
}

export async function deleteProject(id: string): Promise<void> {
  const store = await openStore();
  for (const kind of ["files", "work", "listing"]) store.delete(`${kind}/${id}`);
  await committed(store);
}

// A browser that refuses storage throws here. `saveWork` tells the user so.
export function rememberTab(memory: TabMemory): void {
  try {
    sessionStorage.setItem(TAB_KEY, JSON.stringify(memory));
  } catch {}
}

export function rememberedTab(): TabMemory | null {
  try {
    return JSON.parse(sessionStorage.getItem(TAB_KEY) ?? "null");
  } catch {
    return null;
  }
}
