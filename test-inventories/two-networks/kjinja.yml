about: A KubeKey cluster whose control-plane endpoint lies outside the network that its hosts share.
inventory: cluster.yaml
