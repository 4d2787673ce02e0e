//! The user's own schemas, the version of Kubernetes, and manifests that are no files.

use crate::support::Project;

const SITE: &str = r#"#- site.yml
- hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: /etc/shop/app.conf, content: "port: {{ port }}"}
    - command: kubectl apply -f -
      args: {stdin: "{{ lookup('template', 'cache.yml.j2') }}"}
#- cache.yml.j2
apiVersion: shop.example/v1
kind: Cache
metadata: {name: main}
spec:
  size: {{ size }}
#- hosts.ini
web1 port=80 size=3
#- app.schema.json
{"type": "object", "properties": {"port": {"type": "integer", "maximum": 65535}}}
#- crds/cache.yml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: shop.example
  names: {kind: Cache}
  versions:
    - name: v1
      served: true
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}
"#;

#[test]
fn a_file_is_held_against_the_users_schema() {
    let project = Project::new(SITE);
    project
        .write("kjinja.yml", "playbook: site.yml\ninventory: hosts.ini\nfile_schemas: shop/*.conf=app.schema.json\n");
    project.run("test").exits(0);
    project.run("test -e port=70000").exits(1).says("its schema would refuse `/etc/shop/app.conf`");
    project.run("test --file-schema app.schema.json").exits(2).says("GLOB=FILE");
}

#[test]
fn a_manifest_on_stdin_is_held_against_the_users_definition_at_its_templates_line() {
    let project = Project::new(SITE);
    project.run("test site.yml -i hosts.ini -e size=large").exits(0).says("no definition for 1 document (Cache)");
    project.run("test site.yml -i hosts.ini --crd crds").exits(0).never_says("no definition");
    project
        .run("test site.yml -i hosts.ini --crd crds -e size=large")
        .exits(1)
        .says("cache.yml.j2:5")
        .says("spec.size");
    project.run("test site.yml -i hosts.ini --crd app.schema.json").exits(2).says("holds no CustomResourceDefinition");
}

#[test]
fn a_manifest_on_stdin_is_rendered() {
    let project = Project::new(SITE);
    project.run("render site.yml -i hosts.ini --out out").exits(0);
    assert!(project.read("out/web1/stdin/command.yml").contains("size: 3"));
}

#[test]
fn the_version_of_kubernetes_can_be_named() {
    let project = Project::new(
        "#- site.yml\n- {hosts: all, gather_facts: false, tasks: [{template: {src: flow.j2, dest: /etc/flow.yml}}]}\n\
         #- flow.j2\n{apiVersion: flowcontrol.apiserver.k8s.io/v1beta2, kind: FlowSchema, metadata: {name: a}}\n",
    );
    project.run("test site.yml -i h1,").exits(1).says("the newest");
    project.write("kjinja.yml", "kubernetes_version: 1.26\n");
    project.run("test site.yml -i h1,").exits(0).says("Kubernetes 1.26, as asked");
    project.run("test site.yml -i h1, --kubernetes-version new").exits(2).says("no version of Kubernetes");
}
