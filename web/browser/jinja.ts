// Colours Jinja wherever it stands: in a template, or inside a YAML or INI value.
// It is laid over the file's own language, since a parser for either would stumble on the other.

import { Prec, RangeSetBuilder, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const TAG = /\{\{[\s\S]*?\}\}|\{%[\s\S]*?%\}|\{#[\s\S]*?#\}/g;
const KEYWORDS =
  "(?:end)?(?:if|for|set|macro|call|filter|block|raw|with)|elif|else|in|is|not|and|or|include|import|from|as|extends";
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>^\{#[\s\S]*)`,
    String.raw`(?<brace>^\{[{%][-+]?|[-+]?[}%]\}$)`,
    String.raw`(?<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')`,
    String.raw`(?<filter>\|\s*[\w.]+)`,
    String.raw`(?<keyword>\b(?:${KEYWORDS})\b)`,
    String.raw`(?<constant>\b(?:\d[\d.]*|[Tt]rue|[Ff]alse|[Nn]one)\b)`,
    String.raw`(?<name>[\w.]+|[^\w"'|}%+-]+|.)`,
  ].join("|"),
  "g",
);

/** Larger files go without Jinja colours, so that typing in them stays quick. */
const LONGEST_COLOURED = 200_000;

function colour(doc: Text): DecorationSet {
  const marks = new RangeSetBuilder<Decoration>();
  for (const tag of doc.length > LONGEST_COLOURED ? [] : doc.toString().matchAll(TAG)) {
    for (const token of tag[0].matchAll(TOKEN)) {
      const kind = Object.entries(token.groups ?? {}).find(([, text]) => text !== undefined)?.[0];
      const from = tag.index + token.index;
      marks.add(from, from + token[0].length, Decoration.mark({ class: `jinja-${kind}` }));
    }
  }
  return marks.finish();
}

// The highest precedence makes these the innermost marks, whose colour wins.
export const jinjaColours = Prec.highest(EditorView.decorations.compute(["doc"], (state) => colour(state.doc)));
