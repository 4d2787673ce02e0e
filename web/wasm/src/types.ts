// Generated from the engine's types by `UPDATE_GENERATED=1 cargo test`.

/** Paths and their contents. */
export type Files = [path: string, content: Uint8Array][];

/** Thrown when kjinja cannot do the job: unreadable input, or a limit. */
export interface Refusal extends Error {
  name: "Refusal";
  finding: Finding;
}

/** One run. Start from `Request.default()` and set fields; paths are relative to the world's working directory. */
export interface Request {
  /** Playbooks, roles, folders of either, or a collection's playbook by its full name. */
  targets?: string[];
  /** As `-i`. When empty, `ansible.cfg` decides. */
  inventories?: string[];
  /** As `-e`: `key=value`, YAML or JSON text, or `@file`. */
  extra_vars?: string[];
  /** As `--limit`. */
  limit?: string | null;
  /** As `--tags`; an entry may hold several, with commas. */
  tags?: string[];
  /** As `--skip-tags`. */
  skip_tags?: string[];
  /** As `--check`. */
  check?: boolean;
  /** As `--diff`. */
  diff?: boolean;
  /** As `--force-handlers`. */
  force_handlers?: boolean;
  /** How many times `-v` was given. */
  verbosity?: number;
  /** As `--connection`. */
  connection?: string | null;
  /** As `--user`. */
  remote_user?: string | null;
  /** Files that hold a vault password, each as `--vault-id` takes it: `FILE` or `LABEL@FILE`. */
  vault_ids?: string[];
  /** Globs of the names that locked vaults and vars plugins set. Any other name is then checked as usual. */
  vault_names?: string[];
  /** The version of ansible-core to follow. By default the project's own, else the newest. */
  ansible_version?: string | null;
  /** Files or folders of facts. */
  facts?: string[];
  /** Files of mocks. */
  mocks?: string[];
  /** Built-in systems, each `NAME` or `NAME:HOSTS`. Later ones win. */
  systems?: string[];
  /** Built-in faults, each `NAME` or `NAME:HOSTS`. */
  faults?: string[];
  /** Changes to the inventory's groups: `NAME:HOSTS` adds hosts, `NAME:` leaves it empty, `!NAME` takes it out. */
  groups?: string[];
  /** The environment variables that `lookup('env')` may read. */
  env?: string[];
  /** Treats every `no_log` as false. What a vault holds stays hidden. */
  ignore_no_log?: boolean;
  /** Lets `Session.trace` hand over what vaults hold. Nothing else heeds it. */
  show_secrets?: boolean;
  /** Further files and folders that the run may read. */
  allow_paths?: string[];
  /** When not empty: globs of the only URLs and images that hosts may fetch. */
  allow_sources?: string[];
  /** Formats of rendered files that their names do not tell, each `GLOB=FORMAT`. */
  file_formats?: string[];
  /** The version of Kubernetes, for a run whose kubeadm configuration does not tell it. By default the newest. */
  kubernetes_version?: string | null;
  /** Files or folders with definitions of custom resources that the cluster has already. */
  crds?: string[];
  /** JSON Schemas for rendered files, each `GLOB=FILE`. */
  file_schemas?: string[];
  /** Bounds on size and work. */
  limits?: Record<string, number>;
  /** Fills `Report.files` and `Report.fetches`. */
  keep_files?: boolean;
  /** Fills `Report.tasks`. */
  keep_tasks?: boolean;
  /** Fills `Coverage.lines`. */
  keep_lines?: boolean;
  /** Fills `Report.answer`. */
  question?: Question | null;
}

/** Something to find out about one host. */
export interface Question {
  /** What to find out. */
  subject: Subject;
  /** By default the first host. */
  host?: string | null;
  /** Asks just before this task runs: `FILE:LINE`, or a glob of its name. By default at the end of the run. */
  task?: string | null;
}

/** What a [`Question`] asks for. */
export type Subject = { expression: string } | { variable: string } | { template: string };

/** How far to search. */
export interface SearchOptions {
  /** The same seed and number of runs give the same report. */
  seed?: number;
  /** After so many runs, only the findings that are there are narrowed down further. */
  runs?: number;
  /** Which part of the search to make, counted from 1, and of how many. */
  shard?: [number, number];
}

/** The outcome of `Session.test`. */
export interface Report {
  /** The version of this format: 1. */
  version: number;
  /** One for each cause, in the order of the run. */
  findings: Finding[];
  /** How much of the project was evaluated. */
  coverage: Coverage;
  /** What the run assumed and read. */
  summary: Summary;
  /** What each host would be given, if asked for. */
  files?: HostFile[];
  /** What each host would download, if asked for. */
  fetches?: Fetch[];
  /** Every task on every host, skipped ones too, if asked for. */
  tasks?: TaskRun[];
  /** The answer to the request's question. */
  answer?: Answer;
  /** What a `Search` tried. */
  exploration?: Exploration;
}

