// Files on their way in and out of the page: picked, dropped or downloaded.

import type { Files } from "../dist/pkg/kjinja.js";

const MOST_BYTES = 256 * 2 ** 20;
const MOST_FILES = 50_000;
/** Folders that hold no part of a project, but can be larger than all of it. */
const LEFT_OUT = /(^|\/)(\.git|\.venv|venv|node_modules|__pycache__)(\/|$)/;

type Named = [path: string, file: File];

/** What the user handed over. The name is that of the folder, if it was one. */
export type Upload = { folder: string | null; files: Files };

export function readPicked(input: HTMLInputElement): Promise<Upload> {
  const picked = [...(input.files ?? [])].map((file): Named => [file.webkitRelativePath || file.name, file]);
  // Lets the same file be picked again.
  input.value = "";
  return read(picked.filter(([path]) => !LEFT_OUT.test(path.replace(/^[^/]*/, ""))));
}

export async function readDropped({ items }: DataTransfer): Promise<Upload> {
  // The browser empties the list at the first await.
  const dropped = [...items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const found: Named[] = [];
  for (const each of dropped) {
    if (each instanceof File) found.push([each.name, each]);
    else if (each) await walk(each, found);
  }
  return read(found);
}

async function walk(entry: FileSystemEntry, found: Named[]): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    found.push([entry.fullPath.slice(1), file]);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  while (found.length <= MOST_FILES) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    for (const child of batch.filter(({ name }) => !LEFT_OUT.test(name))) await walk(child, found);
  }
}

async function read(named: Named[]): Promise<Upload> {
  if (named.length === 0) throw new Error("There are no files in it.");
  if (named.length > MOST_FILES) throw new Error(`It holds more than ${MOST_FILES} files, the playground's limit.`);
  if (named.reduce((sum, [, file]) => sum + file.size, 0) > MOST_BYTES) {
    throw new Error(`It is larger than ${MOST_BYTES / 2 ** 20} MiB, the playground's limit.`);
  }
  const top = named[0]?.[0].split("/")[0] ?? "";
  const folder = named.every(([path]) => path.startsWith(`${top}/`)) ? top : null;
  const files = named.map(async ([path, file]): Promise<Files[number]> => {
    return [folder === null ? path : path.slice(folder.length + 1), new Uint8Array(await file.arrayBuffer())];
  });
  return { folder, files: await Promise.all(files) };
}

export function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
