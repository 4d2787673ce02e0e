//! What users stored with version 0.1.0 still means the same.
//!
//! That version wrote the baseline and the snapshots in `tests/released`. Never write them again.

use crate::support::{Project, REPOSITORY};

fn stored() -> Project {
    let project = Project::new("");
    project.shell(&format!("cp -R '{REPOSITORY}/harness/tests/released/.' .")).exits(0);
    project
}

#[test]
fn its_settings_mocks_facts_ignore_comments_and_baseline_give_a_pass() {
    let run = stored().run("test").exits(0);
    run.says("3 findings under an ignore comment").says("2 findings in the baseline").never_says("error[");
}

#[test]
fn its_baseline_hides_only_what_it_lists() {
    let project = stored();
    project.edit("site/roles/shop/tasks/main.yml", "old_typo", "new_typo");
    project.run("test").exits(1).says("`new_typo`");
}

#[test]
fn its_snapshots_match_and_notice_a_change() {
    let project = stored();
    project.run("snapshot").exits(0);
    project.edit("site/roles/shop/templates/settings.j2", "\"memory\"", "\"megabytes\"");
    project.run("snapshot").exits(1).says("4 changed");
    project.run("snapshot --update").exits(0);
    project.run("snapshot").exits(0);
}
