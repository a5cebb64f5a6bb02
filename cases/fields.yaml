# The optional fields of the two SDKs' types. Several go in one request: if any of them loses the passage, it shows.

- id: marked-for-the-cache
  rule: compat.real-body
  tags: [variations]
  says: A block or a tool with `cache_control` counts.
  endpoint: count_tokens
  models: one
  pattern: counts
  each:
    user-text: {body: {messages: [{role: user, content: [{$use: part, cache_control: {type: ephemeral, ttl: 1h}}]}]}}
    assistant-text: {turn: [{$use: part, cache_control: {type: ephemeral, ttl: 5m}}], body: {$use: reply-of-blocks}}
    result-of-blocks: {results: [{$use: tool-result, content: [{$use: lead-part}, {$use: part}], cache_control: {type: ephemeral}}]}
    whole-request: {body: {$use: user-turn, cache_control: {type: ephemeral}}}
  let: &blocks
    turn: [{$use: tool-use}]
    results: [{$use: tool-result}]
    body: {$use: round-of-blocks}

- id: count_tokens
  rule: compat.real-body
  tags: [variations]
  says: A request with the optional fields that Anthropic's SDK offers for counting is counted.
  endpoint: count_tokens
  models: one
  pattern: counts
  each:
    output_config: {body: {$use: user-turn, output_config: {effort: high}, speed: standard}}
    one-call-at-a-time: {body: {$use: user-turn, tools: [{$use: anthropic-tool}], tool_choice: {type: auto, disable_parallel_tool_use: true}}}
    strict-tool: {tool: {strict: true, input_schema: {$use: schema, additionalProperties: false}}}
    tool-with-examples: {tool: {input_examples: [{harbour: Brest}], allowed_callers: [direct], eager_input_streaming: true, defer_loading: false}}
    tool-with-nulls: {tool: {type: null, cache_control: null, eager_input_streaming: null}}
    call-with-caller:
      body: {$use: round-of-blocks}
      turn: [{$use: tool-use, input: {harbour: {$use: passage}}, caller: {type: direct}, toolset_name: null, cache_control: null}]
  let:
    <<: *blocks
    body: {$use: chat, tools: [{$merge: [{$use: anthropic-tool, description: {$use: passage}}, {$use: tool}]}]}

- id: messages
  rule: compat.real-body
  says: A request with the other optional fields of a real Messages request is counted.
  endpoint: count_tokens
  models: one
  tags: [provider, variations]
  pattern: counts
  each:
    routing: {body: {$use: user-turn, container: container_01, inference_geo: us, diagnostics: {previous_message_id: null}}}
    # Other servers may refuse `thinking` for a model that is not set up to think, as SGLang does.
    thinking: {body: {$use: user-turn, thinking: {type: enabled, budget_tokens: 2048, display: summarized}}}
    adaptive-thinking: {body: {$use: user-turn, thinking: {type: adaptive, display: omitted}}}
    thinking-between-tools: {body: {$use: user-turn, thinking: {type: between_tools}}}
    completed-result: {results: [{$use: long-result, status: completed, toolset_name: null}]}
    running-result: {results: [{$use: long-result, status: running}]}
    failed-result: {results: [{$use: long-result, status: failed, is_error: true}]}
    toolset: {turn: [{$use: tool-use, toolset_name: harbour}], results: [{$use: long-result, toolset_name: harbour}]}
    citations:
      body: {$use: reply-of-blocks}
      turn:
        - $use: part
          citations:
            - {type: page_location, cited_text: noon, document_index: 0, document_title: Tides, start_page_number: 1, end_page_number: 2}
            - {type: content_block_location, cited_text: noon, document_index: 0, document_title: null, start_block_index: 0, end_block_index: 1}
            - {type: web_search_result_location, cited_text: noon, encrypted_index: c2VjcmV0, title: Tides, url: "https://pages.invalid/"}
            - {type: search_result_location, cited_text: noon, search_result_index: 0, source: tides, title: null, start_block_index: 0, end_block_index: 1}
  let:
    <<: *blocks
    long-result: {$use: tool-result, content: {$use: passage}}
    # A server may count these fields. With `tool_choice` the request is left out of the exact comparison.
    body: {$use: round-of-blocks, tool_choice: {type: auto}}

- id: newer
  rule: compat.newer-blocks
  tags: [variations]
  says: A request with Anthropic's own tools, or with every field of a newer block, is counted.
  endpoint: count_tokens
  models: one
  pattern: counts
  each:
    own-tools:
      body:
        $use: user-turn
        tools:
          - {type: bash_20250124, name: bash}
          - {type: text_editor_20250728, name: str_replace_based_edit_tool, max_characters: 9000}
          - {type: memory_20250818, name: memory}
    tool-beside-own-tool: {body: {$use: chat, tools: [{type: bash_20250124, name: bash}, {$use: anthropic-tool, description: {$use: passage}}]}}
    reference-to-a-deferred-tool:
      body:
        tools: [{$use: anthropic-tool}, {$use: anthropic-tool, name: timetable, defer_loading: true}]
        messages:
          - {role: user, content: {$use: passage}}
          - {$use: using}
          - {role: user, content: [{$use: tool-result, content: [{type: tool_reference, tool_name: timetable, cache_control: null}]}]}
    cached-documents:
      body:
        messages:
          - role: user
            content:
              - {$use: text-document, with: {passage: Six.}, title: null, context: null, citations: null, cache_control: {type: ephemeral}}
              - {$use: search-result, with: {passage: Six.}, cache_control: {type: ephemeral}}
              - {$use: part}

