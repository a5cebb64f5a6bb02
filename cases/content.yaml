# What a server may be tempted to tidy away: markup, repeats, and things that look like its own fields.

- id: markup
  rule: count.whole
  says: Markup in a text is text.
  models: one
  each:
    terminal-colours: {mark: "\e[31m"}
    image-placeholder: {mark: <image>}
    html: {mark: <br>}
    comment: {mark: <!-- x -->}
    reminder: {mark: <system-reminder>x</system-reminder>}
    data-url: {mark: "![](data:image/png;base64,AAAA)"}
    link: {mark: "(https://pages.invalid/a?b=c)"}
  let: &places
    marked: {$repeat: {text: {$join: ["tide ", {$use: mark}]}, times: 60}}
    bare: {$repeat: {text: "tide ", times: 60}}
    in-system: {messages: [{role: system, content: {$use: text}}, {$use: question}]}
    in-user: {messages: [{role: user, content: {$use: text}}]}
    in-reply: {messages: [{$use: question}, {role: assistant, content: {$use: text}}, {$use: follow-up}]}
    in-result: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: text}}]}
  requests:
    system: {$use: in-system, with: {text: {$use: bare}}}
    marked-system: {$use: in-system, with: {text: {$use: marked}}}
    user: {$use: in-user, with: {text: {$use: bare}}}
    marked-user: {$use: in-user, with: {text: {$use: marked}}}
    reply: {$use: in-reply, with: {text: {$use: bare}}}
    marked-reply: {$use: in-reply, with: {text: {$use: marked}}}
  expect:
    - adds: {from: system, to: marked-system, at_least: 30}
    - adds: {from: user, to: marked-user, at_least: 30}
    - adds: {from: reply, to: marked-reply, at_least: 30}

- id: markup-in-a-result
  rule: tools.history
  says: A result counts as the tool wrote it.
  models: one
  each:
    terminal-colours: {mark: "\e[31m"}
    image-placeholder: {mark: <image>}
    html: {mark: <br>}
    data-url: {mark: "![](data:image/png;base64,AAAA)"}
    indented-json:
      bare: {$join: ["[", {$repeat: {text: "1, ", times: 60}}, "1]"]}
      marked: {$join: ["[", {$repeat: {text: "1\n    ,\n\t  \n\t", times: 60}}, "1]"]}
  let: *places
  requests:
    bare: {$use: in-result, with: {text: {$use: bare}}}
    marked: {$use: in-result, with: {text: {$use: marked}}}
  expect:
    - adds: {from: bare, to: marked, at_least: 30}

- id: repeat
  rule: count.whole
  says: What is sent twice counts twice.
  models: one
  may_refuse: true
  each:
    turn: {body: {messages: [{$times: {count: {$use: times}, items: [{role: user, content: {$use: passage}}]}}]}}
    part: {body: {messages: [{role: user, content: [{$times: {count: {$use: times}, items: [{$use: part}]}}]}]}}
    system-part: {body: {messages: [{role: system, content: [{$times: {count: {$use: times}, items: [{$use: part}]}}]}, {$use: question}]}}
  let: {passage: {$words: 220}}
  requests:
    once: {$use: body, with: {times: 1}}
    twice: {$use: body, with: {times: 2}}
  expect:
    - adds: {from: once, to: twice, at_least: 100}

- id: repeated-round
  rule: tools.history
  says: A result counts though another has the same call, or the same id.
  models: one
  pattern: counts
  may_refuse: true
  each:
    same-id-first: {first: {$use: passage}, second: Six., id: call00001}
    same-id-second: {first: Six., second: {$use: passage}, id: call00001}
    same-call-first: {first: {$use: passage}, second: Six., id: call00002}
  let:
    body:
      tools: [{$use: tool}]
      # A field that leaves the request out of the exact comparison, since a server may refuse a repeated id.
      service_tier: auto
      messages:
        - {$use: question}
        - {$use: calling}
        - {$use: result, content: {$use: first}}
        - {$use: calling, tool_calls: [{$use: call, id: {$use: id}}]}
        - {$use: result, tool_call_id: {$use: id}, content: {$use: second}}

