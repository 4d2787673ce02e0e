# What the installer's controller adds to the cluster's configuration.
status: {}
nodeNum: 3
