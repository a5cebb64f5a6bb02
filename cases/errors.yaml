# Each request has exactly one fault, since the API leaves open which of several errors wins.
# Statuses are judged under the case's rule. Wordings and shapes (shared/api.yaml) are judged under their own.

- id: unknown-model
  rule: errors.model
  says: An unknown model gets 400, and a message that names it as it was sent.
  models: one
  tags: [provider]
  pattern: refused
  each:
    providers-own: {model: shannon-3}
    mixed-case: {model: Shannon-3-Pro}
    needs-escaping: {model: 'no "such" model <é>'}
  let: {body: {$use: chat, model: {$use: model}}, error: unknown-model}

- id: missing-model
  rule: errors.model
  says: On count_tokens, a body without `model` gets 400.
  endpoint: count_tokens
  models: one
  tags: [provider]
  pattern: refused
  let: {body: {$use: chat, $http: {omit: [model]}}, error: missing-model}

- id: no-input
  rule: errors.no-input
  says: A body with neither `text` nor `messages` gets 400.
  endpoint: tokenize
  models: one
  tags: [provider]
  pattern: refused
  each:
    only-model: {body: {}}
    only-tools: {body: {tools: [{$use: tool}]}}
  let: {error: no-input}

- id: key
  rule: errors.auth
  says: A missing or wrong key gets 401, however close it is to the right one.
  models: one
  tags: [provider]
  pattern: refused
  each:
    none: {headers: {authorization: null}, error: no-key}
    wrong: {headers: {authorization: Bearer not-the-key-7c1d}}
    wrong-with-usual-prefix: {headers: {authorization: Bearer sk-0000000000000000000000000000000000000000}}
    extended: {headers: {authorization: "Bearer {key}x"}}
    prefixed: {headers: {authorization: "Bearer x{key}"}}
    cut-short: {headers: {authorization: "Bearer {key-cut}"}}
    other-case: {headers: {authorization: "Bearer {key-swapped}"}}
    empty: {headers: {authorization: Bearer}, error: unusable-key}
    wrong-in-x-api-key: {headers: {x-api-key: not-the-key-7c1d}, error: unusable-key}
  let: &keyed {body: {$use: chat, $http: {headers: {$use: headers}}}, error: wrong-key}

- id: x-api-key
  rule: errors.auth
  says: A missing or wrong key in `x-api-key` gets 401.
  endpoint: count_tokens
  models: one
  tags: [provider]
  pattern: refused
  each:
    wrong: {headers: {x-api-key: not-the-key-7c1d}}
    extended: {headers: {x-api-key: "{key}x"}}
    cut-short: {headers: {x-api-key: "{key-cut}"}}
    empty: {headers: {x-api-key: ""}, error: unusable-key}
    none-on-beta: {body: {$use: chat, $http: {query: beta=true, headers: {authorization: null}}}, error: no-key}
  let: *keyed

- id: key-for-text
  rule: errors.auth
  says: A text needs the key too, even an empty one.
  endpoint: tokenize
  tags: [provider]
  pattern: refused
  each:
    text: {text: Hello}
    empty-text: {text: ""}
  let: {body: {text: {$use: text}, $http: {headers: {authorization: null}}}, error: no-key}

- id: key-after-success
  rule: errors.auth
  says: A request that was just counted still needs the key.
  tags: [provider]
  ordered: true
  requests:
    with-key: {$use: chat}
    without: {$use: chat, $http: {headers: {authorization: null}}}
  expect:
    - accepted: [with-key]
    - refused: {of: without, as: no-key}

- id: right-key
  rule: errors.auth
  says: The key is accepted as a Bearer token.
  models: one
  pattern: accepted
  let: {body: {$use: chat, $http: {headers: {authorization: "Bearer {key}"}}}}

- id: right-x-api-key
  rule: errors.auth
  says: The key is accepted in `x-api-key`.
  endpoint: count_tokens
  models: one
  pattern: accepted
  let: {body: {$use: chat, $http: {headers: {x-api-key: "{key}"}}}}

- id: text-too-long
  rule: errors.too-large
  says: A text past the limit gets 413.
  endpoint: tokenize
  models: one
  tags: [provider, large]
  pattern: refused
  let: {body: {text: {$fill: {text: "the tide turns ", bytes: {$limit: {of: text, plus: 500000}}}}}, error: text-too-long}

- id: body-too-large
  rule: errors.too-large
  says: A body past the limit gets 413.
  models: one
  tags: [provider, large]
  pattern: refused
  let: {body: {$use: chat, $http: {size: {$limit: {of: body, plus: 1000000}}}}, error: body-too-large}

- id: media-type
  rule: errors.media-type
  says: A body that is not sent as JSON gets 415.
  models: one
  tags: [provider]
  pattern: refused
  each:
    none: {type: null}
    text: {type: text/plain}
    form: {type: application/x-www-form-urlencoded}
    bytes: {type: application/octet-stream}
    xml: {type: application/xml}
    starts-like-json: {type: application/jsonnet}
    json-as-parameter: {type: text/plain; format="application/json"}
  let: &typed {body: {$use: chat, $http: {headers: {content-type: {$use: type}}}}, error: media-type}

- id: json-media-type
  rule: errors.media-type
  says: A JSON content type is accepted with a charset.
  models: one
  pattern: accepted
  each:
    charset: {type: application/json; charset=utf-8}
    packed-charset: {type: application/json;charset=UTF-8}
  let: *typed

