- id: block
  rule: blocks.counted
  says: A text, tool_use or tool_result block counts, and only once.
  endpoint: count_tokens
  pattern: counts-once
  each:
    text: {messages: [{role: user, content: [{$use: part}]}]}
    middle-text: {messages: [{role: user, content: [{$use: lead-part}, {$use: part}, {$use: lead-part}]}]}
    tool-use: {turn: [{$use: tool-use, input: {harbour: {$use: passage}}}]}
    text-before-tool-use: {turn: [{$use: part}, {$use: tool-use}]}
    text-after-tool-use: {turn: [{$use: tool-use}, {$use: part}]}
    result-string: {results: [{$use: tool-result, content: {$use: passage}}]}
    result-blocks: {results: [{$use: tool-result, content: [{$use: part}]}]}
    second-result-block: {results: [{$use: tool-result, content: [{$use: lead-part}, {$use: part}]}]}
    failed-result: {results: [{$use: tool-result, is_error: true, content: {$use: passage}}]}
  let: &round-of-blocks
    turn: [{$use: tool-use}]
    results: [{$use: tool-result}]
    messages: [{$use: question}, {role: assistant, content: {$use: turn}}, {role: user, content: {$use: results}}]
    body: {tools: [{$use: anthropic-tool}], messages: {$use: messages}}

- id: mixed
  rule: blocks.counted
  models: some
  says: Each block counts where a turn has several calls or results, or text beside a result.
  endpoint: count_tokens
  pattern: counts-once
  may_refuse: true
  each:
    text-after-result: {results: [{$use: tool-result}, {$use: part}]}
    result-before-text: {results: [{$use: tool-result, content: {$use: passage}}, {$use: lead-part}]}
    second-tool-use:
      turn: [{$use: tool-use}, {$use: tool-use, id: call00002, input: {harbour: {$use: passage}}}]
      results: [{$use: tool-result}, {$use: tool-result, tool_use_id: call00002}]
    second-result:
      turn: [{$use: tool-use}, {$use: tool-use, id: call00002}]
      results: [{$use: tool-result}, {$use: tool-result, tool_use_id: call00002, content: {$use: passage}}]
  let: *round-of-blocks

- id: image
  rule: blocks.counted
  endpoint: count_tokens
  tags: [images]
  pattern: weighs
  each:
    in-a-turn: {body: {$use: image-turn}}
    in-a-result: {results: [{$use: tool-result, content: [{$use: image}]}]}
  let: {<<: *round-of-blocks, size: [280, 280]}

- id: image-after-result
  rule: blocks.counted
  endpoint: count_tokens
  tags: [images]
  pattern: weighs
  may_refuse: true
  let: {<<: *round-of-blocks, size: [280, 280], results: [{$use: tool-result}, {$use: image}]}

- id: system
  rule: system.forms
  models: some
  says: The system prompt counts, as a string and in any of its text blocks.
  endpoint: count_tokens
  pattern: counts-once
  each:
    string: {system: {$use: passage}}
    one-block: {system: [{$use: part}]}
    first-block: {system: [{$use: part}, {$use: lead-part}]}
    last-block: {system: [{$use: lead-part}, {$use: lead-part}, {$use: part}]}
    cached-block: {system: [{$use: lead-part}, {$use: part, cache_control: {type: ephemeral}}]}
  let: {body: {$use: chat, system: {$use: system}}}

- id: system-block-as-string
  rule: system.forms
  level: should
  says: A system prompt of one text block counts as its string does.
  endpoint: count_tokens
  let:
    plain: {$use: chat, system: {$words: 20}}
    variant: {$use: chat, system: [{type: text, text: {$words: 20}}]}
  requests:
    string: {$use: plain}
    one-block: {$use: variant}
  expect:
    - equal: [string, one-block]