/** One cause of failure, with all the hosts that it affects. */
export interface Finding {
  /** The rule's name, such as `undefined-attribute`. */
  rule: string;
  /** Whether it fails the run. */
  severity: Severity;
  /** One line. */
  message: string;
  /** The file. */
  file: string;
  /** The first line. */
  line: number;
  /** The first character. */
  column: number;
  /** The last line. */
  end_line: number;
  /** One past the last character. */
  end_column: number;
  /** The hosts on which it happens. */
  hosts: string[];
  /** The first task that meets it. */
  task: TaskPlace | null;
  /** The text to show: the faulty expression first, then what led there. */
  excerpts: Excerpt[];
  /** Further facts, each with a short heading such as `value`, `via` or `included from`. */
  notes: Note[];
  /** The fix, where one is certain. */
  help: string | null;
  /** From a `Search`: the smallest change to the request that shows it. */
  variation?: Variation;
  /** The user's variable that is at fault, if one is. */
  cause?: VariablePlace;
  /** The further places that the same cause breaks. */
  also?: Finding[];
  /** A warning in the project's own code that the user cannot act on. Text for people only counts it. */
  folded?: boolean;
}

/** How much a finding counts. */
export type Severity = "warning" | "error";

/** A task, as written. */
export interface TaskPlace {
  /** The file that holds it. */
  file: string;
  /** Where it starts. */
  line: number;
  /** Its name, or else its action. */
  name: string;
}

/** Whole lines of a file, with one marked range. */
export interface Excerpt {
  /** The file. */
  file: string;
  /** The first line. */
  line: number;
  /** The first character. */
  column: number;
  /** The last line. */
  end_line: number;
  /** One past the last character. */
  end_column: number;
  /** The lines from `place.line` to `place.end_line`. */
  text: string;
  /** What to say at the mark. */
  label: string;
}

/** A fact about a finding. */
export interface Note {
  /** A word or two. */
  heading: string;
  /** The fact. */
  text: string;
}

/** A change to a request, under the keys of a scenario. */
export interface Variation {
  /** Variables that win over all others. */
  vars?: Record<string, unknown>;
  /** For `Request.systems`. */
  os?: string[];
  /** For `Request.faults`. */
  faults?: string[];
  /** For `Request.groups`. */
  groups?: string[];
  /** As `--limit`. */
  limit?: string;
  /** As `--check`. */
  check?: boolean;
}

/** A variable, and where the user set it. */
export interface VariablePlace {
  /** Its name. */
  variable: string;
  /** The key that it lacks, where its other keys are not at fault. */
  part?: string;
  /** The file. */
  file: string;
  /** The first line. */
  line: number;
  /** The first character. */
  column: number;
  /** The last line. */
  end_line: number;
  /** One past the last character. */
  end_column: number;
}

/** How much of the project a run evaluated. */
export interface Coverage {
  /** Tasks and handlers whose arguments were evaluated on some host. */
  tasks: Reach;
  /** Template files that were rendered. */
  templates: Reach;
  /** What kjinja could not evaluate, and treated as unknown. */
  unsupported: Unsupported[];
  /** For each file, the lines that start a task or a template's branch, if asked for. */
  lines?: FileLines[];
}

/** A part of a whole. */
export interface Reach {
  /** All that the run could use. */
  total: number;
  /** Those that it did. */
  reached: number;
}

/** Something that kjinja could not evaluate. */
export interface Unsupported {
  /** Such as `filter my.own.filter`. */
  what: string;
  /** At how many tasks it was met. */
  count: number;
}

/** The coverage of one file. */
export interface FileLines {
  /** The file. */
  file: string;
  /** Lines that were reached. */
  reached: number[];
  /** Lines that were not. */
  missed: number[];
}

/** What a run assumed and read. */
export interface Summary {
  /** The version of ansible-core that was followed. */
  ansible_version: string;
  /** Why that one. */
  ansible_version_source: string;
  /** The `ansible.cfg` that was read. */
  config: string | null;
  /** The inventory sources that were read. */
  inventories: string[];
  /** The `group_vars` and `host_vars` folders that were read. */
  vars_folders: string[];
  /** The inventory's hosts, and what stood in for each. */
  hosts: HostSummary[];
  /** The playbooks, and the roles that ran alone, in order. */
  ran: string[];
  /** What kjinja chose itself and could not run. */
  skipped: Skipped[];
  /** Anything else that limits the result, a sentence each. */
  remarks: string[];
}

/** One host. */
export interface HostSummary {
  /** Its inventory name. */
  name: string;
  /** The built-in system, or `given facts`. */
  system: string;
  /** Its faults. */
  faults: string[];
}

/** A playbook or role that did not run. */
export interface Skipped {
  /** Its path. */
  target: string;
  /** What it wanted. */
  reason: string;
}