- id: json-media-type
  rule: errors.media-type
  level: should
  says: A JSON content type is accepted in any letter case, as HTTP has it.
  models: one
  pattern: accepted
  each:
    other-case: {type: Application/JSON}
  let: *typed

- id: tokenize-field
  rule: errors.fields
  says: A body without `model`, or with a field of the wrong type, gets 422.
  endpoint: tokenize
  models: one
  tags: [provider]
  pattern: refused
  each:
    text-without-model: {body: {text: Hello, $http: {omit: [model]}}}
    chat-without-model: {body: {$use: chat, $http: {omit: [model]}}}
    text-number: {body: {text: 7}}
    text-zero: {body: {text: 0}}
    text-false: {body: {text: false}}
    text-object: {body: {text: {value: Hello}}}
    messages-string: {body: {messages: Hello}}
    messages-object: {body: {messages: {$use: question}}}
    messages-number: {body: {messages: 7}}
    tools-string: {body: {$use: chat, tools: tide_table}}
    tools-object: {body: {$use: chat, tools: {$use: tool}}}
  let: {error: fields}

- id: tokenize-field
  rule: errors.fields
  says: A `model` that is not a string gets 422, or 400 in any words.
  endpoint: tokenize
  models: one
  tags: [provider]
  each:
    model-number: {body: {model: 7, text: Hello}}
    model-list: {body: {model: [{$model: published}], text: Hello}}
  requests:
    model-of-another-type: {$use: body}
  expect:
    - refused: {of: model-of-another-type, as: [fields, model-not-a-string]}

- id: count_tokens-field
  rule: errors.fields
  says: A body without `messages`, or with a field of the wrong type, gets 422.
  endpoint: count_tokens
  models: one
  tags: [provider]
  pattern: refused
  each:
    no-messages: {body: {}}
    only-system: {body: {system: Be brief.}}
    text-for-messages: {body: {text: Hello}}
    messages-string: {body: {messages: Hello}}
    messages-object: {body: {messages: {$use: question}}}
    system-number: {body: {$use: chat, system: 7}}
    system-true: {body: {$use: chat, system: true}}
    system-object: {body: {$use: chat, system: {$use: lead-part}}}
    tools-string: {body: {$use: chat, tools: tide_table}}
    tools-object: {body: {$use: chat, tools: {$use: anthropic-tool}}}
  let: {error: fields}

- id: count_tokens-field
  rule: errors.fields
  says: A `model` that is not a string gets 422, or 400 in any words.
  endpoint: count_tokens
  models: one
  tags: [provider]
  each:
    model-number: {body: {$use: chat, model: 7}}
    model-list: {body: {$use: chat, model: [{$model: published}]}}
  requests:
    model-of-another-type: {$use: body}
  expect:
    - refused: {of: model-of-another-type, as: [fields, model-not-a-string]}

- id: unavailable
  rule: errors.unavailable
  says: A chat for a model that cannot be counted just now gets 503.
  models: one
  tags: [provider]
  pattern: refused
  let: {body: {$use: chat, model: {$model: unavailable}}, error: unavailable}

- id: unavailable-text
  rule: errors.unavailable
  says: A text for a model that cannot be counted just now gets 503.
  endpoint: tokenize
  models: one
  tags: [provider]
  pattern: refused
  let: {body: {text: Hello, model: {$model: unavailable}}, error: unavailable}

# The statuses belong to the cases above. These stand for the shapes when the rule is run alone.
- id: shape
  rule: errors.shape
  says: Each error has the documented shape.
  models: one
  tags: [provider]
  each:
    unknown-model: {body: {$use: chat, model: shannon-3}, error: unknown-model}
    no-key: {body: {$use: chat, $http: {headers: {authorization: null}}}, error: no-key}
    wrong-key: {body: {$use: chat, $http: {headers: {authorization: Bearer not-the-key-7c1d}}}, error: wrong-key}
    media-type: {body: {$use: chat, $http: {headers: {content-type: text/plain}}}, error: media-type}
    fields: {body: {$http: {raw: '{"model": 7, "messages": 7}'}}, error: fields}
  requests: &one-request {request: {$use: body}}
  expect: &in-shape [shaped: {of: request, as: {$use: error}}]

- id: shape-on-tokenize
  rule: errors.shape
  says: Every error of /v1/tokenize has the OpenAI shape.
  endpoint: tokenize
  models: one
  tags: [provider]
  each:
    no-input: {body: {}, error: no-input}
  requests: *one-request
  expect: *in-shape

- id: shape-on-tokenize
  rule: errors.shape
  says: The error for broken JSON has the OpenAI shape. Its status and wording are open.
  endpoint: tokenize
  models: one
  tags: [provider]
  each:
    broken-json: {body: {$http: {raw: '{"model": '}}}
  requests:
    broken-json: {$use: body}
  expect:
    - shaped: {of: broken-json}

- id: shape-of-missing-model
  rule: errors.shape
  says: The error for a missing model has the Anthropic shape.
  endpoint: count_tokens
  models: one
  tags: [provider]
  let: {body: {$use: chat, $http: {omit: [model]}}, error: missing-model}
  requests: *one-request
  expect: *in-shape

- id: shape-of-too-large
  rule: errors.shape
  says: The error for a body past the limit has the OpenAI shape.
  models: one
  tags: [provider, large]
  let: {body: {$use: chat, $http: {size: {$limit: {of: body, plus: 1}}}}, error: body-too-large}
  requests: *one-request
  expect: *in-shape
