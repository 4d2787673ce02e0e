"""Drives `kjinja server` through pytest-lsp, which also checks each answer against the protocol."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

BINARY = os.environ.get("KJINJA", str(Path(__file__).parents[2] / "target/debug/kjinja"))
TIMEOUT_SECONDS = 60
TASKS, TEMPLATE, WEB_VARS = "roles/shop/tasks/main.yml", "roles/shop/templates/shop.j2", "group_vars/web.yml"
PROJECT = {
    "kjinja.yml": "playbook: site.yml\ninventory: hosts.ini\n",
    "hosts.ini": "[web]\nweb1\nweb2\nweb3 port=9090\n",
    "site.yml": "- hosts: web\n  roles: [shop]\n",
    WEB_VARS: "port: 8080\nlimits: {files: 1024, users: 5}\ndb_password: hunter2\n",
    "roles/shop/defaults/main.yml": "port: 80\nlimits: {files: 1}\nworkers: 2\nsections: [cart, till]\n",
    "roles/shop/handlers/main.yml": "- name: Restart the shop\n  service: {name: shop, state: restarted}\n",
    "roles/shop/tasks/extra.yml": "- ping:\n  notify: Restart the shop\n",
    TASKS: """\
- template: {src: shop.j2, dest: /etc/shop.conf}
  notify: Restart the shop
- debug:
    msg: "{{ item }} {{ limits.files + 1 }} {{ db_password }}"
  loop: "{{ sections }}"
