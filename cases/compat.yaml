- id: ignored
  rule: compat.ignored
  models: some
  says: A parameter of a real request is accepted, and changes nothing.
  endpoint: count_tokens
  tags: [provider]
  each:
    max_tokens: {variant: {$use: plain, max_tokens: 1}}
    large-max_tokens: {variant: {$use: plain, max_tokens: 64000}}
    temperature: {variant: {$use: plain, temperature: 0.7}}
    top_p: {variant: {$use: plain, top_p: 0.9}}
    stop_sequences: {variant: {$use: plain, stop_sequences: [ferry, END OF ANSWER]}}
    stream: {variant: {$use: plain, stream: true}}
    no-stream: {variant: {$use: plain, stream: false}}
  let: &with-tools
    plain: {tools: [{$use: anthropic-tool}, {$use: anthropic-tool, name: timetable}], messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}
  requests:
    without-the-parameter: {$use: plain}
    with-the-parameter: {$use: variant}
  expect:
    - equal: [without-the-parameter, with-the-parameter]

- id: ignored
  rule: compat.ignored
  models: some
  says: A parameter of a real request is accepted, and changes nothing.
  endpoint: count_tokens
  each:
    tool_choice-auto: {variant: {$use: plain, tool_choice: {type: auto}}}
  let: *with-tools
  requests:
    without-the-parameter: {$use: plain}
    with-the-parameter: {$use: variant}
  expect:
    - equal: [without-the-parameter, with-the-parameter]

# Elsewhere these may rightly change the prompt.
- id: ignored-here
  rule: compat.ignored
  models: some
  says: The choice of tool and the thinking mode are accepted, and change nothing.
  endpoint: count_tokens
  tags: [provider]
  each:
    tool_choice-any: {variant: {$use: plain, tool_choice: {type: any}}}
    tool_choice-none: {variant: {$use: plain, tool_choice: {type: none}}}
    tool_choice-tool: {variant: {$use: plain, tool_choice: {type: tool, name: tide_table}}}
    thinking-enabled: {variant: {$use: plain, thinking: {type: enabled, budget_tokens: 2048}}}
    thinking-disabled: {variant: {$use: plain, thinking: {type: disabled}}}
    thinking-adaptive: {variant: {$use: plain, thinking: {type: adaptive}}}
  let: *with-tools
  requests:
    without-the-parameter: {$use: plain}
    with-the-parameter: {$use: variant}
  expect:
    - equal: [without-the-parameter, with-the-parameter]

# A gateway takes what Anthropic's own count_tokens refuses. Where a server takes some of it, it owes the rest.
- id: gateway
  rule: compat.ignored
  says: A server that accepts `max_tokens` accepts the other parameters of a real request too, and they change nothing.
  endpoint: count_tokens
  tags: [variations]
  models: one
  may_refuse: [with-max_tokens]
  let: *with-tools
  requests:
    without-parameters: {$use: plain}
    with-max_tokens: {$use: plain, max_tokens: 1}
    with-sampling: {$use: plain, max_tokens: 64000, temperature: 0.7, top_p: 0.9, top_k: 40, stop_sequences: [ferry, END OF ANSWER]}
    with-stream-and-metadata: {$use: plain, max_tokens: 64000, stream: true, metadata: {user_id: user-7}}
  expect:
    - equal: [without-parameters, with-max_tokens, with-sampling, with-stream-and-metadata]

- id: gateway-thinking
  rule: compat.real-body
  says: A server that accepts `max_tokens` accepts earlier thinking too, and counts the rest of that turn.
  endpoint: count_tokens
  tags: [variations]
  models: one
  may_refuse: [with-max_tokens]
  let: {turn: [{$use: thinking-block}, {$use: part}]}
  requests:
    with-max_tokens: {$use: chat, max_tokens: 1}
    short: {$use: reply-of-blocks, with: {passage: {$words: 20}}}
    long: {$use: reply-of-blocks, with: {passage: {$words: 220}}}
  expect:
    - accepted: [with-max_tokens]
    - adds: {from: short, to: long, at_least: 100}

- id: gateway-redacted-thinking
  rule: compat.newer-blocks
  says: A server that accepts `max_tokens` accepts redacted thinking too.
  endpoint: count_tokens
  tags: [variations]
  models: one
  may_refuse: [with-max_tokens]
  requests:
    with-max_tokens: {$use: chat, max_tokens: 1}
    redacted-thinking: {messages: [{$use: question}, {role: assistant, content: [{type: redacted_thinking, data: c2VjcmV0}, {$use: lead-part}]}, {$use: follow-up}]}
  expect:
    - accepted: [with-max_tokens, redacted-thinking]

