says: The counting route of OpenAI's Responses API, which Dynamo and llama-server have too.
routes:
  # A string as `input` is a user message, so there is no bare text. Images depend on the model.
  input_tokens:
    path: /v1/responses/input_tokens
    format: responses
    takes: [chat, tools]
    count: input_tokens
