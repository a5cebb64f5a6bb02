# Each kind of block or part beside each other kind. Whatever the neighbour adds, the text, call or result still counts.

- id: image
  rule: roles.counted
  says: Text counts on either side of an image.
  models: one
  tags: [images, variations]
  pattern: counts
  each:
    before-in-a-turn: {content: [{$use: part}, {$use: small-image}]}
    after-in-a-turn: {content: [{$use: small-image}, {$use: part}]}
    between-links: {content: [{$use: link}, {$use: part}, {$use: link}]}
    before-in-a-result: {content: [{$use: part}, {$use: small-image}], body: {$use: in-result}}
    after-in-a-result: {content: [{$use: small-image}, {$use: part}], body: {$use: in-result}}
  let:
    link: {$image: {url: "https://images.invalid/a.png"}}
    body: {messages: [{role: user, content: {$use: content}}]}
    in-result: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: content}}]}

- id: image-after-a-result
  rule: blocks.counted
  says: A result counts though an image follows it in the same turn.
  endpoint: count_tokens
  models: one
  tags: [images, variations]
  pattern: counts
  may_refuse: true
  let: {turn: [{$use: tool-use}], results: [{$use: long-result}, {$use: small-image}], body: {$use: round-of-blocks}, long-result: {$use: tool-result, content: {$use: passage}}}

- id: newer-block
  rule: compat.newer-blocks
  tags: [variations]
  says: Text and results count on either side of a document or a search result.
  endpoint: count_tokens
  models: one
  pattern: counts
  each:
    text-before-document: {body: {messages: [{role: user, content: [{$use: part}, {$use: document}]}]}}
    text-after-document: {body: {messages: [{role: user, content: [{$use: document}, {$use: part}]}]}}
    text-before-search-result: {body: {messages: [{role: user, content: [{$use: part}, {$use: found}]}]}}
    text-after-search-result: {body: {messages: [{role: user, content: [{$use: found}, {$use: part}]}]}}
    text-before-document-in-a-result: {results: [{$use: tool-result, content: [{$use: part}, {$use: document}]}]}
    text-after-document-in-a-result: {results: [{$use: tool-result, content: [{$use: document}, {$use: part}]}]}
  let: &blocks
    document: {$use: text-document, with: {passage: High water is at six.}}
    found: {$use: search-result, with: {passage: High water is at six.}}
    redacted: {type: redacted_thinking, data: c2VjcmV0}
    reference: {type: tool_reference, tool_name: tide_table}
    long-use: {$use: tool-use, input: {harbour: {$use: passage}}}
    turn: [{$use: tool-use}]
    results: [{$use: tool-result}]
    body: {$use: round-of-blocks}

# Anthropic's own API checks signatures, and wants search results and references alone in a result.
- id: newer-block-here
  rule: compat.newer-blocks
  says: Text and calls count on either side of redacted thinking, a search result or a tool reference.
  endpoint: count_tokens
  models: one
  tags: [provider, variations]
  pattern: counts
  each:
    text-after-redacted-thinking: {turn: [{$use: redacted}, {$use: part}], body: {$use: reply-of-blocks}}
    text-before-redacted-thinking: {turn: [{$use: part}, {$use: redacted}], body: {$use: reply-of-blocks}}
    call-after-redacted-thinking: {turn: [{$use: thinking-block}, {$use: redacted}, {$use: long-use}]}
    text-before-reference: {results: [{$use: tool-result, content: [{$use: part}, {$use: reference}]}]}
    text-after-reference: {results: [{$use: tool-result, content: [{$use: reference}, {$use: part}]}]}
    text-before-search-result: {results: [{$use: tool-result, content: [{$use: part}, {$use: found}]}]}
    text-after-search-result: {results: [{$use: tool-result, content: [{$use: found}, {$use: part}]}]}
  let: *blocks

- id: interleaved-thinking
  rule: compat.real-body
  says: Text and calls count on either side of a thinking block.
  endpoint: count_tokens
  models: one
  tags: [provider, variations]
  pattern: counts
  each:
    text-before: {turn: [{$use: part}, {$use: thinking-block}]}
    text-between: {turn: [{$use: thinking-block}, {$use: part}, {$use: thinking-block}, {$use: lead-part}]}
    call-before: {turn: [{$use: long-use}, {$use: thinking-block}], chat: {$use: round-of-blocks}}
    text-after-omitted-thinking: {turn: [{$use: thinking-block, thinking: ""}, {$use: part}]}
  let:
    <<: *blocks
    # What joins thinking blocks is open. With `tool_choice` the request is left out of the exact comparison.
    chat: {$use: reply-of-blocks}
    body: {$use: chat, tools: [{$use: anthropic-tool}], tool_choice: {type: auto}}

