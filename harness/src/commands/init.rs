//! `kjinja init`

use clap::Args;
use kjinja_engine::text::counted;
use kjinja_engine::workspace::{FILE_NAME, Failure, Result, Verdict, WorldView};

use crate::host_files::folder::Folder;
use crate::{Context, examples};

const EXAMPLES: &str = "\
Examples:
  kjinja init                                            Guess from the files here
  kjinja init cluster.yml -i inventory/ --project kubespray
  kjinja init --example web-stack                        Copy a built-in project here";

const USUAL_PLAYBOOKS: [&str; 8] =
    ["site.yml", "site.yaml", "cluster.yml", "playbook.yml", "playbook.yaml", "main.yml", "playbooks", "roles"];
const USUAL_INVENTORIES: [&str; 8] =
    ["inventory.ini", "inventory.yml", "inventory.yaml", "hosts.ini", "hosts.yml", "hosts.yaml", "hosts", "inventory"];

const IDEAS: &str = "
# Each scenario is one run, with its own settings on top of those above.
# `kjinja list` shows the systems, faults and rules.
#
# scenarios:
#   as-is: {}
#   rocky-without-a-route:
#     os: rocky-8
#     faults: no-default-route:node1
#     vars: {app_port: 9090}
#     expect:
#       - task: Install the web server
#         args: {name: nginx}
#
# rules:
#   unused-variable: off
";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Init {
    /// Playbooks, roles or folders of either
    #[arg(value_name = "PLAYBOOK")]
    playbook: Vec<String>,

    /// An inventory file or folder
    #[arg(short, long, value_name = "SOURCE")]
    inventory: Vec<String>,

    /// The folder or archive that holds the playbooks
    #[arg(long, value_name = "DIR|ARCHIVE")]
    project: Option<String>,

    /// Copy a built-in project, with its kjinja.yml; see `kjinja list examples`
    #[arg(long, value_name = "NAME", conflicts_with_all = ["playbook", "inventory", "project"])]
    example: Option<String>,
}

impl Init {
    pub fn run(&self, Context { console, disk }: &Context) -> Result<Verdict> {
        let files = match &self.example {
            Some(name) => examples::files(name)?,
            None => vec![(FILE_NAME.to_owned(), self.settings(disk).into_bytes())],
        };
        if let Some((path, _)) = files.iter().find(|(path, _)| disk.exists(path)) {
            return Err(Failure::new(format!("`{path}` already exists")).help("`init` never replaces a file"));
        }
        let folder = Folder::new(disk, ".")?;
        files.iter().try_for_each(|(path, content)| folder.write(path, content))?;
        let others =
            if files.len() > 1 { format!(" and {}", counted(files.len() - 1, "other file")) } else { String::new() };
        console.print(&format!("Wrote {FILE_NAME}{others}. Now run `kjinja test`.\n"))?;
        Ok(Verdict::Passed)
    }

    fn settings(&self, disk: &WorldView) -> String {
        let project = disk.seen_from(&disk.absolute(self.project.as_deref().unwrap_or(".")));
        let or_guess = |given: &[String], usual: &[&str], disk: &WorldView| match given {
            [] => usual.iter().filter(|name| disk.exists(name)).take(1).map(|name| (*name).to_owned()).collect(),
            given => given.to_vec(),
        };
        let mut text = "# Settings for `kjinja test`. `kjinja schema` prints their JSON Schema.\n".to_owned();
        if let Some(project) = &self.project {
            text += &setting("project", std::slice::from_ref(project), "");
        }
        text += &setting("playbook", &or_guess(&self.playbook, &USUAL_PLAYBOOKS, &project), "site.yml");
        text += &setting("inventory", &or_guess(&self.inventory, &USUAL_INVENTORIES, disk), "hosts.ini");
        text + IDEAS
    }
}

/// One entry, or a comment that shows how to write it.
fn setting(key: &str, values: &[String], sample: &str) -> String {
    let quoted = |value: &String| serde_yaml::to_string(value).unwrap_or_default();
    match values {
        [] => format!("# {key}: {sample}\n"),
        [value] => format!("{key}: {}", quoted(value)),
        values => values.iter().fold(format!("{key}:\n"), |text, value| text + "  - " + &quoted(value)),
    }
}
