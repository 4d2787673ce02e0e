// The editor's languages and looks. Colours are the page's CSS variables, so both themes come from one place.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { properties } from "@codemirror/legacy-modes/mode/properties";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { jinjaColours } from "./jinja.ts";

const LANGUAGES: [RegExp, Extension][] = [
  // A template is not YAML until it is rendered, and this line-by-line mode recovers after each tag.
  [/\.(ya?ml|json)(\.j2)?$|(group|host)_vars\/[^.]*$/, StreamLanguage.define(yaml)],
  [/\.toml(\.j2)?$/, StreamLanguage.define(toml)],
  [/\.(ini|cfg|conf|env|repo|service)(\.j2)?$|(^|\/)(hosts|inventory)$/, StreamLanguage.define(properties)],
];

const highlighting = HighlightStyle.define([
  { tag: [tags.propertyName, tags.atom, tags.definition(tags.variableName)], color: "var(--code-key)" },
  { tag: [tags.string, tags.quote], color: "var(--code-string)" },
  { tag: [tags.number, tags.bool, tags.labelName, tags.typeName], color: "var(--code-constant)" },
  { tag: [tags.keyword, tags.heading], color: "var(--code-keyword)", fontWeight: "600" },
  { tag: [tags.comment, tags.meta], color: "var(--muted)" },
]);

const underline = (colour: string) => ({
  backgroundImage: "none",
  backgroundColor: `var(--${colour}-wash)`,
  textDecoration: `underline wavy var(--${colour})`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
});

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13px", color: "var(--text)", backgroundColor: "var(--surface)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { caretColor: "var(--text)", padding: "8px 0" },
  ".cm-gutters": { color: "var(--muted)", backgroundColor: "var(--surface)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 10px 0 14px" },
  ".cm-activeLine": { backgroundColor: "transparent" },
  "&.cm-focused .cm-activeLine": { backgroundColor: "var(--hover)" },
  ".cm-lintRange-error": underline("error"),
  ".cm-lintRange-warning": underline("warning"),
  ".cm-panels": { color: "var(--text)", backgroundColor: "var(--page)", borderColor: "var(--line)" },
  ".cm-textfield, .cm-button": { color: "var(--text)", background: "var(--surface)", borderColor: "var(--edge)" },
  ".cm-panel.cm-search [name=close]": { color: "var(--text)" },
  ".cm-tooltip": {
    maxWidth: "480px",
    overflow: "hidden",
    backgroundColor: "var(--surface)",
    border: "1px solid var(--line)",
    borderRadius: "8px",
    boxShadow: "var(--shadow)",
  },
  ".cm-diagnostic, .variable": { padding: "8px 12px" },
  ".variable pre": { margin: "4px 0", maxHeight: "14em", overflow: "auto", fontFamily: "var(--mono)" },
  ".variable": { maxHeight: "24em", overflow: "auto" },
  ".variable :is(small, strong)": { display: "block" },
  ".cm-completionDetail": { color: "inherit", opacity: "0.8" },
  ".variable small": { color: "var(--muted)", overflowWrap: "anywhere" },
  ".jinja-brace, .jinja-keyword": { color: "var(--code-keyword)" },
  ".jinja-name": { color: "var(--code-variable)" },
  ".jinja-filter": { color: "var(--code-key)" },
  ".jinja-string": { color: "var(--code-string)" },
  ".jinja-constant": { color: "var(--code-constant)" },
  ".jinja-comment": { color: "var(--muted)" },
});

export function coloursFor(path: string): Extension {
  const language = LANGUAGES.find(([pattern]) => pattern.test(path))?.[1] ?? [];
  return [language, syntaxHighlighting(highlighting), jinjaColours, theme];
}
