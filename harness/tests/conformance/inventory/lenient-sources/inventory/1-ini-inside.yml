[a]
a1 tuple=1,2 bytes="b'x'" nested="{'k': ['{{ inventory_hostname }}']}" odd.name=1 neg=-1.5 sum=1+2
same
a1:2200
bad_:22
'quoted name' x=1
[same]
s1
[late:children]
second
first
[first]
f1
[second]
s2
[a:vars]
with space = 1
ansible_group_priority="2"
