//! The standard streams, and whether each takes colours.

use std::io::{self, Write};

use anstream::AutoStream;
use clap::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};
use kjinja_engine::text::{Colors, printable};
use kjinja_engine::workspace::{Failure, Result, Verdict};

pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();

#[derive(Clone, Copy)]
pub struct Console {
    pub colors: Colors,
    pub error_colors: Colors,
}

impl Console {
    pub fn new(choice: ColorChoice) -> Self {
        let colors = |detected| match (choice, detected) {
            (ColorChoice::Never, _) | (ColorChoice::Auto, anstream::ColorChoice::Never) => Colors::Plain,
            _ => Colors::Ansi,
        };
        Self {
            colors: colors(AutoStream::choice(&io::stdout())),
            error_colors: colors(AutoStream::choice(&io::stderr())),
        }
    }

    /// One line of text that may be someone else's, made safe and styled for the standard output.
    pub fn paint(self, style: Style, text: &str) -> String {
        self.colors.paint(style, &printable(text))
    }

    pub fn print(self, text: &str) -> Result<()> {
        let mut output = io::stdout().lock();
        written(output.write_all(text.as_bytes()).and_then(|()| output.flush()))
    }

    /// Writes to the standard error. If that fails, there is nowhere left to say so.
    pub fn tell(self, text: &str) {
        let _ = io::stderr().write_all(text.as_bytes());
    }

    /// Prints a command's failure, if it had one.
    pub fn conclude(self, result: Result<Verdict>) -> Verdict {
        result.unwrap_or_else(|failure| {
            self.tell(&failure.0.to_text(self.error_colors));
            Verdict::Refused
        })
    }
}

/// A reader that has seen enough, such as `head`, is no failure and leaves the exit code as it is.
pub fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
