// CodeMirror, as the page needs it.
// It lives in a shadow root: only there does it style itself without an inline <style>, which the CSP forbids.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Text } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
  lineNumbers,
  type Tooltip,
} from "@codemirror/view";
import type { Finding } from "../dist/pkg/kjinja.js";
import { coloursFor } from "./colours.ts";

/** What a hover says about a variable. */
type Hover = { heading: string; value: string; origin: string };
type OnChange = (path: string, text: string) => void;
type Explain = (name: string, line: number) => Promise<Hover | null>;

/** Marks a change that the page made, and so need not hear of. */
const FROM_PAGE = Annotation.define<true>();

export class Editor {
  readonly #view: EditorView;
  readonly #onChange: OnChange;
  readonly #explain: Explain;
  /** The files that were open before, each with its selection and undo history. */
  readonly #closed = new Map<string, EditorState>();
  #path = "";
  #text = "";
  #lineEnd = "\n";

  constructor(host: HTMLElement, onChange: OnChange, explain: Explain) {
    const root = host.attachShadow({ mode: "open" });
    this.#view = new EditorView({ parent: root, root });
    this.#onChange = onChange;
    this.#explain = explain;
  }

  /** Returns whether the editor held something else. */
  show(path: string, text: string): boolean {
    if (path === this.#path && text === this.#text) return false;
    this.#text = text;
    this.#lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
    if (path === this.#path) {
      // As a change, so that it can be undone.
      const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
      this.#view.dispatch({ changes, annotations: [FROM_PAGE.of(true), isolateHistory.of("full")] });
      return true;
    }
    this.#closed.set(this.#path, this.#view.state);
    this.#path = path;
    const kept = this.#closed.get(path);
    this.#view.setState(kept && this.#textOf(kept.doc) === text ? kept : this.#newState(text));
    this.#view.scrollDOM.scrollTo(0, 0);
    return true;
  }

  underline(findings: Finding[]): void {
    const { state } = this.#view;
    const diagnostics = findings.map((finding) => ({
      from: offset(state.doc, finding.line, finding.column),
      to: offset(state.doc, finding.end_line, finding.end_column),
      severity: finding.severity,
      source: finding.rule,
      message: finding.message,
    }));
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  reveal(line: number, column: number, focus: boolean): void {
    const anchor = offset(this.#view.state.doc, line, column);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    if (focus) this.#view.focus();
  }

  #textOf(doc: Text): string {
    return doc.sliceString(0, doc.length, this.#lineEnd);
  }

  #newState(doc: string): EditorState {
    return EditorState.create({
      doc,
      extensions: [
        lineNumbers(),
        history(),
        bracketMatching(),
        highlightActiveLine(),
        highlightSpecialChars(),
        coloursFor(this.#path),
        // Tab is left to the browser, so that the keyboard is never trapped.
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        hoverTooltip((view, position) => this.#hover(view.state, position), { hideOnChange: true }),
        EditorView.contentAttributes.of({ "aria-label": `Text of ${this.#path}`, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (!docChanged || transactions.some((it) => it.annotation(FROM_PAGE))) return;
          this.#text = this.#textOf(state.doc);
          this.#onChange(this.#path, this.#text);
        }),
        // A dropped file is for the page to open, not to paste.
        EditorView.domEventHandlers({ drop: ({ dataTransfer }) => dataTransfer?.types.includes("Files") }),
      ],
    });
  }

  async #hover(state: EditorState, position: number): Promise<Tooltip | null> {
    const word = state.wordAt(position);
    if (!word) return null;
    const line = state.doc.lineAt(position);
    const isAttributeFilterOrComment = /(\.|\|\s*|^\s*#.*)$/.test(state.sliceDoc(line.from, word.from));
    if (isAttributeFilterOrComment) return null;
    const hover = await this.#explain(state.sliceDoc(word.from, word.to), line.number);
    return hover && { pos: word.from, end: word.to, create: () => ({ dom: card(hover) }) };
  }
}

/** The engine counts characters from 1; CodeMirror counts UTF-16 units from 0. */
function offset(doc: Text, line: number, column: number): number {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
}

function card({ heading, value, origin }: Hover): HTMLElement {
  const part = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
  const dom = document.createElement("div");
  dom.className = "variable";
  dom.append(part("strong", heading), part("pre", value), part("small", origin));
  return dom;
}
