# What these blocks add is open. But a model would read their text, so accepting it and counting nothing misleads.

- id: plain-text
  rule: compat.newer-blocks
  says: The plain text in a document or a search result counts.
  endpoint: count_tokens
  models: one
  pattern: counts
  each: &carriers
    document: {block: {$use: text-document}}
    document-with-title: {block: {$use: text-document, title: Tides, context: From the harbour office, citations: {enabled: false}}}
    document-of-a-string: {block: {type: document, source: {type: content, content: {$use: passage}}}}
    document-of-blocks: {block: {type: document, source: {type: content, content: [{$use: lead-part}, {$use: part}]}}}
    search-result: {block: {$use: search-result}}
    search-result-of-blocks: {block: {$use: search-result, content: [{$use: lead-part}, {$use: part}], citations: {enabled: false}}}
  let: {body: {messages: [{role: user, content: [{$use: block}, {$use: lead-part}]}]}}

- id: plain-text-in-a-result
  rule: compat.newer-blocks
  says: The plain text in a document or a search result counts inside a tool result.
  endpoint: count_tokens
  models: one
  pattern: counts
  each: *carriers
  let: {turn: [{$use: tool-use}], results: [{$use: tool-result, content: [{$use: block}]}], body: {$use: round-of-blocks}}

- id: plain-text-alone
  rule: compat.newer-blocks
  says: A turn that holds only a document or a search result is not empty, and its text counts.
  endpoint: count_tokens
  models: one
  pattern: counts
  each:
    document: {block: {$use: text-document}}
    search-result: {block: {$use: search-result}}
  let: {body: {messages: [{$use: question}, {$use: reply}, {role: user, content: [{$use: block}]}]}}

- id: system-turn
  rule: compat.newer-blocks
  says: A system turn at the start of `messages` counts, as a string and as text blocks.
  endpoint: count_tokens
  models: one
  tags: [provider]
  pattern: in-every-form
  let: {body: {messages: [{role: system, content: {$use: content}}, {$use: question}]}}

- id: refusal
  rule: roles.counted
  level: should
  says: The text of an earlier refusal counts.
  endpoint: tokenize
  models: one
  pattern: counts
  may_refuse: true
  let: {body: {messages: [{$use: question}, {role: assistant, content: [{type: refusal, refusal: {$use: passage}}]}, {$use: follow-up}]}}

# Only the provider promises to count it as a system message. A template that does not know the role may drop it.
- id: developer
  rule: roles.counted
  level: should
  tags: [variations]
  says: The text of a developer message counts.
  endpoint: tokenize
  models: one
  pattern: counts
  may_refuse: true
  let: {body: {messages: [{role: developer, content: {$use: passage}}, {$use: question}]}}
