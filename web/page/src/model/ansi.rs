//! The terminal's coloured text, as pieces with a CSS class each.

/// The engine lets no escape through from users' files, so each one here is a colour of its own.
pub fn pieces(line: &str) -> Vec<(&'static str, &str)> {
    let mut parts = line.split("\x1b[");
    let mut pieces = vec![("", parts.next().unwrap_or_default())];
    let mut class = "";
    for (code, text) in parts.filter_map(|part| part.split_once('m')) {
        class = match code {
            "0" => "",
            "1" if class.is_empty() => "bold",
            "31" | "91" => "bold error",
            "33" | "93" => "bold warning",
            "32" | "92" => "bold passed",
            "34" | "94" | "36" | "96" => "guide",
            _ => class,
        };
        pieces.push((class, text));
    }
    pieces.retain(|(_, text)| !text.is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use kjinja_engine::Finding;
    use kjinja_engine::text::Colors;

    use super::*;

    #[test]
    fn a_findings_title_keeps_its_colours() {
        let finding: Finding = serde_json::from_str(r#"{"rule": "r", "message": "\u001b[31m"}"#).unwrap();
        let text = finding.to_text(Colors::Ansi);
        assert_eq!(pieces(text.trim_end()), [("bold error", "error[r]"), ("bold", ": ␛[31m")]);
    }
}
