says: The counting routes of llama.cpp's llama-server.
# None takes images: they are refused unless the server was started with a projector (--mmproj).
routes:
  tokenize:
    path: /tokenize
    format: chat
    takes: [text]
    # `model` is sent too: a server of several models chooses by it.
    fields: {text: content}
    fixed: {add_special: false}
    ids: tokens
  count_tokens:
    takes: [chat, tools]
  # These two came after build 9222. Each is also served without the /v1.
  chat_input_tokens:
    path: /v1/chat/completions/input_tokens
    format: chat
    takes: [chat, tools]
    count: input_tokens
    optional: true
  input_tokens:
    path: /v1/responses/input_tokens
    format: responses
    takes: [chat, tools]
    count: input_tokens
    optional: true
