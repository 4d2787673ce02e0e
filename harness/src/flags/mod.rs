//! The flags that every running command shares, and the plan that they ask the engine for.

mod keyed;
mod pipes;

use clap::{ArgAction, Args};
use kjinja_engine::Request;
use kjinja_engine::workspace::{Failure, Invocation, Plan, PlannedJob, Result, RuleLevel, SettingsSource, WorldView};

use self::keyed::KeyedFlags;
use crate::examples;

#[derive(Args, Clone)]
pub struct RunFlags {
    #[command(flatten)]
    pub settings: KeyedFlags,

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
    pub rule: Vec<(String, RuleLevel)>,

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
    /// The scenarios that the flags name, else all of them.
    pub fn plan_all(&self, disk: &WorldView) -> Result<Plan> {
        Plan::of_all(&self.invocation()?, &self.world(disk)?)
    }

    /// For a command about one run.
    pub fn plan_one(&self, disk: &WorldView) -> Result<Plan> {
        Plan::of_one(&self.invocation()?, &self.world(disk)?)
    }

    pub fn one_job(&self, disk: &WorldView) -> Result<PlannedJob> {
        Ok(self.plan_one(disk)?.jobs.swap_remove(0))
    }

    /// The disk, with the example and the passwords from pipes as files.
    fn world(&self, disk: &WorldView) -> Result<WorldView> {
        let mut disk = disk.clone();
        for id in &self.settings.vault_id {
            let path = disk.absolute(id.split_once('@').map_or(id, |(_, source)| source));
            if let Some(password) = pipes::read_once(&path)? {
                disk.mount(&path, [(path.clone(), password)]);
            }
        }
        if let Some(name) = &self.example {
            disk.mount(&examples::root(name), examples::files(name)?);
        }
        Ok(disk)
    }

    fn invocation(&self) -> Result<Invocation> {
        let mut settings = self.settings.to_settings()?;
        settings.rules.extend(self.rule.iter().cloned());
        let source = match (&self.config, &self.example) {
            (Some(path), _) => SettingsSource::File(path.clone()),
            (None, Some(name)) => SettingsSource::Folder(examples::root(name)),
            (None, None) if self.no_config => SettingsSource::Nowhere,
            (None, None) => SettingsSource::Search,
        };
        Ok(Invocation { settings, scenarios: self.scenario.clone(), source, request: self.request()? })
    }

    /// A request with all that only flags can set.
    fn request(&self) -> Result<Request> {
        let mut request = Request::default();
        request.diff = self.ansible.diff;
        request.force_handlers = self.ansible.force_handlers;
        request.verbosity = self.ansible.verbose;
        request.connection.clone_from(&self.ansible.connection);
        request.remote_user.clone_from(&self.ansible.user);
        request.allow_paths.clone_from(&self.allow_path);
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

fn rule_level(text: &str) -> Result<(String, RuleLevel), &'static str> {
    const ADVICE: &str = "write NAME=error, NAME=warning or NAME=off";
    let (name, level) = text.split_once('=').ok_or(ADVICE)?;
    let level = serde_json::from_value(level.to_lowercase().into()).map_err(|_| ADVICE)?;
    Ok((name.to_owned(), level))
}

fn limit_value(text: &str) -> Result<(String, u64), &'static str> {
    const ADVICE: &str = "write NAME=N, where N is a whole number";
    let (name, value) = text.split_once('=').ok_or(ADVICE)?;
    Ok((name.to_owned(), value.parse().map_err(|_| ADVICE)?))
}