- id: property-named-like-a-keyword
  rule: tools.definitions
  says: A property counts whatever its name.
  models: one
  pattern: counts
  each: &keywords
    title: {key: title}
    type: {key: type}
    default: {key: default}
    description: {key: description}
    format: {key: format}
    strict: {key: strict}
    cache_control: {key: cache_control}
  let:
    properties: {$keyed: {key: {$use: key}, value: {type: string, description: {$use: passage}}}}
    body: {$use: chat, tools: [{type: function, function: {name: pick, description: Picks one, parameters: {type: object, properties: {$use: properties}}}}]}

- id: argument-named-like-a-keyword
  rule: tools.history
  says: An argument counts whatever its name.
  models: one
  pattern: counts
  each: *keywords
  let:
    arguments: {$keyed: {key: {$use: key}, value: {$use: passage}}}
    body: &called
      $use: round
      messages:
        - {$use: question}
        - {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {$use: arguments}}}}]}
        - {$use: result}

# Not null: MiniMax-M3's own template leaves such an argument out.
- id: hollow-argument
  rule: tools.history
  says: An argument's name counts though its value is empty.
  models: one
  tags: [provider]
  pattern: counts
  each:
    "false": {value: false}
    string: {value: ""}
    list: {value: []}
  let:
    arguments: {$keyed: {key: {$use: passage}, value: {$use: value}}}
    body: *called

- id: block-with-more-fields
  rule: blocks.counted
  says: An optional field does not keep a block from counting.
  endpoint: count_tokens
  models: one
  pattern: counts
  each:
    cached-call: {turn: [{$use: tool-use, input: {harbour: {$use: passage}}, cache_control: {type: ephemeral}}]}
    cached-result: {results: [{$use: tool-result, content: {$use: passage}, cache_control: {type: ephemeral}}]}
    result-that-is-no-error: {results: [{$use: tool-result, content: {$use: passage}, is_error: false}]}
  let:
    turn: [{$use: tool-use}]
    results: [{$use: tool-result}]
    body: {tools: [{$use: anthropic-tool}], messages: [{$use: question}, {role: assistant, content: {$use: turn}}, {role: user, content: {$use: results}}]}

# Anthropic's own API wants the document that is cited.
- id: block-with-more-fields
  rule: blocks.counted
  says: An optional field does not keep a block from counting.
  endpoint: count_tokens
  models: one
  tags: [provider]
  pattern: counts
  each:
    citations:
      turn:
        - $use: part
          citations: [{type: char_location, cited_text: noon, document_index: 0, document_title: null, start_char_index: 0, end_char_index: 4}]
        - {$use: tool-use}
  let:
    turn: [{$use: tool-use}]
    results: [{$use: tool-result}]
    body: {tools: [{$use: anthropic-tool}], messages: [{$use: question}, {role: assistant, content: {$use: turn}}, {role: user, content: {$use: results}}]}

- id: tool-with-more-fields
  rule: tools.definitions
  says: An optional field does not keep a tool from counting.
  endpoint: count_tokens
  models: one
  pattern: counts
  each:
    custom: {more: {type: custom}}
    cached: {more: {cache_control: {type: ephemeral}}}
  let: {body: {$use: chat, tools: [{$use: more, name: tide_table, description: {$use: passage}, input_schema: {$use: schema}}]}}

- id: end-of-a-long-name
  rule: tools.definitions
  says: A tool's name counts past its 64th character.
  models: one
  may_refuse: true
  let:
    start: {$repeat: {text: tide_, times: 12}}
    body: {$use: chat, tools: [{type: function, function: {name: {$join: [{$use: start}, {$use: end}]}, parameters: {$use: schema}}}]}
  requests:
    sixty-four: {$use: body, with: {end: port}}
    longer: {$use: body, with: {end: port_q1_z2_x3_j4_k5_v6_w7_q8_z9_x1_j2_k3_v4_w5_q6_z7_x8_j9}}
  expect:
    - adds: {from: sixty-four, to: longer, at_least: 10}
