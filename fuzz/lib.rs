//! What the fuzz targets share with the test that replays their crashes.

#[path = "../engine/tests/any_input/targets.rs"]
mod targets;

pub use targets::feed;

/// Fuzzes the target that has the binary's name.
#[macro_export]
macro_rules! target {
    () => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::feed(env!("CARGO_BIN_NAME"), input);
        });
    };
}
