// CodeMirror, as the page needs it.
// It lives in a shadow root: only there does it style itself without an inline <style>, which the CSP forbids.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import type { Finding } from "../dist/pkg/kjinja.js";
import { type Assist, assistance, offset } from "./assist.ts";
import { coloursFor } from "./colours.ts";

type OnChange = (path: string, text: string) => void;

/** Marks a change that the page made, and so need not hear of. */
const FROM_PAGE = Annotation.define<true>();

export class Editor {
  readonly #view: EditorView;
  readonly #onChange: OnChange;
  readonly #assist: Assist;
  /** The files that were open before, each with its selection and undo history. */
  readonly #closed = new Map<string, EditorState>();
  #path = "";
  #text = "";
  #lineEnd = "\n";

  constructor(host: HTMLElement, onChange: OnChange, assist: Assist) {
    const root = host.attachShadow({ mode: "open" });
    this.#view = new EditorView({ parent: root, root });
    this.#onChange = onChange;
    this.#assist = assist;
  }

  /** Drops every file's history, so that no undo can bring another project's text back. */
  reset(): void {
    this.#closed.clear();
    this.#path = this.#text = "";
    this.#view.setState(this.#newState(""));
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
    // A dialog that is closing hands the focus back to its button first.
    if (focus) setTimeout(() => this.#view.focus());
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
        assistance(this.#assist),
        EditorView.lineWrapping,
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
}