- id: several-calls
  rule: blocks.counted
  tags: [variations]
  says: Each block counts where calls, results and text are mixed.
  endpoint: count_tokens
  models: one
  pattern: counts
  may_refuse: true
  each:
    text-between-calls: {turn: [{$use: tool-use}, {$use: part}, {$use: second-use}]}
    call-before-text-and-call: {turn: [{$use: long-use}, {$use: lead-part}, {$use: second-use}]}
    text-between-results: {results: [{$use: tool-result}, {$use: part}, {$use: second-result}]}
    text-before-results: {results: [{$use: part}, {$use: tool-result}, {$use: second-result}]}
    result-after-text: {results: [{$use: lead-part}, {$use: long-result}, {$use: second-result}]}
    second-text-after-results: {results: [{$use: tool-result}, {$use: second-result}, {$use: lead-part}, {$use: part}]}
    result-after-one-without-content: {results: [{type: tool_result, tool_use_id: call00002}, {$use: long-result}]}
    result-after-an-empty-one: {results: [{$use: second-result, content: []}, {$use: long-result}]}
    result-before-document: {results: [{$use: long-result}, {$use: second-result}, {$use: document}]}
    failed-result-as-blocks: {results: [{$use: tool-result, is_error: true, content: [{$use: lead-part}, {$use: part}]}, {$use: second-result}]}
  let:
    <<: *blocks
    second-use: {$use: tool-use, id: call00002}
    second-result: {$use: tool-result, tool_use_id: call00002}
    long-result: {$use: tool-result, content: {$use: passage}}
    turn: [{$use: tool-use}, {$use: second-use}]
    results: [{$use: tool-result}, {$use: second-result}]

# The API does not list these, so a refusal is allowed. A crash is not, nor is losing the text beside them.
- id: unlisted-block
  rule: compat.newer-blocks
  tags: [variations]
  says: Text counts beside a block that the API does not list.
  endpoint: count_tokens
  models: one
  pattern: counts
  may_refuse: true
  each:
    web-search: {ran: web_search, output: {type: web_search_tool_result, content: [{type: web_search_result, url: "https://pages.invalid/", title: Tides, encrypted_content: c2VjcmV0}]}}
    web-fetch: {ran: web_fetch, output: {type: web_fetch_tool_result, content: {type: web_fetch_tool_result_error, error_code: unavailable}}}
    code: {ran: code_execution, output: {type: code_execution_tool_result, content: {type: code_execution_result, stdout: "6", stderr: "", return_code: 0, content: []}}}
    bash: {ran: bash_code_execution, output: {type: bash_code_execution_tool_result, content: {type: bash_code_execution_result, stdout: "6", stderr: "", return_code: 0, content: []}}}
    editor: {ran: text_editor_code_execution, output: {type: text_editor_code_execution_tool_result, content: {type: text_editor_code_execution_create_result, is_file_update: false}}}
    tool-search: {ran: tool_search_tool_regex, output: {type: tool_search_tool_result, content: {type: tool_search_tool_search_result, tool_references: [{$use: reference}]}}}
    upload: {body: {messages: [{role: user, content: [{type: container_upload, file_id: file_01}, {$use: part}]}]}}
    document-by-url: {body: {messages: [{role: user, content: [{type: document, source: {type: url, url: "https://pages.invalid/a.pdf"}}, {$use: part}]}]}}
    document-by-id: {body: {messages: [{role: user, content: [{type: document, source: {type: file, file_id: file_01}}, {$use: part}]}]}}
    browser-state: {body: {$use: round-of-blocks}, turn: [{$use: tool-use}], results: [{$use: tool-result, content: [{type: browser_state, tabs: []}, {$use: part}]}]}
  let:
    <<: *blocks
    turn:
      - {type: server_tool_use, id: srvtoolu_01, name: {$use: ran}, input: {query: tides}}
      - {$use: output, tool_use_id: srvtoolu_01}
      - {$use: part}
    body: {$use: reply-of-blocks, tools: [{$use: anthropic-tool}]}

- id: unlisted-part
  rule: roles.counted
  tags: [variations]
  level: should
  says: Text counts beside a part that the API does not list.
  endpoint: tokenize
  models: one
  pattern: counts
  may_refuse: true
  each:
    audio: {other: {type: input_audio, input_audio: {data: UklGRiQAAABXQVZF, format: wav}}}
    file: {other: {type: file, file: {filename: tides.pdf, file_data: "data:application/pdf;base64,JVBERi0xLjQKJSVFT0YK"}}}
    refusal: {body: {messages: [{$use: question}, {role: assistant, content: [{type: refusal, refusal: I cannot say.}, {$use: part}]}, {$use: follow-up}]}}
  let: {body: {messages: [{role: user, content: [{$use: other}, {$use: part}]}]}}
