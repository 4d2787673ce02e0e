mocks:
  - task: "Ask for *"
    module: [command, shell]
    hosts: "web*"
    args: {_raw_params: shop --version}
    result: {rc: 0, stdout: "4.2"}
  - lookup: pipe
    result: from-a-pipe
