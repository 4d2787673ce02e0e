//! `kjinja init`

use clap::Args;
use kjinja_engine::text::counted;
use kjinja_engine::workspace::{FILE_NAME, Failure, OneOrMany, Result, Settings, Verdict, WorldView, first_settings};

use crate::host_files::folder::Folder;
use crate::{Context, examples};

const EXAMPLES: &str = "\
Examples:
  kjinja init                                            Guess from the files here
  kjinja init cluster.yml -i inventory/ --project kubespray
  kjinja init --example web-stack                        Copy a built-in project here";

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
            None if disk.exists(FILE_NAME) => vec![(FILE_NAME.to_owned(), Vec::new())],
            None => vec![(FILE_NAME.to_owned(), self.settings(disk)?.into_bytes())],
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

    fn settings(&self, disk: &WorldView) -> Result<String> {
        let given = Settings {
            playbook: OneOrMany(self.playbook.clone()),
            inventory: OneOrMany(self.inventory.clone()),
            project: self.project.clone(),
            ..Settings::default()
        };
        Ok(first_settings(disk, &given)?
            + "\n# Snapshots hold the arguments of tasks as well as files.\nsnapshot_tasks: true\n")
    }
}
