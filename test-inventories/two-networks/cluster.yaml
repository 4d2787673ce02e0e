# Each machine has an office network (192.0.2.0/24) and a cluster network (198.51.100.0/24).
apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
metadata:
  name: lab
spec:
  hosts:
    - {name: cp1, address: 192.0.2.11, internalAddress: 198.51.100.11, user: deploy}
    - {name: node1, address: 192.0.2.21, internalAddress: 198.51.100.21, user: deploy}
    - {name: node2, address: 192.0.2.22, internalAddress: 198.51.100.22, user: deploy}
  roleGroups:
    etcd: [cp1]
    control-plane: [cp1]
    worker: ["node[1:2]"]
  controlPlaneEndpoint:
    domain: api.cluster.example
    address: 192.0.2.10
    port: 6443
  network:
    plugin: calico
    kubePodsCIDR: 10.233.64.0/18
    kubeServiceCIDR: 10.233.0.0/18
