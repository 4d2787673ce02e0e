use kjinja_core::source::{Budget, File};
use kjinja_core::yaml;

use super::{Content, Document, Gap, Gaps};

fn parse(text: &str) -> Document {
    Document::parse_yaml(text, &Budget::default()).unwrap().remove(0)
}

#[test]
fn a_field_knows_its_path_and_place() {
    let text = "spec:\n  ports:\n  - port: 80\n  - port: http\n  a.b/c: 1\n";
    let document = parse(text);
    let port = document.root().at("spec.ports").items().last().unwrap().get("port");
    assert_eq!(port.path(), "spec.ports[1].port");
    assert_eq!(&text[port.place()], "http");
    assert_eq!(document.root().get("spec").get("a.b/c").path(), r#"spec["a.b/c"]"#);
    let absent = document.root().at("spec.selector.app");
    assert_eq!(absent.path(), "spec.selector.app");
    assert_eq!(&text[absent.place()], "spec");
    assert!(absent.is_missing());
}

#[test]
fn scalars_have_the_types_that_go_gives_them() {
    let document = parse("[y, 1e3, 1:30, 2024-01-02, 0644, '1', 10.0.0.1, -inf]");
    let contents: Vec<_> = document.root().items().map(|item| item.content()).collect();
    let text = Content::Text;
    assert_eq!(
        contents,
        [Content::Bool(true), Content::Float(1e3), text, text, Content::Integer(420), text, text, text]
    );
}

#[test]
fn an_unknown_has_no_value_and_nothing_in_it_is_missing() {
    let document = parse("a: x-__unknown:id__\nb: 1\n");
    let field = document.root().get("a");
    assert_eq!(field.text(), None);
    assert!(!field.is_set() && !field.is_missing() && !field.get("c").is_missing());
    assert_eq!(document.root().get("b").integer(), Some(1));
}

#[test]
fn unknown_lines_open_only_what_they_could_add_to() {
    let rendered = "a:\n  b: 1\nc:\n__unknown:x__\nd: 2\n";
    let filled = File::new("", "a:\n  b: 1\nc:\n\nd: 2\n");
    let gaps = Gaps::new(vec![Gap { rendered: 13..26, filled: 13..13, is_block: true }], Vec::new());
    let nodes = yaml::parse_documents(&filled, &Budget::default()).unwrap().nodes;
    let documents = Document::from_yaml(&nodes, &gaps);
    let root = documents[0].root();
    assert!(root.at("a.z").is_missing());
    assert!(root.get("c").is_unknown() && root.get("z").is_unknown());
    assert_eq!(&rendered[root.get("d").place()], "2");
}

#[test]
fn toml_makes_the_same_tree() {
    let text = "[plugins.\"io.cri\"]\nsize = 0x10\nimage = \"__unknown:image__\"\n";
    let document = Document::parse_toml(text).unwrap();
    let plugin = document.root().get("plugins").get("io.cri");
    assert_eq!(plugin.get("size").integer(), Some(16));
    assert_eq!(&text[plugin.get("size").key_place()], "size");
    assert!(plugin.get("image").is_unknown());
}