- include_tasks: extra.yml
""",
    TEMPLATE: "port {{ port }}\n{% for section in sections %}\n[{{ section }}] {{ workers }}\n{% endfor %}\n",
}


class Editor:
    """A project on disk, and the texts that the client has open."""

    def __init__(self, client: LanguageClient, root: Path) -> None:
        self.client, self.root = client, root
        self.texts: dict[str, str] = {}
        self.version = 0

    def uri(self, path: str) -> str:
        return (self.root / path).as_uri()

    def document(self, path: str) -> lsp.TextDocumentIdentifier:
        if path not in self.texts:
            self.texts[path] = (self.root / path).read_text()
            self.client.text_document_did_open(
                lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(self.uri(path), "yaml", 0, self.texts[path]))
            )
        return lsp.TextDocumentIdentifier(self.uri(path))

    def edit(self, path: str, old: str, new: str) -> None:
        self.document(path)
        assert old in self.texts[path]
        self.texts[path] = self.texts[path].replace(old, new, 1)
        self.version += 1
        document = lsp.VersionedTextDocumentIdentifier(uri=self.uri(path), version=self.version)
        change = lsp.TextDocumentContentChangeWholeDocument(self.texts[path])
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def position(self, path: str, before: str) -> lsp.Position:
        """The place just after the text."""
        self.document(path)
        lines = self.texts[path][: self.texts[path].index(before) + len(before)].split("\n")
        return lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def shown(self, place: lsp.Location) -> str:
        return f"{place.uri.removeprefix(self.root.as_uri() + '/')}:{place.range.start.line + 1}"

    async def hover(self, path: str, before: str) -> str:
        params = lsp.HoverParams(self.document(path), self.position(path, before))
        hover = await self.client.text_document_hover_async(params)
        return hover.contents.value if hover and isinstance(hover.contents, lsp.MarkupContent) else ""

    async def diagnostics(self, path: str) -> list[lsp.Diagnostic]:
        # The server finishes its run before it answers.
        await self.hover("site.yml", "")
        return list(self.client.diagnostics.get(self.uri(path), []))

    async def definitions(self, path: str, before: str) -> list[str]:
        params = lsp.DefinitionParams(self.document(path), self.position(path, before))
        return [self.shown(place) for place in await self.client.text_document_definition_async(params)]

    async def references(self, path: str, before: str) -> list[str]:
        params = lsp.ReferenceParams(lsp.ReferenceContext(False), self.document(path), self.position(path, before))
        return sorted(self.shown(place) for place in await self.client.text_document_references_async(params))

    async def completions(self, path: str, before: str) -> dict[str, str]:
        params = lsp.CompletionParams(self.document(path), self.position(path, before))
        return {item.label: item.detail for item in await self.client.text_document_completion_async(params)}

    async def apply_action(self, path: str, title: str) -> None:
        [diagnostic] = await self.diagnostics(path)
        params = lsp.CodeActionParams(self.document(path), diagnostic.range, lsp.CodeActionContext([diagnostic]))
        [action] = [it for it in await self.client.text_document_code_action_async(params) if it.title == title]
        [edit] = action.edit.changes[self.uri(path)]
        lines, start, end = self.texts[path].split("\n"), edit.range.start, edit.range.end
        line = lines[start.line]
        lines[start.line] = line[: start.character] + edit.new_text + line[end.character :]
        self.edit(path, self.texts[path], "\n".join(lines))

    async def preview(self, host: str) -> str:
        params = lsp.ExecuteCommandParams("kjinja.renderTemplate", [self.uri(TEMPLATE), host])
        return (await self.client.workspace_execute_command_async(params))["text"]


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[BINARY, "server"]))
async def client(lsp_client: LanguageClient) -> AsyncIterator[None]:
    lsp_client.feature("kjinja/ran")(lambda params: None)
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
async def editor(client: LanguageClient, tmp_path: Path) -> Editor:
    root = tmp_path.resolve() / "my shop"
    for path, text in PROJECT.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    await client.initialize_session(
        lsp.InitializeParams(client_capabilities("visual-studio-code"), root_uri=root.as_uri())
    )
    return Editor(client, root)


async def test_unsaved_text_is_checked_and_cleared_again(editor: Editor) -> None:
    assert await editor.diagnostics(TEMPLATE) == []
    editor.edit(TEMPLATE, "port {{ port }}", "é𝄞 {{ port }} {{ wrokers }}")
    [diagnostic] = await editor.diagnostics(TEMPLATE)
    assert (diagnostic.code, diagnostic.severity) == ("undefined-variable", lsp.DiagnosticSeverity.Error)
    assert diagnostic.range == lsp.Range(lsp.Position(0, 18), lsp.Position(0, 25))
    editor.edit(TEMPLATE, "wrokers", "workers")
    assert await editor.diagnostics(TEMPLATE) == []


async def test_a_finding_lands_on_the_users_line_and_names_what_breaks(editor: Editor) -> None:
    editor.edit(WEB_VARS, "{files: 1024, users: 5}", "[1024]")
    [diagnostic] = await editor.diagnostics(WEB_VARS)
    assert diagnostic.range.start.line == 1
    assert f"{TASKS}:4" in [editor.shown(it.location) for it in diagnostic.related_information]


async def test_a_file_that_is_not_open_gets_its_findings(editor: Editor) -> None:
    editor.edit("roles/shop/defaults/main.yml", "workers: 2\n", "")
    [diagnostic] = await editor.diagnostics(TEMPLATE)
    assert "workers" in diagnostic.message


async def test_hover_groups_hosts_and_tells_where_a_value_was_set(editor: Editor) -> None:
    text = await editor.hover(TEMPLATE, "{{ po")
    for part in ["web1, web2", "8080", "group_vars/web.yml:1", "defaults/main.yml:1", "web3", "9090", "hosts.ini:4"]:
        assert part in text


async def test_hover_knows_locals_and_parts_of_an_expression(editor: Editor) -> None:
    assert '"till"' in await editor.hover(TEMPLATE, "[{{ sec")
    assert '"cart"' in await editor.hover(TASKS, "{{ it")
    assert "1024" in await editor.hover(TASKS, "limits.fi")
    assert "1025" in await editor.hover(TASKS, "limits.files ")


async def test_a_password_stays_hidden(editor: Editor) -> None:
    text = await editor.hover(TASKS, "{{ db_pa")
    assert "db_password" in text and "hunter2" not in text
    whole = lsp.Range(lsp.Position(0, 0), lsp.Position(99, 0))
    hints = await editor.client.text_document_inlay_hint_async(lsp.InlayHintParams(editor.document(TASKS), whole))
    assert "1025" in str(hints) and "hunter2" not in str(hints)


async def test_definitions_lead_to_the_winner_then_the_hidden_and_to_files(editor: Editor) -> None:
    assert await editor.definitions(TASKS, "{{ lim") == [f"{WEB_VARS}:2", "roles/shop/defaults/main.yml:2"]
    assert await editor.definitions(TASKS, "src: sh") == [f"{TEMPLATE}:1"]
    assert await editor.definitions(TASKS, "tasks: ext") == ["roles/shop/tasks/extra.yml:1"]
    assert await editor.definitions(TASKS, "notify: Rest") == ["roles/shop/handlers/main.yml:1"]
    assert await editor.definitions("site.yml", "[sh") == [f"{TASKS}:1"]


async def test_references_of_a_variable_and_of_a_handler(editor: Editor) -> None:
    assert await editor.references("roles/shop/defaults/main.yml", "sect") == [f"{TASKS}:5", f"{TEMPLATE}:2"]
    notifiers = await editor.references("roles/shop/handlers/main.yml", "name: Rest")
    assert notifiers == ["roles/shop/tasks/extra.yml:2", f"{TASKS}:2"]


async def test_completion_of_arguments_choices_and_settings(editor: Editor) -> None:
    editor.edit(TASKS, "- include_tasks", "- file:\n    pa\n    state: \n- include_tasks")
    assert {"path", "mode", "owner"} <= (await editor.completions(TASKS, "    pa")).keys()
    assert {"absent", "directory"} <= (await editor.completions(TASKS, "state: ")).keys()
    editor.edit(TASKS, "    pa\n    state: \n", "    path: /srv\n")
    editor.edit(WEB_VARS, "port:", "wor\nport:")
    assert (await editor.completions(WEB_VARS, "wor"))["workers"] == "default: 2"


async def test_half_typed_text_costs_one_diagnostic_and_the_rest_still_works(editor: Editor) -> None:
    assert "1024" in await editor.hover(TASKS, "limits.fi")
    editor.edit(TASKS, "- include_tasks", '- debug:\n    msg: "{{ sections | jo }} {{ wor }} {{ limits.\n- include_tasks')
    assert len(await editor.diagnostics(TASKS)) == 1
    assert "1024" in await editor.hover(TASKS, "limits.fi")
    assert (await editor.completions(TASKS, "wor }} {{ limits.")).keys() == {"files", "users"}
    assert "workers" in await editor.completions(TASKS, "{{ wor")
    assert "join" in await editor.completions(TASKS, "| jo")


async def test_code_actions_mend_a_name_or_ignore_a_finding(editor: Editor) -> None:
    editor.edit(TASKS, "{{ sections }}", "{{ sectoins }}")
    await editor.apply_action(TASKS, "Change to `sections`")
    assert editor.texts[TASKS] == PROJECT[TASKS]
    editor.edit(TASKS, "{{ item }}", "{{ nowhere }}")
    await editor.apply_action(TASKS, "Ignore `undefined-variable` here")
    assert await editor.diagnostics(TASKS) == []


async def test_the_preview_follows_edits_for_a_chosen_host(editor: Editor) -> None:
    assert await editor.preview("web3") == "port 9090\n[cart] 2\n[till] 2\n"
    editor.edit(TEMPLATE, "port {{", "listen {{")
    assert (await editor.preview("web1")).startswith("listen 8080\n")


async def test_a_change_on_disk_is_noticed(editor: Editor) -> None:
    assert await editor.diagnostics(TEMPLATE) == []
    (editor.root / TEMPLATE).write_text("{{ port }} {{ nowhere }}\n")
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not editor.client.diagnostics.get(editor.uri(TEMPLATE)):
            await asyncio.sleep(0.05)
    assert "nowhere" in editor.client.diagnostics[editor.uri(TEMPLATE)][0].message


async def test_without_settings_it_says_what_it_guessed(editor: Editor) -> None:
    (editor.root / "kjinja.yml").unlink()
    editor.edit(TEMPLATE, "{{ port }}", "{{ nowhere }}")
    assert len(await editor.diagnostics(TEMPLATE)) == 1
    assert any("guessed" in it.message and "hosts.ini" in it.message for it in editor.client.messages)


async def test_broken_settings_and_a_burst_of_edits_do_not_end_it(editor: Editor) -> None:
    editor.edit("kjinja.yml", "playbook", "playbok")
    [diagnostic] = await editor.diagnostics("kjinja.yml")
    assert "playbok" in diagnostic.message
    editor.edit("kjinja.yml", "playbok", "playbook")
    for number in range(200):
        editor.edit(WEB_VARS, f"port: {8080 + number}", f"port: {8081 + number}")
    assert "8280" in await editor.hover(TEMPLATE, "{{ po")
    assert await editor.diagnostics("kjinja.yml") == []


async def test_a_lookup_cannot_show_a_file_outside_the_project(editor: Editor) -> None:
    (editor.root.parent / "private").write_text("not for the editor")
    editor.edit(TEMPLATE, "{{ port }}", f"{{{{ lookup('file', '{editor.root.parent}/private') }}}}")
    shown = await editor.hover(TEMPLATE, "{{ look") + await editor.preview("web1")
    assert "port " in shown and "not for the editor" not in shown
