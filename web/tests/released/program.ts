// Uses each item of the first released package. It must keep compiling, and giving the same answers.

import type * as kjinja from "../../dist/pkg/kjinja.js";
import { catalog, Project, pack, type Search, unpack } from "../../dist/pkg/kjinja.js";

const PLAYBOOK = `- hosts: all
  tasks:
    - copy: {dest: /etc/motd, content: "{{ greeting }} from {{ lookup('env', 'PLACE') }}"}
`;
const question: kjinja.Question = { subject: { variable: "greeting" }, host: "web1", task: null };
const request: kjinja.Request = {
  targets: ["site.yml"],
  inventories: ["web1,"],
  extra_vars: [],
  limit: null,
  tags: [],
  skip_tags: [],
  check: false,
  diff: false,
  force_handlers: false,
  verbosity: 0,
  connection: null,
  remote_user: null,
  vault_ids: [],
  ansible_version: "2.19",
  facts: [],
  mocks: [],
  systems: ["debian-12"],
  faults: [],
  groups: [],
  ignore_no_log: false,
  env: ["PLACE"],
  allow_paths: [],
  allow_sources: [],
  file_formats: [],
  limits: {},
  keep_files: true,
  keep_tasks: true,
  keep_lines: true,
  question: null,
};

/** Each field of each result, with the type that it had. */
export function fieldsOf(report: kjinja.Report) {
  const text = (...values: (string | null | undefined)[]) => values;
  const numbers = (...values: number[]) => values;
  const place = (it: kjinja.Location) => [text(it.file), numbers(it.line, it.column, it.end_line, it.end_column)];
  const task = (it: kjinja.TaskPlace) => [text(it.file, it.name), numbers(it.line)];
  const origin = (it: kjinja.Origin) => [text(it.name, it.precedence), it.place && place(it.place), it.value, it.depth];
  const variation = (it: kjinja.Variation) => [it.vars, it.os, it.faults, it.groups, text(it.limit), it.check];
  const finding = (it: kjinja.Finding) => [
    place(it),
    text(it.rule, it.severity satisfies "error" | "warning", it.message, it.help, ...it.hosts),
    it.task && task(it.task),
    it.excerpts.map((excerpt) => [place(excerpt), text(excerpt.text, excerpt.label)]),
    it.notes.map((note) => text(note.heading, note.text)),
    it.variation && variation(it.variation),
  ];
  const coverage = ({ tasks, templates, unsupported, lines }: kjinja.Coverage) => [
    numbers(tasks.total, tasks.reached, templates.total, templates.reached),
    unsupported.map((it) => [text(it.what), numbers(it.count)]),
    lines?.map((it) => [text(it.file), numbers(...it.reached, ...it.missed)]),
  ];
  const summary = (it: kjinja.Summary) => [
    text(it.ansible_version, it.ansible_version_source, it.config, ...it.inventories, ...it.vars_folders),
    text(...it.ran, ...it.remarks),
    it.hosts.map((host) => text(host.name, host.system, ...host.faults)),
    it.skipped.map((skipped) => text(skipped.target, skipped.reason)),
  ];
  const exploration = (it: kjinja.Exploration) => [
    numbers(it.seed, it.runs, it.finishing_runs, it.refused),
    it.needs_input.map((input) => [place(input), text(input.name), variation(input.with)]),
    it.blockers.map((blocker) => [text(blocker.condition, blocker.file), numbers(blocker.line, blocker.tasks)]),
  ];
  const answer = (it: kjinja.Answer) => [
    [text(it.host, it.doubt), it.task && task(it.task), it.value, it.failure && finding(it.failure)],
    [...it.definitions, ...it.built_from].map(origin),
  ];
  return [
    [numbers(report.version), report.findings.map(finding), coverage(report.coverage), summary(report.summary)],
    report.files?.map((it: kjinja.HostFile) => [text(it.host, it.dest, it.content, it.template), it.has_placeholders]),
    report.fetches?.map((it: kjinja.Fetch) => [text(it.host, it.kind, it.source), task(it.task)]),
    report.tasks?.map((it: kjinja.TaskRun) => [task(it), text(it.host, it.role, it.action, it.status, it.error)]),
    report.tasks?.map((it) => it.calls?.map((call) => [call.args, text(call.content)])),
    [report.answer && answer(report.answer), report.exploration && exploration(report.exploration)],
  ];
}

export function useEverything() {
  const project = new Project("/project");
  project.write("site.yml", PLAYBOOK);
  project.write("group_vars/all.yml", new TextEncoder().encode("greeting: hello\n"));
  project.setEnv("PLACE", "the shell");
  const healthy = project.test(request);
  const { answer } = project.test({ ...request, question });
  const traced: kjinja.TaskRun = JSON.parse(project.traceJson(request).trim().split("\n").at(-1) ?? "");

  const options: kjinja.SearchOptions = { seed: 1, runs: 4, shard: [1, 1] };
  const search: Search = project.explore(request, options);
  while (search.step());
  const searched: kjinja.Report = JSON.parse(search.reportJson("kjinja test"));
  search.free();

  project.remove("group_vars/all.yml");
  const broken: kjinja.Report = JSON.parse(project.testJson(request));
  [healthy, searched, broken].forEach(fieldsOf);
  let refusal = "";
  try {
    project.test({ targets: ["absent.yml"] });
  } catch (error) {
    const { name, finding } = error as kjinja.Refusal;
    refusal = finding.message && name;
  }
  project.free();

  const files: kjinja.Files = [["a.txt", new Uint8Array([1])]];
  const { systems, faults, rules, filters, tests, lookups }: kjinja.Catalog = catalog();
  const [finding, file] = [broken.findings[0], healthy.files?.[0]];
  return {
    finding: [finding?.rule, finding?.severity, finding?.file, finding?.line, finding?.hosts],
    file: [file?.host, file?.dest, file?.content],
    answer: [answer?.value, answer?.definitions[0]?.place?.file],
    traced: traced.status,
    searched: (searched.exploration?.runs ?? 0) > 0,
    unpacked: (["zip", "tar.gz"] as const).map((format) => unpack(pack(format, "top", files)).map(([path]) => path)),
    catalog: [systems, faults, rules, filters, tests, lookups].every(([it]) => it?.name && `${it.about}${it.page}`),
    refusal,
  };
}
