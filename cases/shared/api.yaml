# The API's figures and wordings, as the suite expects them. The reference states them apart, so each checks the other.

models:
  - DeepSeek-V4-Pro-0813-3BIT-REAP
  - DeepSeek-V4-Flash-0731-W4A16-AUTOROUND-REAP
  - GLM-5.2-3BIT-REAP
  - Kimi-K3-3BIT-REAP
  - Kimi-K2.6-W4A16-AUTOROUND-REAP
  - Nemotron3Ultra-3BIT-REAP
  - MiniMax-M3-3BIT-REAP
  - Laguna-S-2.1-W4A16-AUTOROUND-REAP
  - inkling-W4A16-AUTOROUND-REAP
  - MiMo-V2.5-Pro-W8A16
  - MiMo-V2.5-W8A16
  - Hy3-W8A16

limits:
  text: 4000000
  body: 33554432
  requests_a_minute: 120

image:
  patch: 28
  linked: 1024

# `message` is the whole message, `starts` its beginning and `contains` a part of it.
# `anthropic` errors have that shape on count_tokens. All others have the OpenAI shape.
# `when` says which request gets it. Errors that are `about` one thing come from one check in a server.
errors:
  unknown-model:
    when: an unknown model
    about: the model
    rule: errors.model
    status: 400
    type: invalid_request_error
    message: "{endpoint} is available for the hosted open models; unknown model: {model}"
    anthropic: true
  missing-model:
    when: no model
    about: a missing model
    rule: errors.model
    status: 400
    type: invalid_request_error
    starts: "{endpoint} is available for the hosted open models; unknown model:"
    anthropic: true
  model-not-a-string:
    when: a model that is not a string
    about: the model's type
    rule: errors.model
    status: 400
    type: invalid_request_error
    anthropic: true
  no-input:
    when: neither `text` nor `messages`
    about: the input
    rule: errors.no-input
    status: 400
    type: invalid_request_error
    message: send `text` or `messages`
  no-key: {when: no key, about: the key, rule: errors.auth, status: 401, type: authentication_error, contains: Missing authentication}
  wrong-key: {when: a wrong key, about: the key, rule: errors.auth, status: 401, type: authentication_error, contains: Invalid API key}
  unusable-key: {when: an empty or misplaced key, about: the key, rule: errors.auth, status: 401, type: authentication_error}
  text-too-long:
    when: a text past the limit
    about: the text's size
    rule: errors.too-large
    status: 413
    type: invalid_request_error
    message: text too long
  body-too-large: {when: a body past the limit, about: the body's size, rule: errors.too-large, status: 413, type: invalid_request_error}
  media-type:
    when: a content type other than JSON
    about: the content type
    rule: errors.media-type
    status: 415
    type: invalid_request_error
    message: "Expected request with `Content-Type: application/json`"
  fields:
    when: a missing or mistyped field
    about: the fields
    rule: errors.fields
    status: 422
    type: invalid_request_error
    starts: "Failed to deserialize the JSON body into the target type: "
  bad-request: {when: a body of the wrong form, about: the fields, rule: errors.fields, status: 400, type: invalid_request_error}
  unavailable:
    when: a model that is down
    about: a model that is down
    rule: errors.unavailable
    status: 503
    type: api_error
    message: token counting is temporarily unavailable for this model
    anthropic: true
