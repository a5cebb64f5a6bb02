# Every rule of the API. Ids are public names, and are kept.
#   level       must or should; `should_on` lowers it on one endpoint
#   everywhere  also judged on the answers to other rules' cases
#   unchecked   why no case can check it

models.served: {level: must, everywhere: true, says: Every expected model is counted on both endpoints.}
models.listed: {level: must, says: "GET /v1/models gives both counting paths in the `endpoints` of every model that counts."}
models.listed-truly: {level: should, says: A model that the list shows with a counting path can be counted there.}
models.case: {level: must, should_on: count_tokens, says: A model's id is found in any letter case.}
models.spelling: {level: must, says: The reply of /v1/tokenize spells the model's id as it is published.}
models.unknown: {level: must, says: An id that is not a hosted open model gets 400.}

reply.shape: {level: must, everywhere: true, says: "A count comes as 200 and JSON, in the documented fields, written as an integer."}
count.own-tokenizer: {level: must, everywhere: true, says: "Counts come from the model's own tokenizer, and are never estimated."}
count.own-template: {level: must, everywhere: true, says: "A chat counts as the whole prompt that the model's own template makes of it, up to the reply."}
count.whole: {level: must, says: "Nothing is cut off or skipped, however long the input or its lists."}
count.repeatable: {level: must, says: "A count is the same whatever was sent before it or beside it; no cache lowers it."}
text.as-sent: {level: must, says: "`text` is counted bare and unchanged: no chat layout, begin or end token, or trimming."}
text.any: {level: must, says: "Every Unicode text within the limit is counted, be it special spellings, NUL or one long run."}
text.empty: {level: must, says: The empty text counts 0.}
text.precedence: {level: must, says: "When `text` and `messages` both come, `text` is what counts, even if empty."}
text.no-tools: {level: must, says: "`tools` beside `text` add nothing."}
roles.counted: {level: must, says: "System, user, assistant and tool messages count, given as a string or as text parts."}
roles.developer: {level: must, says: A developer message counts as a system message does.}
roles.empty: {level: must, says: A message with neither content nor a tool call adds nothing.}
tools.definitions: {level: must, says: "Each tool's name, description and schema count."}
tools.history: {level: must, says: Tool calls and results in earlier turns count.}
blocks.counted: {level: must, says: "count_tokens counts text, image, tool_use and tool_result blocks."}
system.forms: {level: must, says: "The `system` of count_tokens counts, as a string or as text blocks."}
image.patches: {level: must, says: "An inline PNG or JPEG weighs ceil(width/28) × ceil(height/28), whatever its file size or place."}
image.forms: {level: should, says: "GIF and WebP weigh the same, and `detail` changes nothing."}
image.adds-exactly: {level: must, says: An image adds its weight to a text message and nothing more.}
image.url: {level: must, says: "An image given by http(s) URL weighs 1,024."}
image.not-fetched: {level: must, says: An image's URL is never requested.}
compat.ignored: {level: must, says: "count_tokens takes tool_choice, max_tokens, temperature, top_p, stop_sequences, stream and thinking, to no effect."}
compat.real-body: {level: must, should_on: tokenize, says: The body of a real request can be sent unchanged.}
compat.clients: {level: must, says: "The Anthropic SDKs, Claude Code and plain curl can call count_tokens."}
compat.newer-blocks: {level: should, says: "count_tokens takes newer blocks, tools without a schema, and system turns among the messages."}
parity.endpoints: {level: should, says: Both formats give one conversation the same count.}

usage.chat: {level: must, says: The count is the `prompt_tokens` that Chat Completions bills.}
usage.responses: {level: must, says: The count is the `input_tokens` that Responses bills.}
usage.messages: {level: must, says: The count is the `input_tokens` plus `cache_read_input_tokens` that Messages bills.}
free.no-charge: {level: must, says: Counting leaves the balance and the usage log untouched.}
free.no-rate-limit: {level: must, everywhere: true, says: "Counting is outside the limit of 120 requests a minute. A guard against floods, above that rate, is allowed."}

limits.text: {level: must, says: "`text` takes up to 4,000,000 bytes of UTF-8, and gets 413 past that. Messages have no such limit."}
limits.body: {level: must, says: "A body takes up to 32 MiB, and gets 413 past that, however it is framed."}
limits.single: {level: must, says: "A request holds one text or one conversation, not a batch."}

errors.model: {level: must, everywhere: true, says: "An unknown model (on count_tokens, a missing one too) gets 400 and the documented message."}
errors.no-input: {level: must, everywhere: true, says: "/v1/tokenize without `text` or `messages` gets 400 and the documented message."}
errors.auth: {level: must, everywhere: true, says: "A missing or wrong key gets 401, and a message that says which."}
errors.too-large: {level: must, everywhere: true, says: Input past a limit gets 413 and the documented type and message.}
errors.media-type: {level: must, everywhere: true, says: A request without a JSON content type gets 415 and the documented message.}
errors.fields: {level: must, everywhere: true, says: A missing required field or a wrong type gets 422 and the documented message.}
errors.unavailable: {level: must, everywhere: true, says: A model that cannot be counted just now gets 503 and the documented message.}
errors.shape: {level: must, everywhere: true, says: "Errors have the OpenAI shape, except that count_tokens gives its 400 for the model and its 503 the Anthropic shape."}
errors.no-crash: {level: should, everywhere: true, says: No request ends in a 500 or a dropped connection.}

# Not a rule of the API: judged only with --baseline.
baseline.unchanged: {level: must, says: Every count is what the baseline recorded.}
