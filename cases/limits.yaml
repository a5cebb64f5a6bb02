- id: text
  rule: limits.text
  says: The limit is in bytes of UTF-8, not in characters or in the bytes of JSON escapes.
  endpoint: tokenize
  models: one
  tags: [large]
  each:
    ascii: {unit: "the tide turns ", http: {}}
    multi-byte: {unit: "é 潮汐 🌊 ", http: {}}
    escaped: {unit: "é \"潮\"\n🌊 ", http: {escaped: true}}
  requests:
    at-the-limit: {text: {$fill: {text: {$use: unit}, bytes: {$limit: {of: text}}}}, $http: {$use: http}}
    one-more: {text: {$fill: {text: {$use: unit}, bytes: {$limit: {of: text, plus: 1}}}}, $http: {$use: http}}
  expect:
    - count: {of: at-the-limit, at_least: 100000}
    - refused: {of: one-more, as: text-too-long}

- id: text-over
  rule: limits.text
  endpoint: tokenize
  models: one
  tags: [large]
  pattern: refused
  each:
    by-trailing-space: {body: {text: {$join: [{$fill: {text: "the tide turns ", bytes: {$limit: {of: text}}}}, "\n"]}}}
    beside-messages: {body: {$use: chat, text: {$fill: {text: "the tide turns ", bytes: {$limit: {of: text, plus: 1}}}}}}
  let: {error: text-too-long}

- id: not-on-messages
  rule: limits.text
  says: A message may be longer than the limit on `text`.
  models: one
  tags: [large]
  requests:
    long-message: {messages: [{role: user, content: {$fill: {text: "the tide turns ", bytes: {$limit: {of: text, plus: 100000}}}}}]}
  expect:
    - count: {of: long-message, at_least: 400000}

- id: body
  rule: limits.body
  says: The body is brought to size with JSON whitespace, so the count stays that of its short chat.
  models: one
  tags: [large]
  each:
    content-length: {chunked: false}
    chunked: {chunked: true}
  requests:
    small: {$use: chat}
    at-the-limit: {$use: chat, $http: {size: {$limit: {of: body}}, chunked: {$use: chunked}}}
    one-more: {$use: chat, $http: {size: {$limit: {of: body, plus: 1}}, chunked: {$use: chunked}}}
  expect:
    - equal: [small, at-the-limit]
    - refused: {of: one-more, as: body-too-large}

- id: body-in-bytes
  rule: limits.body
  says: The limit is in bytes, not in characters.
  models: one
  tags: [large]
  pattern: refused
  let:
    body: {messages: [{role: user, content: {$repeat: {text: 潮, times: 1000}}}], $http: {size: {$limit: {of: body, plus: 1}}}}
    error: body-too-large

- id: batch-of-texts
  rule: limits.single
  endpoint: tokenize
  models: one
  pattern: refused
  each:
    two: {body: {text: [Hello, world]}}
    one: {body: {text: [Hello]}}
    none: {body: {text: []}}
    token-ids: {body: {text: [9906, 1917]}}
  let: {error: fields}
