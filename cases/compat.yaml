- id: ignored
  rule: compat.ignored
  endpoint: count_tokens
  pattern: same
  each:
    max_tokens: {variant: {$use: plain, max_tokens: 1}}
    large-max_tokens: {variant: {$use: plain, max_tokens: 64000}}
    temperature: {variant: {$use: plain, temperature: 0.7}}
    top_p: {variant: {$use: plain, top_p: 0.9}}
    stop_sequences: {variant: {$use: plain, stop_sequences: [ferry, END OF ANSWER]}}
    stream: {variant: {$use: plain, stream: true}}
    no-stream: {variant: {$use: plain, stream: false}}
    tool_choice-auto: {variant: {$use: plain, tool_choice: {type: auto}}}
  let: &with-tools
    plain: {tools: [{$use: anthropic-tool}, {$use: anthropic-tool, name: timetable}], messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}

# Elsewhere these may rightly change the prompt.
- id: ignored-here
  rule: compat.ignored
  endpoint: count_tokens
  tags: [provider]
  pattern: same
  each:
    tool_choice-any: {variant: {$use: plain, tool_choice: {type: any}}}
    tool_choice-none: {variant: {$use: plain, tool_choice: {type: none}}}
    tool_choice-tool: {variant: {$use: plain, tool_choice: {type: tool, name: tide_table}}}
    thinking-enabled: {variant: {$use: plain, thinking: {type: enabled, budget_tokens: 2048}}}
    thinking-disabled: {variant: {$use: plain, thinking: {type: disabled}}}
    thinking-adaptive: {variant: {$use: plain, thinking: {type: adaptive}}}
  let: *with-tools

- id: real-body
  rule: compat.real-body
  endpoint: count_tokens
  pattern: accepted
  each:
    metadata: {body: {$use: chat, metadata: {user_id: user-7}}}
    top_k: {body: {$use: chat, top_k: 40}}
    service_tier: {body: {$use: chat, service_tier: auto}}
    forced-tool: {body: {$use: chat, tools: [{$use: anthropic-tool}], tool_choice: {type: tool, name: tide_table}}}
    thinking: {body: {$use: chat, max_tokens: 4096, thinking: {type: enabled, budget_tokens: 2048}}}
    custom-tool: {body: {$use: chat, tools: [{$use: anthropic-tool, type: custom}]}}
    result-as-blocks:
      body: {tools: [{$use: anthropic-tool}], messages: [{$use: question}, {$use: using}, {role: user, content: [{$use: tool-result, content: [{$use: lead-part}], is_error: false}]}]}
    citations: {body: {messages: [{$use: question}, {role: assistant, content: [{$use: lead-part, citations: null}]}, {$use: follow-up}]}}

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
  pattern: counts-once
  each:
    before-text: {body: {messages: [{$use: question}, {role: assistant, content: [{$use: thought}, {$use: part}]}, {$use: follow-up}]}}
    before-call:
      body:
        tools: [{$use: anthropic-tool}]
        messages:
          - {$use: question}
          - {role: assistant, content: [{$use: thought}, {$use: tool-use, input: {harbour: {$use: passage}}}]}
          - {role: user, content: [{$use: tool-result}]}
  let: {thought: {type: thinking, thinking: The timetable will say., signature: c2lnbmF0dXJl}}

- id: chat-parameters
  rule: compat.real-body
  endpoint: tokenize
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
  pattern: same
  each:
    sdk-0: {http: {headers: {$use: sdk, x-api-key: "{key}"}}}
    sdk-0-beta: {http: {query: beta=true, headers: {$use: sdk, x-api-key: "{key}", anthropic-beta: token-counting-2024-11-01}}}
    sdk-2: {http: {headers: {$use: sdk, authorization: "Bearer {key}"}}}
    curl: {http: {headers: {x-api-key: "{key}", anthropic-version: null}}}
    both-key-headers: {http: {headers: {x-api-key: "{key}", authorization: "Bearer {key}"}}}
  let:
    sdk: {anthropic-version: "2023-06-01", accept: application/json, x-stainless-lang: python, x-stainless-retry-count: "0"}
    plain: {$use: chat, system: Be brief.}
    variant: {$use: plain, $http: {$use: http}}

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
  endpoint: count_tokens
  pattern: accepted
  each:
    redacted-thinking:
      body: {messages: [{$use: question}, {role: assistant, content: [{type: redacted_thinking, data: c2VjcmV0}, {$use: lead-part}]}, {$use: follow-up}]}
    text-document:
      body: {messages: [{role: user, content: [{type: document, source: {type: text, media_type: text/plain, data: High water is at six.}}, {$use: lead-part}]}]}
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
  endpoint: count_tokens
  pattern: accepted
  may_refuse: true
  let: {body: {messages: [{$use: question}, {$use: reply}, {role: system, content: Be brief.}, {$use: follow-up}]}}

- id: system-turn-as-on-tokenize
  rule: compat.newer-blocks
  says: A template that takes a later system turn on one endpoint takes it on the other.
  endpoint: tokenize
  may_refuse: [tokenize]
  requests:
    tokenize: &midway {messages: [{$use: question}, {$use: reply}, {role: system, content: Be brief.}, {$use: follow-up}]}
    count_tokens: {<<: *midway, $http: {endpoint: count_tokens}}
  expect:
    - accepted: [tokenize, count_tokens]

- id: parity
  rule: parity.endpoints
  endpoint: tokenize
  pattern: same
  each:
    one-turn: {plain: {$use: chat}}
    system: {plain: {messages: [{role: system, content: Be brief.}, {$use: question}]}}
    history: {plain: {messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}}
    parts: {plain: {messages: [{role: user, content: [{$times: {count: 5, items: [{type: text, text: tide}]}}]}]}}
    tools: {plain: {$use: chat, tools: [{$use: tool}, {$use: other-tool}]}}
    image: {plain: {$use: image-turn, with: {image: {$image: {size: [100, 60]}}}}}
  let:
    variant: {$use: plain, $http: {endpoint: count_tokens}}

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
