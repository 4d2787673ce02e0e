# What the project's ezctl command fills in.
calico_ver: v3.28.4
