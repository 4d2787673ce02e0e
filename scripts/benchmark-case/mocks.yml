# Just enough answers for a first install to run to its end.
exact: true
mocks:
  - {lookup: password, result: aaaabbbbccccddddeeeeffff00001111aaaabbbbccccddddeeeeffff00001111}
  - module: stat
    args: {path: [/usr, /etc/resolv.conf, "*etcdctl", "*nginx.conf", "*/ca.crt"]}
    result: {stat: {exists: true, writeable: true, isreg: true, islnk: false, checksum: "0"}}
  - {module: stat, result: {stat: {exists: false}}}
  - {module: find, result: {files: [], matched: 0}}
  # A self-signed certificate, whose key was thrown away.
  - {module: slurp, args: {src: "*/ca.crt"}, result: {content: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJPRENCNjZBREFnRUNBaFE0TVhLWmtQQWpVMW5qejVsMVEzTjcxWDBFM1RBRkJnTXJaWEF3RWpFUU1BNEcKQTFVRUF3d0haWGhoYlhCc1pUQWVGdzB5TmpFeU1qY3dOelUyTURaYUZ3MHlOakV5TWpnd056VTJNRFphTUJJeApFREFPQmdOVkJBTU1CMlY0WVcxd2JHVXdLakFGQmdNclpYQURJUUMxd04wZ0FValVZM3c0RVFmVDZFV2lUcnBrClZFMmcrelpZNVdqbHZJZzlGS05UTUZFd0hRWURWUjBPQkJZRUZEL01vTW1OS0VnNk5vQVJWTFFycE1PekJoVnAKTUI4R0ExVWRJd1FZTUJhQUZEL01vTW1OS0VnNk5vQVJWTFFycE1PekJoVnBNQThHQTFVZEV3RUIvd1FGTUFNQgpBZjh3QlFZREsyVndBMEVBeFoveUxSNDNyNU45UjR3M1Jwd016bFJtUFhmY0I1aHBWNEhQUXFKZENqUitlWFo1CmJHSEF1WWJoNGdldmxSN20yTkdZcVhvSDM4dTduSWo4Z0VmeENnPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=}}
  - {module: slurp, args: {src: "*.conflist"}, result: {failed: true, msg: absent}}
  - {module: slurp, result: {content: bmFtZXNlcnZlciAxMC4xLjAuMjU0Cg==}}
  - {module: service_facts, result: {ansible_facts: {services: {}}}}
  - {module: package_facts, result: {ansible_facts: {packages: {}}}}
  - {module: uri, result: {status: 200}}
  - {module: get_url, result: {changed: true, msg: OK}}
  - {module: [copy, lineinfile, template], result: {changed: true, checksum: "0", dest: /etc/file}}
  - {task: "*os-release", result: {rc: 0, stdout: ID=ubuntu}}
  - {task: "*base_runtime_spec", result: {rc: 0, stdout: "{}"}}
  - {task: "*required images", result: {rc: 0, stdout: "registry.k8s.io/kube-proxy:v1.35.4"}}
  - {task: "*serial*", result: {rc: 0, stdout: serial=01}}
  - {task: ["Upload certificates*", "Create kubeadm token*"], result: {rc: 0, stdout: aaaaaa.0000111122223333}}
  - {task: "*pool has already been configured", result: {rc: 0, stdout: "0"}}
  - {task: "*nodes to be Ready", result: {rc: 0, stdout: '[{"type": "Ready", "status": "True"}]'}}
  - {task: ["Check which kube-control*", "*Get existing*", "Get Calico*"], result: {rc: 1, stdout: "", stderr: ""}}
  - {module: [command, raw, script, shell], result: {changed: true, rc: 0, stdout: "", stderr: ""}}
