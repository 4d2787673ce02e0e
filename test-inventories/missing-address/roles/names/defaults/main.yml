cluster_domain: cluster.example