- id: image
  rule: image.patches
  says: An image weighs its patches whatever optional fields it has.
  endpoint: count_tokens
  models: one
  tags: [images, variations]
  pattern: weighs
  each:
    cached: {more: {cache_control: {type: ephemeral}, transformations: null}}
    no-transformations: {more: {transformations: {}}}
  let:
    size: [309, 85]
    body: {messages: [{role: user, content: [{$use: lead-part}, {$merge: [{$use: image}, {$use: more}]}]}]}

- id: image-in-a-document
  rule: compat.newer-blocks
  says: The text of a document counts though the document also holds an image.
  endpoint: count_tokens
  models: one
  tags: [images, variations]
  pattern: counts
  let: {body: {messages: [{role: user, content: [{type: document, source: {type: content, content: [{$use: small-image}, {$use: part}]}}, {$use: lead-part}]}]}}

- id: original-detail
  rule: image.forms
  says: An image with the detail `original` weighs its patches.
  endpoint: tokenize
  models: one
  tags: [images, variations]
  requests:
    no-detail: {$use: image-turn, with: {image: {$image: {size: [1024, 768]}}}}
    original: {$use: image-turn, with: {image: {$image: {size: [1024, 768], detail: original}}}}
  expect:
    - equal: [no-detail, original]

- id: chat-completions
  rule: compat.real-body
  says: A request with the optional fields of a real Chat Completions request is counted.
  endpoint: tokenize
  models: one
  tags: [provider, variations]
  pattern: counts
  each:
    penalties: {body: {$use: user-turn, frequency_penalty: 0.5, presence_penalty: 0.5, logit_bias: {"7": -100}, logprobs: true, top_logprobs: 2, stop: END}}
    records: {body: {$use: user-turn, metadata: {trip: "7"}, store: false, safety_identifier: user-7, prompt_cache_key: trip-7, prompt_cache_retention: 24h}}
    output: {body: {$use: user-turn, modalities: [text], reasoning_effort: low, verbosity: low, prediction: {type: content, content: At noon.}}}
    forced-tool: {body: {$use: user-turn, tools: [{$use: tool}], tool_choice: {type: function, function: {name: tide_table}}}}
    cache-breakpoint: {body: {prompt_cache_key: trip-7, messages: [{role: user, content: [{$use: part, prompt_cache_breakpoint: {mode: explicit}}]}]}}
    streamed-call:
      body:
        $use: round
        parallel_tool_calls: false
        messages:
          - {$use: question}
          - {$use: calling, tool_calls: [{$use: call, index: 0, function: {name: tide_table, arguments: {$json: {harbour: {$use: passage}}}}}]}
          - {$use: result}

# The API leaves open what these add, and whether null stands for an absent field.
- id: open-on-tokenize
  rule: roles.counted
  tags: [variations]
  level: should
  says: A request with a null or an outdated field is counted whole, or refused.
  endpoint: tokenize
  models: one
  pattern: counts
  may_refuse: true
  each:
    null-text-and-tools: {body: {$use: user-turn, text: null, tools: null, user: user-7}}
    null-messages: {body: {$use: bare-text, messages: null, user: user-7}}
    null-result: {body: {$use: round, messages: [{role: user, content: {$use: passage}}, {$use: calling}, {$use: result, content: null, name: tide_table}]}}
    null-developer: {body: {user: user-7, messages: [{role: developer, content: null}, {role: user, content: {$use: passage}}]}}
    refusal: {more: {refusal: I cannot say.}}
    audio: {more: {audio: {id: audio_01}}}
    function_call: {more: {function_call: {name: tide_table, arguments: "{}"}}}
  let: {body: {messages: [{$use: question}, {$use: more, role: assistant, content: {$use: passage}}, {$use: follow-up}]}}

- id: open-on-count_tokens
  rule: roles.counted
  tags: [variations]
  level: should
  says: A request with null for an optional field is counted whole, or refused.
  endpoint: count_tokens
  models: one
  pattern: counts
  may_refuse: true
  each:
    null-system-and-tools: {body: {$use: user-turn, system: null, tools: null, cache_control: null}}
    nulls-in-a-round:
      turn: [{$use: thinking-block, signature: null}, {$use: tool-use}]
      results: [{$use: tool-result, content: {$use: passage}, is_error: null}]
      body: {$use: round-of-blocks, tools: [{$use: anthropic-tool, strict: null}]}
