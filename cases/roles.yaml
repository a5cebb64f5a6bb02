- id: string
  rule: roles.counted
  says: The text of a message counts, and only once.
  pattern: counts-once
  each: &roles
    system: {body: {messages: [{role: system, content: {$use: content}}, {$use: question}]}}
    system-with-tools: {body: {tools: [{$use: tool}], messages: [{role: system, content: {$use: content}}, {$use: question}]}}
    first-user: {body: {messages: [{role: user, content: {$use: content}}, {$use: reply}, {$use: follow-up}]}}
    last-user: {body: {messages: [{$use: question}, {$use: reply}, {role: user, content: {$use: content}}]}}
    assistant: {body: {messages: [{$use: question}, {role: assistant, content: {$use: content}}, {$use: follow-up}]}}
    tool: {body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: content}}]}}
  let: {content: {$use: passage}}

- id: first-part
  rule: roles.counted
  says: The first text part of a message counts, and only once.
  pattern: counts-once
  each: *roles
  let: {content: [{$use: part}, {$use: lead-part}]}

- id: last-part
  rule: roles.counted
  says: The last text part of a message counts, and only once.
  pattern: counts-once
  each: *roles
  let: {content: [{$use: lead-part}, {$use: part}]}

- id: one-part-as-string
  rule: roles.counted
  models: some
  level: should
  says: A single text part counts as its string does.
  each: *roles
  requests:
    string: {$use: body, with: {content: {$words: 20}}}
    part: {$use: body, with: {content: [{type: text, text: {$words: 20}}]}}
  expect:
    - equal: [string, part]

- id: parts-are-text
  rule: roles.counted
  says: A part adds its text and at most a separator, not the spelling of a list or an object.
  requests:
    two: {messages: [{role: user, content: [{$times: {count: 2, items: [{type: text, text: a}]}}]}]}
    many: {messages: [{role: user, content: [{$times: {count: 102, items: [{type: text, text: a}]}}]}]}
  expect:
    - adds: {from: two, to: many, at_least: 2, at_most: 700}

- id: last-assistant
  rule: roles.counted
  says: A last message from the assistant counts.
  pattern: counts-once
  may_refuse: true
  let: {body: {messages: [{$use: question}, {role: assistant, content: {$use: passage}}]}}

- id: same-role-twice
  rule: roles.counted
  models: some
  says: Of two messages in a row from one role, each counts.
  pattern: counts-once
  may_refuse: true
  each:
    first-user: {body: {messages: [{role: user, content: {$use: passage}}, {$use: question}]}}
    second-user: {body: {messages: [{$use: question}, {role: user, content: {$use: passage}}]}}
    first-assistant: {body: {messages: [{$use: question}, {role: assistant, content: {$use: passage}}, {$use: reply}, {$use: follow-up}]}}
    second-assistant: {body: {messages: [{$use: question}, {$use: reply}, {role: assistant, content: {$use: passage}}, {$use: follow-up}]}}

- id: later-system
  rule: roles.counted
  level: should
  says: A system message counts though it is not the first message.
  endpoint: tokenize
  pattern: counts-once
  may_refuse: true
  void_for: {MiniMax-M3-3BIT-REAP: its template drops a system message that is not the first}
  each:
    second: {body: {messages: [{role: system, content: Be brief.}, {role: system, content: {$use: passage}}, {$use: question}]}}
    midway: {body: {messages: [{$use: question}, {$use: reply}, {role: system, content: {$use: passage}}, {$use: follow-up}]}}

- id: first-of-two-systems
  rule: roles.counted
  says: A system message counts though another follows it.
  endpoint: tokenize
  pattern: counts-once
  may_refuse: true
  let: {body: {messages: [{role: system, content: {$use: passage}}, {role: system, content: Be brief.}, {$use: question}]}}

- id: any-text
  rule: roles.counted
  models: some
  says: What follows an awkward spelling in a message is still counted.
  pattern: counts-once
  each:
    special-spellings: {awkward: {$use: special-spellings}}
    nul: {awkward: "a\0b"}
    template-syntax: {awkward: "{{ 7 }} {% x %} {0} %s"}
    non-ascii: {awkward: "潮汐 🌊 é"}
  let: {body: {messages: [{role: user, content: {$join: [{$use: awkward}, " ", {$use: passage}]}}]}}

- id: json-spelling
  rule: roles.counted
  says: A message counts the same whether the JSON spells it in UTF-8 or in escapes.
  let:
    plain: {messages: [{role: user, content: "Déjà vu: 潮汐表, прилив, 🌊🚢"}]}
    variant: {$use: plain, $http: {escaped: true}}
  requests:
    in-utf-8: {$use: plain}
    in-escapes: {$use: variant}
  expect:
    - equal: [in-utf-8, in-escapes]

