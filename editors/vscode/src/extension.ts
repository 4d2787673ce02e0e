// Starts `kjinja server` for the open folder.

import { commands, type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { Previews, SCHEME } from "./previews";

/** By path too, since templates and inventories take the language of their content, or none. */
const PATTERNS = [
  "**/*.{yml,yaml,j2,jinja,jinja2,ini}",
  "**/{ansible.cfg,hosts}",
  "**/{group_vars,host_vars,inventory,inventories,templates}/**",
];

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const settings = workspace.getConfiguration("kjinja");
  const server = { command: settings.get("path", "kjinja"), args: ["server", ...settings.get("arguments", [])] };
  const documentSelector = PATTERNS.map((pattern) => ({ scheme: "file", pattern }));
  client = new LanguageClient("kjinja", server, { documentSelector });

  const previews = new Previews(client);
  context.subscriptions.push(
    workspace.registerTextDocumentContentProvider(SCHEME, previews),
    commands.registerTextEditorCommand("kjinja.preview", ({ document }) => void previews.open(document.uri)),
    client.onNotification("kjinja/ran", () => previews.refresh()),
  );
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
