// Hover, definition and completion in the editor. The engine answers, as it does for the language server.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { EditorState, Extension, Text } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";
import type { Location } from "../dist/pkg/kjinja.js";

type Hover = {
  place: Location;
  title: string;
  entries: { hosts: string; value: string; notes: string[] }[];
  remarks: string[];
};
type Completions = { place: Location; items: { label: string; kind: string; detail: string; text: string | null }[] };
/** For `definition` the page goes there itself. */
type Answers = { hover: Hover; completion: Completions; definition: never };
export type Assist = <K extends keyof Answers>(
  kind: K,
  text: string,
  line: number,
  column: number,
) => Promise<Answers[K] | null>;

/** The engine counts characters from 1; CodeMirror counts UTF-16 units from 0. */
export function offset(doc: Text, line: number, column: number): number {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
}

function range(doc: Text, place: Location): { from: number; to: number } {
  return { from: offset(doc, place.line, place.column), to: offset(doc, place.end_line, place.end_column) };
}

function card({ title, entries, remarks }: Hover): HTMLElement {
  const part = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
  const dom = Object.assign(document.createElement("div"), { className: "variable" });
  for (const { hosts, value, notes } of entries) {
    dom.append(part("strong", `${title} on ${hosts}`), part("pre", value), ...notes.map((it) => part("small", it)));
  }
  dom.append(...remarks.map((remark) => part("small", remark)));
  return dom;
}

export function assistance(assist: Assist): Extension {
  const ask = <K extends keyof Answers>(kind: K, { doc }: EditorState, position: number) => {
    const line = doc.lineAt(position);
    return assist(kind, doc.toString(), line.number, [...doc.sliceString(line.from, position)].length + 1);
  };

  async function hover({ state }: EditorView, position: number, side: number): Promise<Tooltip | null> {
    const answer = await ask("hover", state, side < 0 ? Math.max(position - 1, 0) : position);
    if (!answer) return null;
    const { from, to } = range(state.doc, answer.place);
    return { pos: from, end: to, create: () => ({ dom: card(answer) }) };
  }

  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    // An answer costs a run of the project, so plain typing asks for none.
    if (!context.explicit && !context.matchBefore(/\{[{%][^}]*([\w\]]\.|\| ?)$/)) return null;
    const answer = await ask("completion", context.state, context.pos);
    if (!answer) return null;
    const options = answer.items.map(({ label, detail, text }) => ({ label, detail, apply: text ?? label }));
    return { from: range(context.state.doc, answer.place).from, options, validFor: /^\w*$/ };
  }

  function goToDefinition({ state }: EditorView, position: number | null): boolean {
    if (position !== null) ask("definition", state, position);
    return position !== null;
  }

  return [
    hoverTooltip(hover, { hideOnChange: true }),
    autocompletion({ override: [complete], icons: false }),
    keymap.of([{ key: "F12", run: (view) => goToDefinition(view, view.state.selection.main.head) }]),
    EditorView.domEventHandlers({
      mousedown: (event, view) => (event.ctrlKey || event.metaKey) && goToDefinition(view, view.posAtCoords(event)),
    }),
  ];
}
