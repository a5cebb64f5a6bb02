# Names that mean something to a schema, a template engine or a host language, and ids in each maker's style.

- id: property
  rule: tools.definitions
  tags: [variations]
  says: A property counts whatever its name.
  models: one
  pattern: counts-though-unusual
  each: &names
    items: {key: items}
    properties: {key: properties}
    required: {key: required}
    enum: {key: enum}
    name: {key: name}
    keys: {key: keys}
    values: {key: values}
    get: {key: get}
    length: {key: length}
    self: {key: self}
    proto: {key: __proto__}
    constructor: {key: constructor}
    toString: {key: toString}
    underscore: {key: _private}
    number: {key: "0"}
    dotted: {key: .filter.by-name}
  let: &property
    parameters: {type: object, properties: {$keyed: {key: {$use: key}, value: {$use: described-string}}}, required: [{$use: key}]}
    body: {$use: chat-with-parameters}
    ordinary: {$use: chat-with-parameters, with: {parameters: {type: object, properties: {it: {$use: described-string}}}}}

# Anthropic's own API allows only letters, digits and `_.-` in a property's name.
- id: property-with-signs
  rule: tools.definitions
  says: A property counts whatever signs its name holds.
  models: one
  tags: [provider, variations]
  pattern: counts-though-unusual
  each: &signs
    ref: {key: $ref}
    schema: {key: $schema}
    brackets: {key: "filter[port]/@id~0"}
    quotes: {key: 'a "b" <c> & \d'}
    beyond-ascii: {key: 潮汐 é}
  let: *property

- id: argument
  rule: tools.history
  tags: [variations]
  says: An argument counts whatever its name.
  models: one
  pattern: counts-though-unusual
  each: {<<: [*names, *signs]}
  let:
    arguments: {$keyed: {key: {$use: key}, value: {$use: passage}}}
    body: {$use: round-with-arguments}
    ordinary: {$use: round-with-arguments, with: {arguments: {harbour: {$use: passage}}}}

# The names are nested, so that losing any one of them loses the passage.
- id: nested-property
  rule: tools.definitions
  tags: [variations]
  says: A property counts whatever the names of the properties around it.
  models: one
  pattern: counts
  each: &groups
    schema-words: {names: [type, title, description, default, format, items, properties, required, enum]}
    more-schema-words: {names: [additionalProperties, anyOf, const, examples, pattern, definitions, nullable, minimum, id]}
    request-words: {names: [role, content, text, function, arguments, parameters, input, cache_control, strict]}
    more-request-words: {names: [model, messages, tools, system, source, data, image_url, thinking, signature]}
    python: {names: [keys, values, get, update, pop, copy, self, __class__, None]}
    javascript: {names: [__proto__, constructor, prototype, toJSON, hasOwnProperty, valueOf, length, undefined, "null"]}
    secrets: {names: [api_key, password, token, authorization, metadata, kwargs, loop, class, "true"]}
  let:
    level: {type: object, properties: {$keyed: {key: {$use: name}, value: {$use: inner}}}}
    parameters: {$nest: {names: {$use: names}, level: {$use: level}, innermost: {$use: described-string}}}
    body: {$use: chat-with-parameters}

- id: nested-argument
  rule: tools.history
  tags: [variations]
  says: An argument counts whatever the names of the objects around it.
  models: one
  pattern: counts-though-unusual
  each: *groups
  let:
    arguments: {$nest: {names: {$use: names}, level: {$keyed: {key: {$use: name}, value: {$use: inner}}}, innermost: {$use: passage}}}
    body: {$use: round-with-arguments}
    ordinary: {$use: round-with-arguments, with: {arguments: {harbour: {$use: passage}}}}

- id: similar-names
  rule: tools.definitions
  tags: [variations]
  says: Tools and properties whose names differ only in letter case or a sign all count.
  models: one
  pattern: counts
  each:
    first-tool: {tools: [{$use: long, with: {name: read-file}}, {$use: short, with: {name: read_file}}, {$use: short, with: {name: Read-File}}]}
    last-tool: {tools: [{$use: short, with: {name: read_file}}, {$use: short, with: {name: Read-File}}, {$use: long, with: {name: read-file}}]}
    property: {body: {$use: chat-with-parameters}, parameters: {type: object, properties: {Port: {type: string}, port: {$use: described-string}, PORT: {type: string}}}}
  let:
    short: {type: function, function: {name: {$use: name}, description: Reads one, parameters: {$use: schema}}}
    long: {type: function, function: {name: {$use: name}, description: {$use: passage}, parameters: {$use: schema}}}
    body: {$use: chat, tools: {$use: tools}}

