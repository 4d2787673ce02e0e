// Read-only documents that show a template as one host would get it.

import { EventEmitter, type TextDocumentContentProvider, Uri, ViewColumn, window, workspace } from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";

export const SCHEME = "kjinja-preview";

type Rendered = { text: string; host: string | null; hosts: string[] };

export class Previews implements TextDocumentContentProvider {
  private readonly changes = new EventEmitter<Uri>();
  readonly onDidChange = this.changes.event;

  constructor(private readonly client: LanguageClient) {}

  private render(template: string, host: string | null): Promise<Rendered> {
    const params = { command: "kjinja.renderTemplate", arguments: [template, host] };
    return this.client.sendRequest(ExecuteCommandRequest.type, params);
  }

  async open(template: Uri): Promise<void> {
    const { hosts } = await this.render(template.toString(), null);
    const host = hosts.length > 1 ? await window.showQuickPick(hosts, { title: "Render for" }) : hosts[0];
    if (host === undefined) return;
    // Without `.j2`, the preview is coloured as what it renders.
    const path = template.path.replace(/\.j2$/, "");
    const uri = Uri.from({ scheme: SCHEME, path, query: template.toString(), fragment: host });
    await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside, preserveFocus: true });
  }

  async provideTextDocumentContent({ query, fragment }: Uri): Promise<string> {
    return (await this.render(query, fragment)).text;
  }

  refresh(): void {
    for (const { uri } of workspace.textDocuments) {
      if (uri.scheme === SCHEME) this.changes.fire(uri);
    }
  }
}
