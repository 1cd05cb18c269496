tool: graph_viewer
doc: The graph around one node of an HLO module, or the module's text.
meta:
  hosts: modules
  content_type: text/html
  options: {module_name: null, node_name: null, type: graph, format: html,
    graph_width: 3, show_metadata: 0, merge_fusion: 0}
  options_param: graph_viewer_options
  host_option: module_name
