//! The pages that are generated from the engine's tables. `UPDATE_GENERATED=1` writes them.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use kjinja_engine::{Catalog, Entry, Limits};

use crate::support::{Project, REPOSITORY};

const NOTICE: &str = "<!-- Generated from the engine's tables by `UPDATE_GENERATED=1 cargo test`. -->\n";

fn docs(relative: &str) -> PathBuf {
    [REPOSITORY, "docs", relative].iter().collect()
}

fn is_updating() -> bool {
    std::env::var_os("UPDATE_GENERATED").is_some()
}

fn check(relative: &str, wanted: &str) {
    let path = docs(relative);
    if fs::read_to_string(&path).unwrap_or_default() != wanted {
        assert!(is_updating(), "docs/{relative} is stale: run the tests with UPDATE_GENERATED=1");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, wanted).unwrap();
    }
}

fn table(entries: &[Entry], name: impl Fn(&str) -> String) -> String {
    let rows = entries.iter().map(|entry| format!("| {} | {} |\n", name(&entry.name), entry.about.replace('|', "\\|")));
    format!("| name | meaning |\n| --- | --- |\n{}", rows.collect::<String>())
}

#[test]
fn each_rule_has_its_page() {
    let rules = Catalog::built_in().rules;
    let index = table(&rules, |name| format!("[`{name}`]({name}.md)"));
    check("rules/README.md", &format!("{NOTICE}# Rules\n\n`kjinja rule NAME` prints a rule's page.\n\n{index}"));
    let project = Project::new("");
    let mut pages = BTreeSet::from(["README.md".to_owned()]);
    for rule in rules {
        assert!(!rule.page.trim().is_empty(), "`{}` has no page", rule.name);
        check(
            &format!("rules/{}.md", rule.name),
            &format!("{NOTICE}{}", project.run(&format!("rule {}", rule.name)).exits(0).out),
        );
        pages.insert(rule.name + ".md");
    }
    for entry in fs::read_dir(docs("rules")).unwrap().map(Result::unwrap) {
        if !pages.contains(entry.file_name().to_str().unwrap()) {
            assert!(is_updating(), "{} belongs to no rule", entry.path().display());
            fs::remove_file(entry.path()).unwrap();
        }
    }
}

#[test]
fn the_tables_of_what_is_built_in_are_current() {
    let Catalog { systems, faults, filters, tests, lookups, .. } = Catalog::built_in();
    let topics =
        [("Systems", systems), ("Faults", faults), ("Filters", filters), ("Tests", tests), ("Lookups", lookups)];
    let sections =
        topics.map(|(heading, all)| format!("\n## {heading}\n\n{}", table(&all, |name| format!("`{name}`"))));
    let opening =
        "# What is built in\n\nAny other filter, test or lookup gives an unknown value, and the report counts it.\n";
    check("supported.md", &format!("{NOTICE}{opening}{}", sections.concat()));
}

#[test]
fn the_table_of_limits_is_current() {
    const HEAD: &str = "| limit | default | counts |\n| --- | ---: | --- |\n";
    let page = fs::read_to_string(docs("limits.md")).unwrap();
    let (before, rest) = page.split_once(HEAD).unwrap();
    let after: String = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
    let row = |(name, value, about)| format!("| `{name}` | {value} | {about} |\n");
    let rows: String = Limits::default().list().into_iter().map(row).collect();
    check("limits.md", &[before, HEAD, &rows, &after].concat());
}
