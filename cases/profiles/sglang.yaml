says: The counting routes of SGLang and of its gateway, smg.
# None takes images: SGLang counts an image's placeholder, not what the image will cost.
routes:
  tokenize:
    path: /v1/tokenize
    format: chat
    takes: [text]
    fields: {text: prompt}
    # By default SGLang gives a text the model's begin token.
    fixed: {add_special_tokens: false}
    count: count
    ids: tokens
    error: message
  # smg takes only text. It answers a chat with 422.
  tokenize_chat:
    path: /v1/tokenize
    format: chat
    takes: [chat, tools]
    count: count
    ids: tokens
    error: message
    optional: true
  # smg hands this one to a worker, and answers 404 if it has none.
  count_tokens:
    takes: [chat, tools]
    optional: true
