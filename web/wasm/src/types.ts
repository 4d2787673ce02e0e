/** Paths and their contents. */
export type Files = [path: string, content: Uint8Array][];

/** One run. Each field stands for the flag of `kjinja test` that it is named after. */
export interface Request {
  /** Playbooks, roles, or folders of either. */
  targets?: string[];
  inventories?: string[];
  extra_vars?: string[];
  limit?: string | null;
  tags?: string[];
  skip_tags?: string[];
  check?: boolean;
  diff?: boolean;
  force_handlers?: boolean;
  verbosity?: number;
  connection?: string | null;
  remote_user?: string | null;
  vault_ids?: string[];
  ansible_version?: string | null;
  facts?: string[];
  mocks?: string[];
  /** As `--os`: each `NAME` or `NAME:HOSTS`. */
  systems?: string[];
  /** Each `NAME` or `NAME:HOSTS`. */
  faults?: string[];
  /** Each `NAME:HOSTS`, `NAME:` or `!NAME`. */
  groups?: string[];
  ignore_no_log?: boolean;
  env?: string[];
  allow_paths?: string[];
  allow_sources?: string[];
  /** Each `GLOB=FORMAT`. */
  file_formats?: string[];
  /** As `--max`. */
  limits?: Record<string, number>;
  /** Fills the report's `files` and `fetches`. */
  keep_files?: boolean;
  /** Fills the report's `tasks`. */
  keep_tasks?: boolean;
  /** Fills the coverage's `lines`. */
  keep_lines?: boolean;
  /** Fills the report's `answer`. */
  question?: Question | null;
}

export interface Question {
  subject: { expression: string } | { variable: string } | { template: string };
  /** By default the first host. */
  host?: string | null;
  /** Asks just before this task: `FILE:LINE`, or a glob of its name. By default at the end of the run. */
  task?: string | null;
}

export interface Report {
  version: number;
  findings: Finding[];
  coverage: Coverage;
  summary: Summary;
  files?: HostFile[];
  fetches?: Fetch[];
  tasks?: TaskRun[];
  answer?: Answer;
  exploration?: Exploration;
}

export interface SearchOptions {
  seed?: number;
  /** 500 by default. */
  runs?: number;
  shard?: [part: number, of: number];
}

/** What a search tried, and what held it back. */
export interface Exploration {
  seed: number;
  runs: number;
  finishing_runs: number;
  refused: number;
  needs_input: (Location & { name: string; with: Variation })[];
  blockers: { condition: string | null; file: string; line: number; tasks: number }[];
}

/** A change to a request, under the keys of a scenario. */
export interface Variation {
  vars?: Record<string, unknown>;
  os?: string[];
  faults?: string[];
  groups?: string[];
  limit?: string;
  check?: boolean;
}

/** Lines and columns count from 1. `end_column` is one past the last character. */
export interface Location {
  file: string;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
}

/** One cause of failure, with all the hosts that it affects. `file` is empty if it has no place. */
export interface Finding extends Location {
  rule: string;
  severity: "error" | "warning";
  message: string;
  hosts: string[];
  task: TaskPlace | null;
  excerpts: (Location & { text: string; label: string })[];
  notes: { heading: string; text: string }[];
  help: string | null;
  /** From a search: the smallest change that shows it. */
  variation?: Variation;
}

export interface TaskPlace {
  file: string;
  line: number;
  name: string;
}

export interface Coverage {
  tasks: { total: number; reached: number };
  templates: { total: number; reached: number };
  unsupported: { what: string; count: number }[];
  lines?: { file: string; reached: number[]; missed: number[] }[];
}

/** What a run assumed and read. */
export interface Summary {
  ansible_version: string;
  ansible_version_source: string;
  config: string | null;
  inventories: string[];
  vars_folders: string[];
  hosts: { name: string; system: string; faults: string[] }[];
  ran: string[];
  skipped: { target: string; reason: string }[];
  remarks: string[];
}

/** A file that a run would put on a host. */
export interface HostFile {
  host: string;
  dest: string;
  content: string;
  has_placeholders: boolean;
  template: string | null;
  task: TaskPlace;
}

/** Something that a host would download. */
export interface Fetch {
  host: string;
  kind: "url" | "package" | "image";
  source: string;
  task: TaskPlace;
}

/** One task on one host. */
export interface TaskRun extends TaskPlace {
  host: string;
  role?: string;
  action: string;
  status: "ok" | "may_run" | "skipped" | "failed" | "ignored";
  calls?: { args: unknown; content?: string }[];
  error?: string;
}

export interface Answer {
  host: string;
  task: TaskPlace | null;
  value: unknown;
  /** Why the value is not certain. */
  doubt: string | null;
  /** Why there is no value. */
  failure: Finding | null;
  /** The definition that won, then each one that it hides. */
  definitions: Origin[];
  built_from: Origin[];
}

/** One definition of a variable. */
export interface Origin {
  name: string;
  place: Location | null;
  precedence: string;
  value: unknown;
  depth: number;
}

export type Catalog = Record<
  "systems" | "faults" | "rules" | "filters" | "tests" | "lookups",
  { name: string; about: string; page: string }[]
>;

/** Thrown when kjinja cannot do the job: unreadable input, or a limit. */
export interface Refusal extends Error {
  name: "Refusal";
  finding: Finding;
}
