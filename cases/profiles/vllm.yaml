says: The counting routes of vLLM.
# None takes images: whether they are counted or refused depends on the model.
routes:
  tokenize:
    path: /tokenize
    format: chat
    takes: [text]
    fields: {text: prompt}
    # By default a text gets the model's begin token.
    fixed: {add_special_tokens: false}
    count: count
    ids: tokens
  tokenize_chat:
    path: /tokenize
    format: chat
    takes: [chat, tools]
    count: count
    ids: tokens
  # `vllm serve` has it; `vllm launch render` and servers of embedding models do not.
  count_tokens:
    takes: [chat, tools]
    optional: true