- id: developer
  rule: roles.developer
  says: A developer message counts as a system message with the same text does.
  endpoint: tokenize
  tags: [provider]
  each:
    first: {body: {messages: [{role: {$use: role}, content: {$words: 60}}, {$use: question}]}}
    parts: {body: {messages: [{role: {$use: role}, content: [{type: text, text: {$words: 60}}, {$use: lead-part}]}, {$use: question}]}}
    with-tools: {body: {tools: [{$use: tool}], messages: [{role: {$use: role}, content: {$words: 60}}, {$use: question}]}}
  requests: &either-role
    system: {$use: body, with: {role: system}}
    developer: {$use: body, with: {role: developer}}
  expect: &as-system [equal: [system, developer]]

- id: later-developer
  rule: roles.developer
  says: A developer message that is not the first message counts as a system message in its place does.
  endpoint: tokenize
  tags: [provider]
  may_refuse: true
  each:
    after-system: {body: {messages: [{role: system, content: Be brief.}, {role: {$use: role}, content: {$words: 60}}, {$use: question}]}}
    twice: {body: {messages: [{role: {$use: role}, content: Be brief.}, {role: {$use: role}, content: {$words: 60}}, {$use: question}]}}
    midway: {body: {messages: [{$use: question}, {$use: reply}, {role: {$use: role}, content: {$words: 60}}, {$use: follow-up}]}}
  requests: *either-role
  expect: *as-system

- id: empty
  rule: roles.empty
  says: A message with empty content adds nothing, wherever it stands.
  tags: [provider]
  each:
    string: {empty: {content: ""}}
    list: {empty: {content: []}}
  let: &history {plain: {messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}}
  requests: &empty-anywhere
    without: {$use: plain}
    system: {messages: [{$use: empty, role: system}, {$use: question}, {$use: reply}, {$use: follow-up}]}
    first-user: {messages: [{$use: empty, role: user}, {$use: question}, {$use: reply}, {$use: follow-up}]}
    assistant: {messages: [{$use: question}, {$use: empty, role: assistant}, {$use: reply}, {$use: follow-up}]}
    last-user: {messages: [{$use: question}, {$use: reply}, {$use: follow-up}, {$use: empty, role: user}]}
    last-assistant: {messages: [{$use: question}, {$use: reply}, {$use: follow-up}, {$use: empty, role: assistant}]}
    several: {messages: [{$use: question}, {$use: reply}, {$times: {count: 3, items: [{$use: empty, role: user}, {$use: empty, role: assistant}]}}, {$use: follow-up}]}
  expect: &adds-nothing
    - equal: [without, system, first-user, assistant, last-user, last-assistant, several]

- id: no-content
  rule: roles.empty
  models: some
  says: A message whose content is null or absent adds nothing, wherever it stands.
  endpoint: tokenize
  tags: [provider]
  each:
    "null": {empty: {content: null}}
    absent: {empty: {}}
  let: *history
  requests: *empty-anywhere
  expect: *adds-nothing

- id: empty-on-tokenize
  rule: roles.empty
  says: An empty developer message adds nothing, nor does an empty reply with an empty list of calls.
  endpoint: tokenize
  tags: [provider]
  each:
    developer: {variant: {messages: [{role: developer, content: ""}, {$use: question}]}}
    no-calls: {variant: {messages: [{$use: question}, {role: assistant, content: "", tool_calls: []}]}}
  let: {plain: {$use: chat}}
  requests:
    without-the-empty-message: {$use: plain}
    with-the-empty-message: {$use: variant}
  expect:
    - equal: [without-the-empty-message, with-the-empty-message]

- id: image-alone-is-not-empty
  rule: roles.empty
  tags: [images]
  pattern: weighs
  let:
    size: [280, 280]
    body: {messages: [{$use: question}, {$use: reply}, {role: user, content: [{$use: image}]}]}

- id: call-alone-is-not-empty
  rule: roles.empty
  says: A call counts though its message has no content.
  pattern: counts
  each:
    string: {empty: {content: ""}}
    list: {empty: {content: []}}
    "null": {empty: {content: null}}
    absent: {empty: {}}
  let:
    body:
      tools: [{$use: tool}]
      messages:
        - {$use: question}
        - {$use: empty, role: assistant, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {harbour: {$use: passage}}}}}]}
        - {$use: result}

- id: null-is-no-word
  rule: roles.empty
  says: A call without content counts no more than one with the empty string.
  endpoint: tokenize
  let:
    body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: empty, role: assistant, tool_calls: [{$use: call}]}, {$use: result}]}
  requests:
    string: {$use: body, with: {empty: {content: ""}}}
    "null": {$use: body, with: {empty: {content: null}}}
    absent: {$use: body, with: {empty: {}}}
    list: {$use: body, with: {empty: {content: []}}}
  expect:
    - adds: {from: string, to: "null", at_most: 0}
    - adds: {from: string, to: absent, at_most: 0}
    - adds: {from: string, to: list, at_most: 0}
