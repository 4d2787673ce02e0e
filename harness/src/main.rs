//! The `kjinja` command: flags, a world on disk, report formats and snapshots.
//!
//! It decides nothing about what Ansible would do; the engine does.

mod cli;
mod commands;
mod console;
mod examples;
mod flags;
mod formats;
mod host_files;
mod progress;
mod revision;
mod runner;
mod server;
mod sessions;
mod threads;
mod watch;
mod world;

use std::process;

use clap::Parser;
use kjinja_engine::workspace::{Result, Verdict, WorldView};

use crate::cli::Cli;
use crate::console::Console;
use crate::world::Disk;

/// A run makes millions of small values, and the system allocator spends a sixth of its time on them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What every command starts from.
struct Context {
    console: Console,
    /// The world as seen from the folder where kjinja was started.
    disk: WorldView,
}

fn main() {
    let cli = Cli::parse();
    let console = Console::new(cli.color);
    threads::with_engine_stack(|| {
        let verdict = console.conclude(start(&cli, console));
        sessions::abandon();
        process::exit(verdict as i32)
    });
}

fn start(cli: &Cli, console: Console) -> Result<Verdict> {
    let context = Context { console, disk: Disk::open(None)? };
    if cli.watch { watch::repeat(context, |context| cli.command.run(context)) } else { cli.command.run(&context) }
}
