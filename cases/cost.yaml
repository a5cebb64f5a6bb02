# The paid cases make real requests, with the smallest output limit that each endpoint takes.
# Each is sent twice, so that the second can hit the prompt cache.

- id: chat
  rule: usage.chat
  endpoint: tokenize
  tags: [paid]
  ordered: true
  each:
    long: {body: {messages: [{role: system, content: {$words: 1300}}, {$use: question}]}}
    tools: {body: {$use: round}}
  let: &chat-completions {billing: {$use: body, max_tokens: 1, $http: {endpoint: chat}}}
  requests: &count-and-bills
    count: {$use: body}
    billed: {$use: billing}
    billed-again: {$use: billing}
  expect: &as-billed [equal: [count, billed, billed-again]]

- id: responses
  rule: usage.responses
  endpoint: tokenize
  tags: [paid]
  ordered: true
  each:
    long:
      body: {messages: [{role: system, content: {$words: 1300}}, {$use: question}]}
      input: {instructions: {$words: 1300}, input: [{$use: question}]}
    tools:
      body: {$use: chat, tools: [{$use: tool}]}
      input:
        input: [{$use: question}]
        tools: [{type: function, name: tide_table, description: Gives the tides of a harbour, parameters: {$use: schema}}]
  let: {billing: {$use: input, max_output_tokens: 16, $http: {endpoint: responses}}}
  requests: *count-and-bills
  expect: *as-billed

- id: messages
  rule: usage.messages
  endpoint: count_tokens
  tags: [paid]
  ordered: true
  each:
    long: {body: {$use: chat, system: {$words: 1300}}}
    tools:
      body:
        tools: [{$use: anthropic-tool}]
        messages: [{$use: question}, {$use: using}, {role: user, content: [{$use: tool-result}]}]
  let: &messages {billing: {$use: body, max_tokens: 1, $http: {endpoint: messages}}}
  requests: *count-and-bills
  expect: *as-billed

- id: chat-with-image
  rule: usage.chat
  endpoint: tokenize
  tags: [paid, images]
  may_refuse: true
  let: {<<: *chat-completions, body: {$use: image-turn, with: {image: {$image: {size: [100, 60]}}}}}
  requests: &count-and-bill {count: {$use: body}, billed: {$use: billing}}
  expect: &as-billed-once [equal: [count, billed]]

- id: messages-with-image
  rule: usage.messages
  endpoint: count_tokens
  tags: [paid, images]
  may_refuse: true
  let: {<<: *messages, body: {$use: image-turn, with: {image: {$image: {size: [100, 60]}}}}}
  requests: *count-and-bill
  expect: *as-billed-once

- id: no-charge
  rule: free.no-charge
  endpoint: none
  models: one
  procedure: no-charge
  alone: true

- id: burst
  rule: free.no-rate-limit
  models: one
  procedure: burst
  alone: true
