# The provider's routes. docs/profiles.md explains the keys; a profile may describe other counting routes with them.

tokenize:
  path: /v1/tokenize
  format: chat
  takes: [text, chat, tools, images]
  count: tokens
  schemas: tokenize

count_tokens:
  path: /v1/messages/count_tokens
  format: messages
  takes: [chat, tools, images]
  headers: {anthropic-version: "2023-06-01"}
  count: input_tokens
  schemas: count-tokens

models: {path: /v1/models, purpose: listing}

chat:
  path: /v1/chat/completions
  purpose: billing
  format: chat
  count: usage.prompt_tokens
  if_refused: {max_tokens: max_completion_tokens}

responses: {path: /v1/responses, purpose: billing, format: responses, count: usage.input_tokens}

messages:
  path: /v1/messages
  purpose: billing
  format: messages
  headers: {anthropic-version: "2023-06-01"}
  count: usage.input_tokens
  plus: [usage.cache_read_input_tokens]
