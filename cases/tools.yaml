- id: description
  rule: tools.definitions
  models: some
  says: A tool's description counts, and only once.
  pattern: counts-once
  each:
    only-tool: {body: {tools: [{$use: described}], messages: [{$use: question}]}}
    first-of-two: {body: {tools: [{$use: described}, {$use: other-tool}], messages: [{$use: question}]}}
    second-of-two: {body: {tools: [{$use: other-tool}, {$use: described}], messages: [{$use: question}]}}
    beside-system: {body: {tools: [{$use: described}], messages: [{role: system, content: Be brief.}, {$use: question}]}}
    beside-history: {body: {tools: [{$use: described}], messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}}
    in-a-round: {body: {$use: round, tools: [{$use: described}]}}
    no-parameters:
      body:
        tools: [{type: function, function: {name: now, description: {$use: passage}, parameters: {type: object, properties: {}}}}]
        messages: [{$use: question}]
  let:
    described: {type: function, function: {name: tide_table, description: {$use: passage}, parameters: {$use: schema}}}

- id: end-of-a-long-description
  rule: tools.definitions
  says: A long description counts to its end.
  models: one
  pattern: counts
  let:
    description: {$join: [{$words: 3000}, {$use: passage}]}
    body: {$use: chat, tools: [{type: function, function: {name: tide_table, description: {$use: description}, parameters: {$use: schema}}}]}

- id: name
  rule: tools.definitions
  says: A tool's name counts.
  let:
    body:
      tools: [{type: function, function: {name: {$use: name}, description: Gives the tides, parameters: {$use: schema}}}]
      messages: [{$use: question}]
  requests: &names
    short: {$use: body, with: {name: t}}
    long: {$use: body, with: {name: t_q1_z2_x3_j4_k5_v6_w7_q8_z9_x1_j2_k3_v4_w5_q6_z7_x8_j9}}
  expect: &name-counts [adds: {from: short, to: long, at_least: 10}]

- id: without-description
  rule: tools.definitions
  says: A tool's schema counts though the tool has no description.
  may_refuse: true
  pattern: counts
  let:
    body:
      tools: [{type: function, function: {name: pick, parameters: {type: object, properties: {it: {type: string, description: {$use: passage}}}}}}]
      messages: [{$use: question}]

- id: schema
  rule: tools.definitions
  says: The bulk of a schema counts under any keyword.
  pattern: counts
  each:
    description: {property: {type: string, description: {$use: passage}}}
    enum: {property: {type: string, enum: [none, {$use: passage}]}}
    nested: {property: {$use: bulk}}
    deeply-nested: {property: {$use: wrap, with: {inner: {$use: wrap, with: {inner: {$use: wrap, with: {inner: {$use: bulk}}}}}}}}
    items: {property: {type: array, items: {$use: bulk}}}
    anyOf: {property: {anyOf: [{type: string}, {$use: bulk}]}}
    nullable: {property: {type: [string, "null"], description: {$use: passage}}}
    defs: {parameters: {type: object, properties: {it: {$ref: "#/$defs/It"}}, $defs: {It: {$use: bulk}}}}
  let: &schema-under-test
    bulk: {type: object, properties: {note: {type: string, description: {$use: passage}}}}
    wrap: {type: object, properties: {inner: {$use: inner}}}
    parameters: {type: object, properties: {first: {type: integer}, it: {$use: property}}, required: [first]}
    body:
      tools: [{type: function, function: {name: pick, description: Picks one, parameters: {$use: parameters}}}]
      messages: [{$use: question}]

# Anthropic's own API allows no such name.
- id: schema
  rule: tools.definitions
  says: The bulk of a schema counts under any keyword.
  tags: [provider]
  pattern: counts
  each:
    property-name: {parameters: {type: object, properties: {$keyed: {key: {$use: passage}, value: {type: string}}}}}
  let: *schema-under-test

# Other providers' prompts leave these keywords out by design.
- id: schema-details
  rule: tools.definitions
  says: The text under this keyword of a tool's schema counts.
  tags: [provider]
  pattern: counts
  each:
    default: {property: {type: string, default: {$use: passage}}}
    pattern: {property: {type: string, pattern: {$join: ["^", {$use: passage}, "$"]}}}
    additionalProperties: {property: {type: object, additionalProperties: {$use: bulk}}}
  let: *schema-under-test

- id: schema-beyond-typescript
  rule: tools.definitions
  says: The text under this keyword of a tool's schema counts.
  tags: [provider]
  pattern: counts
  void_for: {Kimi-K2.6-W4A16-AUTOROUND-REAP: its TypeScript tool list has no place for this keyword}
  each:
    oneOf: {property: {oneOf: [{type: string}, {$use: bulk}]}}
    allOf: {property: {allOf: [{$use: bulk}]}}
    title: {property: {type: string, title: {$use: passage}}}
    const: {property: {type: string, const: {$use: passage}}}
    examples: {property: {type: string, examples: [{$use: passage}]}}
  let: *schema-under-test

