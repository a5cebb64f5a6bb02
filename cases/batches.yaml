# Only on tokenize: the API gives no shape for a 400 of count_tokens that is not about the model.

- id: chats
  rule: limits.single
  says: A request holds one conversation. A list of them gets 422 or 400, and no count.
  endpoint: tokenize
  models: one
  tags: [provider, variations]
  each:
    two: {body: {messages: [[{$use: question}], [{$use: follow-up}]]}}
    one: {body: {messages: [[{$use: question}]]}}
    of-bodies: {body: {$http: {raw: {$json: [&body {model: {$model: published}, messages: [{$use: question}]}, *body]}}}}
  requests:
    batch: {$use: body}
  expect:
    - refused: {of: batch, as: [fields, bad-request]}