- id: real-body
  rule: compat.real-body
  models: some
  says: The body of a real Messages request is counted.
  endpoint: count_tokens
  pattern: accepted
  each:
    forced-tool: {body: {$use: chat, tools: [{$use: anthropic-tool}], tool_choice: {type: tool, name: tide_table}}}
    custom-tool: {body: {$use: chat, tools: [{$use: anthropic-tool, type: custom}]}}
    result-as-blocks:
      body: {tools: [{$use: anthropic-tool}], messages: [{$use: question}, {$use: using}, {role: user, content: [{$use: tool-result, content: [{$use: lead-part}], is_error: false}]}]}
    citations: {body: {messages: [{$use: question}, {role: assistant, content: [{$use: lead-part, citations: null}]}, {$use: follow-up}]}}

# Anthropic's own count_tokens refuses these fields.
- id: real-body
  rule: compat.real-body
  models: some
  says: The body of a real Messages request is counted.
  endpoint: count_tokens
  tags: [provider]
  pattern: accepted
  each:
    metadata: {body: {$use: chat, metadata: {user_id: user-7}}}
    top_k: {body: {$use: chat, top_k: 40}}
    service_tier: {body: {$use: chat, service_tier: auto}}
    thinking: {body: {$use: chat, max_tokens: 4096, thinking: {type: enabled, budget_tokens: 2048}}}

- id: cache-control
  rule: compat.real-body
  says: Marks for the cache are taken, and the count comes before any cache.
  endpoint: count_tokens
  let:
    body:
      system: [{$use: mark, type: text, text: Be brief.}]
      tools: [{$use: mark, name: tide_table, description: Gives the tides, input_schema: {$use: schema}}]
      messages:
        - {role: user, content: [{$use: mark, type: text, text: When is high water?}]}
        - {$use: using}
        - {role: user, content: [{$use: mark, type: tool_result, tool_use_id: call00001, content: At six.}]}
  requests:
    unmarked: {$use: body, with: {mark: {}}}
    marked: {$use: body, with: {mark: {cache_control: {type: ephemeral}}}}
  expect:
    - equal: [unmarked, marked]

- id: earlier-thinking
  rule: compat.real-body
  says: A turn with a thinking block is taken, and the rest of it counts.
  endpoint: count_tokens
  tags: [provider]
  pattern: counts-once
  each:
    before-text: {body: {messages: [{$use: question}, {role: assistant, content: [{$use: thinking-block}, {$use: part}]}, {$use: follow-up}]}}
    before-call:
      body:
        tools: [{$use: anthropic-tool}]
        messages:
          - {$use: question}
          - {role: assistant, content: [{$use: thinking-block}, {$use: tool-use, input: {harbour: {$use: passage}}}]}
          - {role: user, content: [{$use: tool-result}]}

- id: chat-parameters
  rule: compat.real-body
  models: some
  says: The body of a real Chat Completions request is counted.
  endpoint: tokenize
  tags: [provider]
  pattern: accepted
  each:
    sampling: {body: {$use: chat, temperature: 0.2, top_p: 0.9, max_tokens: 64, stop: [END], seed: 7, n: 1, user: user-7}}
    streaming: {body: {$use: chat, stream: true, stream_options: {include_usage: true}, max_completion_tokens: 64}}
    tool_choice: {body: {$use: round, tool_choice: auto, parallel_tool_calls: true}}
    response_format: {body: {$use: chat, response_format: {type: json_object}}}
    named-user: {body: {messages: [{$use: question, name: passenger}]}}
    earlier-reply: {body: {messages: [{$use: question}, {$use: reply, refusal: null, reasoning_content: The timetable says so.}, {$use: follow-up}]}}

- id: client
  rule: compat.clients
  says: What a real client sends counts as a plain request does.
  endpoint: count_tokens
  models: one
  each:
    sdk-0: {http: {headers: {$use: sdk, x-api-key: "{key}"}}}
    sdk-0-beta: {http: {query: beta=true, headers: {$use: sdk, x-api-key: "{key}", anthropic-beta: token-counting-2024-11-01}}}
    sdk-2: {http: {headers: {$use: sdk, authorization: "Bearer {key}"}}}
    both-key-headers: {http: {headers: {x-api-key: "{key}", authorization: "Bearer {key}"}}}
  let:
    sdk: {anthropic-version: "2023-06-01", accept: application/json, x-stainless-lang: python, x-stainless-retry-count: "0"}
    plain: {$use: chat, system: Be brief.}
    variant: {$use: plain, $http: {$use: http}}
  requests:
    plain-request: {$use: plain}
    as-the-client-sends-it: {$use: variant}
  expect:
    - equal: [plain-request, as-the-client-sends-it]

# Anthropic's own API needs `anthropic-version`.
- id: client
  rule: compat.clients
  says: What a real client sends counts as a plain request does.
  endpoint: count_tokens
  models: one
  tags: [provider]
  each:
    curl: {http: {headers: {x-api-key: "{key}", anthropic-version: null}}}
  let:
    sdk: {anthropic-version: "2023-06-01", accept: application/json, x-stainless-lang: python, x-stainless-retry-count: "0"}
    plain: {$use: chat, system: Be brief.}
    variant: {$use: plain, $http: {$use: http}}
  requests:
    plain-request: {$use: plain}
    as-the-client-sends-it: {$use: variant}
  expect:
    - equal: [plain-request, as-the-client-sends-it]