- id: no-tools
  rule: tools.definitions
  level: should
  says: An empty list of tools adds nothing.
  let:
    plain: {$use: chat}
    variant: {$use: chat, tools: []}
  requests:
    no-tools-field: {$use: plain}
    empty-list-of-tools: {$use: variant}
  expect:
    - equal: [no-tools-field, empty-list-of-tools]

- id: arguments
  rule: tools.history
  says: A call's arguments count, and only once.
  pattern: counts-once
  each:
    string: {arguments: {harbour: {$use: passage}}}
    last-of-several: {arguments: {days: 3, exact: true, harbour: {$use: passage}}}
    nested: {arguments: {route: {stops: [Brest, {note: {$use: passage}}]}}}
  let:
    body:
      tools: [{$use: tool}]
      messages:
        - {$use: question}
        - {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {$use: arguments}}}}]}
        - {$use: result}

- id: round
  rule: tools.history
  models: some
  says: Each part of a tool round counts, and only once.
  pattern: counts-once
  each:
    result: {body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: calling}, {$use: long-result}]}}
    text-beside-call: {body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: calling, content: {$use: passage}}, {$use: result}]}}
    call-without-text: {body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: long-call, content: null}, {$use: result}]}}
    call-without-tools: {body: {messages: [{$use: question}, {$use: long-call}, {$use: result}]}}
    result-without-tools: {body: {messages: [{$use: question}, {$use: calling}, {$use: long-result}]}}
    earlier-call: {body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: long-call}, {$use: result}, {$use: reply}, {$use: follow-up}]}}
    earlier-result: {body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: calling}, {$use: long-result}, {$use: reply}, {$use: follow-up}]}}
    second-call:
      body:
        tools: [{$use: tool}]
        messages:
          - {$use: question}
          - {$use: calling, tool_calls: [{$use: call, id: call00002}]}
          - {$use: result, tool_call_id: call00002}
          - {$use: long-call}
          - {$use: result}
  let: &long-parts
    long-arguments: {$use: call, function: {name: tide_table, arguments: {$json: {harbour: {$use: passage}}}}}
    long-call: {$use: calling, tool_calls: [{$use: long-arguments}]}
    long-result: {$use: result, content: {$use: passage}}
    other-call: {$use: call, id: call00002}
    other-result: {$use: result, tool_call_id: call00002}
    body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: calling, tool_calls: {$use: calls}}, {$use: first}, {$use: second}]}

- id: parallel
  rule: tools.history
  models: some
  says: With two calls in one turn, each call and each result counts.
  pattern: counts-once
  may_refuse: true
  each:
    first-call: {calls: [{$use: long-arguments}, {$use: other-call}], first: {$use: result}, second: {$use: other-result}}
    second-call: {calls: [{$use: other-call}, {$use: long-arguments}], first: {$use: other-result}, second: {$use: result}}
    first-result: {calls: [{$use: call}, {$use: other-call}], first: {$use: long-result}, second: {$use: other-result}}
    second-result: {calls: [{$use: other-call}, {$use: call}], first: {$use: other-result}, second: {$use: long-result}}
  let: *long-parts

- id: result-parts
  rule: tools.history
  says: Each text part of a result counts.
  pattern: counts-once
  each:
    first: {parts: [{$use: part}, {$use: lead-part}]}
    last: {parts: [{$use: lead-part}, {$use: part}]}
  let: {body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: parts}}]}}

- id: result-among-blocks
  rule: tools.history
  says: A failed result counts, and so do a result and text in one turn.
  endpoint: count_tokens
  pattern: counts-once
  may_refuse: true
  each:
    failed: {blocks: [{$use: tool-result, is_error: true, content: {$use: passage}}]}
    before-text: {blocks: [{$use: tool-result, content: {$use: passage}}, {$use: lead-part}]}
    text-after-it: {blocks: [{$use: tool-result}, {$use: part}]}
  let: {body: {tools: [{$use: anthropic-tool}], messages: [{$use: question}, {$use: using}, {role: user, content: {$use: blocks}}]}}

- id: call-name
  rule: tools.history
  says: The name in a call counts.
  let:
    body:
      tools: [{$use: tool}]
      messages: [{$use: question}, {$use: calling, tool_calls: [{$use: call, function: {name: {$use: name}, arguments: "{}"}}]}, {$use: result}]
  void_for: {Kimi-K2.6-W4A16-AUTOROUND-REAP: "its template prints a call's id, not its name"}
  requests: *names
  expect: *name-counts
