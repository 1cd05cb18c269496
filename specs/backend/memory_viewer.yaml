tool: memory_viewer
doc: The buffers of one HLO module, in the order of its instructions.
meta:
  hosts: modules
  options: {module_name: null, view_memory_allocation_timeline: false}
  host_option: module_name
  html_option: view_memory_allocation_timeline
