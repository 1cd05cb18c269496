tool: "trace_viewer#"
doc: A finished trace, compressed with gzip.
meta: {backend: false, hides: [trace_viewer]}
