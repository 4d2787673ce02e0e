//! Replays the fuzzers' seeds, and every input that has made one of them crash.

mod targets;

use std::path::Path;
use std::{fs, thread};

use kjinja_engine::Session;

#[test]
fn each_kept_input_ends_without_a_panic_and_alike_every_time() {
    let replay = || {
        for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/any_input/inputs")).unwrap() {
            let folder = folder.unwrap();
            let target = folder.file_name().into_string().unwrap();
            for file in fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path()) {
                let input = fs::read(&file).unwrap();
                let outcome = targets::feed(&target, &input);
                assert_eq!(outcome, targets::feed(&target, &input), "{}", file.display());
                // A seed is sound, or the fuzzer would start from an early refusal.
                let is_seed = file.file_name().unwrap().to_str().unwrap().starts_with("seed");
                assert!(!is_seed || outcome.contains("findings: []"), "{}: {outcome}", file.display());
            }
        }
    };
    thread::Builder::new().stack_size(Session::STACK_SIZE).spawn(replay).unwrap().join().unwrap();
}
