included: "{{ plain }}!"
