- id: served
  rule: models.served
  says: A short chat is counted.
  pattern: accepted
  let: {body: {$use: chat}}

- id: served-for-text
  rule: models.served
  says: A short text is counted.
  endpoint: tokenize
  pattern: accepted
  let: {body: {text: Hello}}

- id: listed
  rule: models.listed
  says: The model list shows both counting paths for the model.
  endpoint: none
  tags: [provider]
  procedure: listed

- id: listed-truly
  rule: models.listed-truly
  says: A model that is listed with a counting path is counted there.
  endpoint: none
  models: one
  tags: [provider]
  procedure: listed-truly

- id: any-case
  rule: models.case
  says: The id in another letter case counts the same.
  tags: [provider]
  each: &spellings
    upper: {model: {$model: upper}}
    lower: {model: {$model: lower}}
    swapped: {model: {$model: swapped}}
  let:
    plain: {messages: [{role: user, content: {$words: 30}}]}
    variant: {model: {$use: model}, messages: [{role: user, content: {$words: 30}}]}
  requests:
    published-id: {$use: plain}
    other-letter-case: {$use: variant}
  expect:
    - equal: [published-id, other-letter-case]

- id: any-case-text
  rule: models.case
  says: A text counts the same with the id in another letter case.
  endpoint: tokenize
  tags: [provider]
  each: *spellings
  let:
    plain: {text: {$words: 30}}
    variant: {model: {$use: model}, text: {$words: 30}}
  requests:
    published-id: {$use: plain}
    other-letter-case: {$use: variant}
  expect:
    - equal: [published-id, other-letter-case]

- id: spelling
  rule: models.spelling
  says: The reply spells the id as it is published, however it was sent.
  endpoint: tokenize
  tags: [provider]
  each:
    published: {model: {$model: published}}
    <<: *spellings
  requests:
    text: {model: {$use: model}, text: Hello}
    empty: {model: {$use: model}, text: ""}
    chat: {model: {$use: model}, messages: [{$use: question}]}
  expect:
    - names_model: [text, empty, chat]

- id: unknown
  rule: models.unknown
  says: An id that is not a hosted model gets 400, however close it is to one.
  models: one
  tags: [provider]
  each:
    providers-own: {model: shannon-3}
    providers-other: {model: shannon-2-pro}
    openai: {model: gpt-4o}
    anthropic: {model: claude-sonnet-4-5}
    made-up: {model: no-such-model}
    empty: {model: ""}
    cut-short: {model: {$model: cut}}
    extended: {model: {$join: [{$model: published}, -x9]}}
    prefixed: {model: {$join: [x9/, {$model: published}]}}
  pattern: refused
  let:
    body: {model: {$use: model}, messages: [{$use: question}]}
    error: unknown-model

- id: unknown-for-its-spaces
  rule: models.unknown
  level: should
  says: An id with spaces around it gets 400.
  models: one
  tags: [provider]
  pattern: refused
  let:
    body: {model: {$join: [" ", {$model: published}, " "]}, messages: [{$use: question}]}
    error: unknown-model

- id: unknown-with-text
  rule: models.unknown
  says: An unknown model gets 400 for a text too, even an empty one.
  endpoint: tokenize
  models: one
  tags: [provider]
  each:
    text: {text: Hello}
    empty-text: {text: ""}
  pattern: refused
  let:
    body: {model: shannon-3, text: {$use: text}}
    error: unknown-model
