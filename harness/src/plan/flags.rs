//! The flags that every running command shares, beyond the settings that `kjinja.yml` has too.

use clap::{ArgAction, Args, ValueEnum};
use kjinja_engine::Request;

use crate::failure::{Failure, Result};
use crate::settings::{Level, Settings};

#[derive(Args, Clone)]
pub struct RunFlags {
    #[command(flatten)]
    pub settings: Settings,

    /// Run only this scenario of kjinja.yml
    #[arg(short, long, value_name = "NAME", help_heading = "What to run")]
    pub scenario: Vec<String>,

    /// Read the settings from this file
    #[arg(long, value_name = "FILE", help_heading = "What to run")]
    pub config: Option<String>,

    /// Read no kjinja.yml
    #[arg(long, conflicts_with_all = ["config", "scenario", "example"], help_heading = "What to run")]
    pub no_config: bool,

    /// Run a built-in project; see `kjinja list examples`
    #[arg(long, value_name = "NAME", conflicts_with_all = ["config", "project"], help_heading = "What to run")]
    pub example: Option<String>,

    /// Change a rule's severity to error, warning or off
    #[arg(long, value_name = "NAME=LEVEL", value_parser = rule_level, help_heading = "Findings")]
    pub rule: Vec<(String, Level)>,

    /// Let the run read this file or folder outside the project
    #[arg(long, value_name = "PATH", help_heading = "Permissions")]
    pub allow_path: Vec<String>,

    /// Let lookup('env') read this environment variable
    #[arg(long, value_name = "NAME", help_heading = "Permissions")]
    env: Vec<String>,

    /// Show the files and values of no_log tasks; what a vault holds stays hidden
    #[arg(long, help_heading = "Permissions")]
    ignore_no_log: bool,

    /// Change a limit on size or work; see `kjinja list limits`
    #[arg(long, value_name = "NAME=N", value_parser = limit_value, help_heading = "Permissions")]
    max: Vec<(String, u64)>,

    #[command(flatten)]
    ansible: AnsibleFlags,
}

/// Further flags of `ansible-playbook`, so that a command line can be pasted as it is.
#[derive(Args, Clone)]
#[command(about = None, long_about = None)]
struct AnsibleFlags {
    #[arg(short = 'D', long, hide = true)]
    diff: bool,
    #[arg(long, hide = true)]
    force_handlers: bool,
    #[arg(short, long, action = ArgAction::Count, hide = true)]
    verbose: u8,
    #[arg(short, long, hide = true)]
    connection: Option<String>,
    #[arg(short, long, hide = true)]
    user: Option<String>,
    /// Switches that change nothing offline.
    #[arg(short = 'b', long = "become", hide = true, action = ArgAction::Count, short_aliases = ['k', 'K', 'J'])]
    #[arg(aliases = ["ask-pass", "ask-become-pass", "ask-vault-pass", "ask-vault-password", "flush-cache"])]
    _switches: u8,
    /// Options that change nothing offline.
    #[arg(short = 'f', long = "forks", hide = true, allow_hyphen_values = true, short_aliases = ['T', 'M'])]
    #[arg(aliases = ["timeout", "module-path", "private-key", "key-file", "become-user", "become-method"])]
    #[arg(aliases = ["become-password-file", "become-pass-file", "connection-password-file", "conn-pass-file"])]
    #[arg(aliases = ["ssh-common-args", "ssh-extra-args", "scp-extra-args", "sftp-extra-args"])]
    _options: Vec<String>,
}

impl RunFlags {
    /// A request with all that only flags can set, but for paths.
    pub(super) fn request(&self) -> Result<Request> {
        let mut request = Request::default();
        request.diff = self.ansible.diff;
        request.force_handlers = self.ansible.force_handlers;
        request.verbosity = self.ansible.verbose;
        request.connection.clone_from(&self.ansible.connection);
        request.remote_user.clone_from(&self.ansible.user);
        request.env.clone_from(&self.env);
        request.ignore_no_log = self.ignore_no_log;
        for (name, value) in &self.max {
            if !request.limits.set(name, *value) {
                return Err(Failure::unknown("limit", name, request.limits.list().iter().map(|limit| limit.0)));
            }
        }
        Ok(request)
    }
}

fn rule_level(text: &str) -> Result<(String, Level), &'static str> {
    let pair = text.split_once('=').and_then(|(name, level)| Some((name.into(), Level::from_str(level, true).ok()?)));
    pair.ok_or("write NAME=error, NAME=warning or NAME=off")
}

fn limit_value(text: &str) -> Result<(String, u64), &'static str> {
    let pair = text.split_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    pair.ok_or("write NAME=N, where N is a whole number")
}
