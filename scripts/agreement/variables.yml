# What the generated expressions read.
word: kubelet
phrase: "The quick control-plane node, it's up"
padded: "  two  words \t\n"
block: "alpha\n\nbeta: 1\r\ngamma\n"
wide: "Naïve straße ☃"
blank: ""
quoted: "say \"hi\" & <b>it's</b> $HOME"
image: registry.example.net:5000/team/app:v1.2.3
port: 8080
zero: 0
minus: -7
ratio: 0.4567
enabled: true
nothing: null
names: [delta, Alpha, charlie, alpha, Bravo]
sizes: [3, 10, 2, 3]
mixed: [1, two, 3.0, true, null, ""]
nested: [[1, 2], [3, [4, null]], []]
empty: []
weights: {b: 1, C: 3, a: 2}
config: {log: {level: info, files: [a.log]}, ports: [80, 443], tls: false, name: null}
override: {log: {files: [b.log, a.log], json: true}, ports: [8443]}
nodes:
  - {name: n1, role: worker, cpu: 4, ready: true, net: {ip: 192.0.2.11}, disks: [sda]}
  - {name: n2, role: control, cpu: 2, ready: false, net: {ip: 192.0.2.12}, disks: [sda, sdb]}
  - {name: n3, role: Worker, cpu: 2, ready: true, net: {ip: 192.0.2.13}, disks: [], gpu: a2}
day: 2024-02-29
moment: 2024-02-29 13:05:00
