tool: pprof
doc: Where a program spends its time or its memory, from a profile of pprof.
input: perftools.profiles.Profile
files: ["*.pprof", "*.prof"]
marks: [sample_type.type, string_table]
params:
  sample_type:
    type: str | None
    default: None
    doc: What to measure, such as alloc_space. By default the profile says.
examples:
  cpu: samples/cpu.txtpb
  counts:
    input: samples/cpu.txtpb
    params:
      sample_type: samples

let:
  texts: msg.string_table
  types: "[texts[each.type] for each in msg.sample_type]"
  positions: "{name: i for i, name in enumerate(types)}"
  chosen: >-
    positions[params.sample_type] if params.sample_type is not None
    else coalesce(positions[texts[msg.default_sample_type] or None], len(types) - 1)
  names: "{function.id: texts[function.name] for function in msg.function}"
  programs: '{mapping.id: texts[mapping.filename].rpartition("/")[2] for mapping in msg.mapping}'
  # Code with no symbols is named after its program, as pprof names it.
  frames: >-
    {place.id: [name or (f"[{programs[place.mapping_id]}]" if programs[place.mapping_id] else "<unknown>")
                for name in [names[line.function_id] for line in place.line] or [None]]
     for place in msg.location}
  stacks: >-
    [([name for id in sample.location_id for name in frames[id]], sample.value[chosen])
     for sample in msg.sample if sample.value[chosen]]
  flats: "{name: sum(values) for name, values in groups((stack[0], value) for stack, value in stacks)}"
  total: sum(abs(value) for _, value in stacks)

tables:
  functions:
    doc: A function, with the hottest first.
    rows: for name, values in groups((name, value) for stack, value in stacks for name in {each for each in stack})
    let:
      flat: flats.get(name, 0)
    columns:
      name: name
      flat:
        doc: What was measured in the function itself.
        value: flat
        total: sum
      cum:
        doc: With all that it calls. A sample counts once, however often the function is on its stack.
        value: sum(values)
      flat_share:
        value: flat / total
        unit: fraction
      cum_share:
        value: sum(values) / total
        unit: fraction
    properties:
      measured:
        text: "The values are {types[chosen]}, in {texts[msg.sample_type[chosen].unit]}."
        when: chosen is not None
        show: first
      total: total
      sample_types: join(types, ", ")
    order_by: flat desc, cum desc, name
    show: first
    chart:
      kind: bar
      x: name
      y: [flat]
      top: 20
      title: The hottest functions
    compare:
      by: [name]
      values: [flat]

  samples:
    doc: A call stack, with a column for each type of sample and for each label.
    rows: for sample in msg.sample
    let:
      stack: "[name for id in sample.location_id for name in frames[id]]"
    columns:
      function: stack[0]
      stack:
        doc: The innermost call comes first.
        value: stack
      values:
        spread: zip(types, sample.value)
        id: "{key}"
      labels:
        spread: "[(texts[label.key], texts[label.str]) for label in sample.label if label.str]"
      numeric_labels:
        spread: "[(texts[label.key], label.num) for label in sample.label if not label.str]"
        id: "labels.{key}"