/** A file that a run would put on a host. A later task's file replaces an earlier one's. */
export interface HostFile {
  /** The host that gets it: the delegate, if there is one. */
  host: string;
  /** The path there, as the task gave it. It may be relative or hold `..`. */
  dest: string;
  /** With placeholders for unknown parts and secrets. */
  content: string;
  /** Whether there is a placeholder in it. */
  has_placeholders: boolean;
  /** The template file, if there is one. */
  template: string | null;
  /** The task that writes it. */
  task: TaskPlace;
}

/** Something that a host would download. */
export interface Fetch {
  /** The host. */
  host: string;
  /** `url`, `package` or `image`; or, where a tool does the fetching, `file`, `pull`, `kubeadm`, `values`, `chart` or `repo`. */
  kind: "url" | "package" | "image" | "file" | "pull" | "kubeadm" | "values" | "chart" | "repo";
  /** The address or name. */
  source: string;
  /** The task that asks for it. */
  task: TaskPlace;
}

/** One task on one host. */
export interface TaskRun {
  /** The inventory name. */
  host: string;
  /** The file that holds it. */
  file: string;
  /** Where it starts. */
  line: number;
  /** Its name, or else its action. */
  name: string;
  /** The role that holds it. */
  role?: string;
  /** The module's short name. */
  action: string;
  /** How it ended. */
  status: Status;
  /** One for each loop item that ran. */
  calls?: Call[];
  /** The first error. */
  error?: string;
}

/** How a task ended on a host. */
export type Status = "ok" | "may_run" | "skipped" | "failed" | "ignored";

/** One call of a module. */
export interface Call {
  /** The templated arguments. */
  args: unknown;
  /** What `template` rendered. */
  content?: string;
}

/** The answer to a `Question`. */
export interface Answer {
  /** The host that was asked. */
  host: string;
  /** The task at which it was asked. */
  task: TaskPlace | null;
  /** The value, with placeholders for unknown parts and secrets. A template's is its text. */
  value: unknown;
  /** Why the value is not certain, if it is not. */
  doubt: string | null;
  /** Why there is no value. */
  failure: Finding | null;
  /** For a variable: the definition that won, then each one that it hides. */
  definitions: Origin[];
  /** The variables that the value was built from, each followed by its own sources, one level deeper. */
  built_from: Origin[];
}

/** One definition of a variable. */
export interface Origin {
  /** The variable. */
  name: string;
  /** Where it is set. Facts and Ansible's own variables have no place. */
  place: Location | null;
  /** Its rung of the precedence ladder, such as `role defaults`. */
  precedence: string;
  /** As written among `definitions`; templated among `built_from`. */
  value: unknown;
  /** Among `built_from`: 0 for a variable that was read directly. */
  depth: number;
}

/** A place in a file. */
export interface Location {
  /** The file. */
  file: string;
  /** The first line. */
  line: number;
  /** The first character. */
  column: number;
  /** The last line. */
  end_line: number;
  /** One past the last character. */
  end_column: number;
}

/** What a search tried, and what held it back. */
export interface Exploration {
  /** With `runs`, it repeats the search. */
  seed: number;
  /** The runs within the budget. */
  runs: number;
  /** The runs after it, which only narrowed findings down. */
  finishing_runs: number;
  /** The runs whose settings the project refused. They give no findings. */
  refused: number;
  /** Variables that the user must supply with some setting. */
  needs_input: NeededInput[];
  /** Why tasks were not reached, the widest cause first. */
  blockers: Blocker[];
}

/** A variable that the user must supply. */
export interface NeededInput {
  /** The variable. */
  name: string;
  /** The setting that needs it. */
  with: Variation;
  /** The file. */
  file: string;
  /** The first line. */
  line: number;
  /** The first character. */
  column: number;
  /** The last line. */
  end_line: number;
  /** One past the last character. */
  end_column: number;
}

/** What keeps some tasks from being reached. */
export interface Blocker {
  /** The condition that stayed false. `None` for tasks that nothing included or notified. */
  condition: string | null;
  /** The file of the condition, else of the tasks. */
  file: string;
  /** The line of the first of them. */
  line: number;
  /** How many tasks it holds back. */
  tasks: number;
}

/** What is built in. */
export interface Catalog {
  /** Names for `Request.systems`. */
  systems: Entry[];
  /** Names for `Request.faults`. */
  faults: Entry[];
  /** The rules of findings. */
  rules: Entry[];
  /** Jinja filters. */
  filters: Entry[];
  /** Jinja tests. */
  tests: Entry[];
  /** Lookups. */
  lookups: Entry[];
}

/** One entry of a [`Catalog`]. */
export interface Entry {
  /** The name to use in flags and settings. */
  name: string;
  /** One line. */
  about: string;
  /** A page of Markdown, for a rule. */
  page: string;
}
