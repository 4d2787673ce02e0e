//! The recipe of `docs/snapshots.md`.

#[test]
fn the_app_settings_of_web2() {
    let output = std::process::Command::new(option_env!("CARGO_BIN_EXE_kjinja").unwrap_or("kjinja"))
        .args(["render", "roles/shop/templates/app.yaml.j2", "--host", "web2"])
        .current_dir("test-inventories/web-stack")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    insta::assert_snapshot!(String::from_utf8(output.stdout).unwrap());
}