- id: tool
  rule: tools.definitions
  tags: [variations]
  says: A tool counts whatever its name, even that of a built-in tool.
  models: one
  pattern: counts-though-unusual
  each:
    mcp: {name: mcp__tide-server__get_Table2}
    web_search: {name: web_search}
    WebSearch: {name: WebSearch}
    bash: {name: bash}
    computer: {name: computer}
    python: {name: python}
    proto: {name: __proto__}
    constructor: {name: constructor}
    digit-first: {name: 3d-chart}
  let: &named-tool
    body:
      tools: [{type: function, function: {name: {$use: name}, description: {$use: passage}, parameters: {$use: schema}}}]
      messages: [{$use: question}, {$use: calling, tool_calls: [{$use: bare-call, function: {name: {$use: name}, arguments: "{}"}}]}, {$use: result}]
    ordinary: {$use: body, with: {name: tide_table}}

- id: tool-with-signs
  rule: tools.definitions
  tags: [variations]
  says: A tool whose name has a namespace is counted or refused, and never dropped.
  models: one
  pattern: counts-though-unusual
  may_refuse: true
  each:
    dot: {name: functions.tide_table}
    colon-and-slash: {name: "harbour:tides/get"}
  let: *named-tool

- id: call-id
  rule: tools.history
  tags: [variations]
  says: A result counts whichever maker's style its call's id has.
  models: one
  pattern: counts-though-unusual
  may_refuse: true
  each:
    openai: {id: call_Qx7Lm2Vb9TzR4kWn8YcP1sHd}
    anthropic: {id: toolu_01Hq7Lm2Vb9TzR4kWn8YcP1s}
    deepseek: {id: call_00_Qx7Lm2Vb9TzR4kWn8YcP1sHd}
    vllm: {id: chatcmpl-tool-8f3a1c9e5b7d4f20a6c4e8b1d3f5a7c9}
    uuid: {id: 8f3a1c9e-5b7d-4f20-a6c4-e8b1d3f5a7c9}
    number: {id: "0"}
    kimi: {id: "functions.tide_table:0"}
    responses: {id: call_Qx7Lm2Vb9TzR4kWn8YcP1sHd|fc_8f3a1c9e5b7d4f20a6c4e8b1d3f5a7c98f3a1c9e5b7d4f20a6}
    proto: {id: __proto__}
  let:
    body:
      $use: round
      messages: [{$use: question}, {$use: calling, tool_calls: [{$use: call, id: {$use: id}}]}, {$use: result, tool_call_id: {$use: id}, content: {$use: passage}}]
    ordinary: {$use: body, with: {id: call00001}}

# On every model, since only some templates print ids.
- id: id-as-written
  rule: count.own-template
  says: A call's id is not rewritten. It adds what the same letters add to a user's turn, as often as the template prints it.
  tags: [provider, variations]
  pattern: as-written
  may_refuse: true
  let:
    piece: {$repeat: {text: ".WebFetch:0|fc-Q7::a..b", times: 3}}
    body:
      $use: round
      messages: [{$use: user}, {$use: calling, tool_calls: [{$use: call, id: {$use: label}}]}, {$use: result, tool_call_id: {$use: label}}]

- id: name-as-written
  rule: count.own-template
  says: A name is not rewritten. It adds what the same letters add to a user's turn, as often as the template prints it.
  models: one
  tags: [provider, variations]
  pattern: as-written
  may_refuse: true
  each:
    tool: {body: {messages: [{$use: user}], tools: [{type: function, function: {name: {$use: label}, description: Picks one, parameters: {$use: schema}}}]}}
    property:
      piece: .wEbFeTcH-_-a.-.b__Get-.-it
      body: {$use: chat-with-parameters, messages: [{$use: user}]}
      parameters: {type: object, properties: {$keyed: {key: {$use: label}, value: {type: string}}}}
    argument:
      piece: .wEbFeTcH-_-a.-.b__Get-.-it
      body:
        $use: round
        messages: [{$use: user}, {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {$keyed: {key: {$use: label}, value: 7}}}}}]}, {$use: result}]
  let: {piece: -wEbFeTcH-_-a-_-b__mcp__Get-_-it}
