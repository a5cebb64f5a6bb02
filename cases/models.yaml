- id: served
  rule: models.served
  pattern: accepted
  let: {body: {$use: chat}}

- id: listed
  rule: models.listed
  endpoint: none
  procedure: listed

- id: listed-truly
  rule: models.listed-truly
  endpoint: none
  models: one
  procedure: listed-truly

- id: any-case
  rule: models.case
  says: The id in another letter case counts the same.
  each: &spellings
    upper: {model: {$model: upper}}
    lower: {model: {$model: lower}}
    swapped: {model: {$model: swapped}}
  pattern: same
  let:
    plain: {messages: [{role: user, content: {$words: 30}}]}
    variant: {model: {$use: model}, messages: [{role: user, content: {$words: 30}}]}

- id: any-case-text
  rule: models.case
  endpoint: tokenize
  each: *spellings
  pattern: same
  let:
    plain: {text: {$words: 30}}
    variant: {model: {$use: model}, text: {$words: 30}}

- id: spelling
  rule: models.spelling
  endpoint: tokenize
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
  models: one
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
  models: one
  pattern: refused
  let:
    body: {model: {$join: [" ", {$model: published}, " "]}, messages: [{$use: question}]}
    error: unknown-model

- id: unknown-with-text
  rule: models.unknown
  endpoint: tokenize
  models: one
  each:
    text: {text: Hello}
    empty-text: {text: ""}
  pattern: refused
  let:
    body: {model: shannon-3, text: {$use: text}}
    error: unknown-model