- id: claude-code
  rule: compat.clients
  says: Claude Code sizes its tools with a dummy turn, in some fifty calls at once.
  endpoint: count_tokens
  models: one
  races: 25
  let:
    http:
      query: beta=true
      headers:
        authorization: Bearer {key}
        anthropic-beta: claude-code-20250219,interleaved-thinking-2025-05-14,token-counting-2024-11-01
        x-app: cli
  requests:
    tools:
      messages: [{role: user, content: foo}]
      tools:
        - name: mcp__files__read_file
          description: Reads a file
          input_schema: {$schema: "http://json-schema.org/draft-07/schema#", type: object, properties: {path: {type: string}}, required: [path], additionalProperties: false}
      $http: {$use: http}
    memory:
      messages: [{role: user, content: [{type: text, text: {$words: 80}, cache_control: {type: ephemeral}}]}]
      tools: []
      $http: {$use: http}
  expect:
    - accepted: [tools, memory]

- id: newer
  rule: compat.newer-blocks
  models: some
  says: A body with a newer kind of block, tool or turn is counted.
  endpoint: count_tokens
  pattern: accepted
  each:
    text-document:
      body: {messages: [{role: user, content: [{type: document, source: {type: text, media_type: text/plain, data: High water is at six.}}, {$use: lead-part}]}]}

# Anthropic's own API checks what these hold, or where they stand.
- id: newer
  rule: compat.newer-blocks
  models: some
  says: A body with a newer kind of block, tool or turn is counted.
  endpoint: count_tokens
  tags: [provider]
  pattern: accepted
  each:
    redacted-thinking:
      body: {messages: [{$use: question}, {role: assistant, content: [{type: redacted_thinking, data: c2VjcmV0}, {$use: lead-part}]}, {$use: follow-up}]}
    pdf-document:
      body: {messages: [{role: user, content: [{type: document, source: {type: base64, media_type: application/pdf, data: JVBERi0xLjQKJSVFT0YK}}, {$use: lead-part}]}]}
    tool-reference:
      body:
        tools: [{$use: anthropic-tool}]
        messages:
          - {$use: question}
          - {$use: using}
          - {role: user, content: [{$use: tool-result, content: [{$use: lead-part}, {type: tool_reference, tool_name: tide_table}]}]}
    tool-without-schema: {body: {$use: chat, tools: [{type: web_search_20250305, name: web_search}]}}
    system-turn-first: {body: {messages: [{role: system, content: Be brief.}, {$use: question}]}}

- id: system-turn-midway
  rule: compat.newer-blocks
  says: A system turn in the middle of `messages` is counted, unless the template refuses it.
  endpoint: count_tokens
  pattern: accepted
  may_refuse: true
  let: {body: {messages: [{$use: question}, {$use: reply}, {role: system, content: Be brief.}, {$use: follow-up}]}}

- id: system-turn-as-on-tokenize
  rule: compat.newer-blocks
  says: A template that takes a later system turn on one endpoint takes it on the other.
  endpoint: tokenize
  tags: [provider]
  may_refuse: [tokenize]
  requests:
    tokenize: &midway {messages: [{$use: question}, {$use: reply}, {role: system, content: Be brief.}, {$use: follow-up}]}
    count_tokens: {<<: *midway, $http: {endpoint: count_tokens}}
  expect:
    - accepted: [tokenize, count_tokens]

- id: parity
  rule: parity.endpoints
  says: One conversation counts the same on both endpoints.
  endpoint: tokenize
  each:
    one-turn: {plain: {$use: chat}}
    system: {plain: {messages: [{role: system, content: Be brief.}, {$use: question}]}}
    history: {plain: {messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}}
    parts: {plain: {messages: [{role: user, content: [{$times: {count: 5, items: [{type: text, text: tide}]}}]}]}}
    tools: {plain: {$use: chat, tools: [{$use: tool}, {$use: other-tool}]}}
    image: {plain: {$use: image-turn, with: {image: {$image: {size: [100, 60]}}}}}
  let:
    variant: {$use: plain, $http: {endpoint: count_tokens}}
  requests:
    tokenize: {$use: plain}
    count_tokens: {$use: variant}
  expect:
    - equal: [tokenize, count_tokens]

- id: parity-of-a-round
  rule: parity.endpoints
  says: A tool round counts the same in both formats, with its arguments spaced or packed.
  endpoint: tokenize
  requests:
    messages-format: {$use: round, $http: {endpoint: count_tokens}}
    spaced: {$use: round}
    packed:
      $use: round
      messages:
        - {$use: question}
        - {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: '{"harbour":"Brest"}'}}]}
        - {$use: result}
  expect:
    - among: {of: messages-format, in: [spaced, packed]}
