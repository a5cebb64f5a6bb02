# Each form of a message's content, in each place where a message can stand.

- id: turn
  rule: roles.counted
  tags: [variations]
  says: A message counts as a string and as text parts, wherever it stands in the conversation.
  models: one
  pattern: in-every-form
  each:
    only-user: {messages: [{$use: user}]}
    user-after-system: {messages: [{role: system, content: Be brief.}, {$use: user}]}
    middle-user: {messages: [{$use: question}, {$use: reply}, {$use: user}, {$use: reply}, {$use: follow-up}]}
    second-reply: {messages: [{$use: question}, {$use: reply}, {$use: follow-up}, {$use: assistant}, {$use: follow-up}]}
    system-before-history: {messages: [{$use: system}, {$use: question}, {$use: reply}, {$use: follow-up}]}
    system-before-a-round: {body: {$use: round, messages: [{$use: system}, {$use: question}, {$use: calling}, {$use: result}]}}
    user-before-a-round: {body: {$use: round, messages: [{$use: user}, {$use: calling}, {$use: result}]}}
    reply-after-a-round: {body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result}, {$use: assistant}, {$use: follow-up}]}}
    user-after-a-round: {body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result}, {$use: reply}, {$use: user}]}}
  let: &messages
    system: {role: system, content: {$use: content}}
    user: {role: user, content: {$use: content}}
    assistant: {role: assistant, content: {$use: content}}
    beside-call: {$use: calling, content: {$use: content}}
    filled-result: {$use: result, content: {$use: content}}
    second-call: {$use: calling, tool_calls: [{$use: other-call}]}
    two-calls: {$use: calling, tool_calls: [{$use: call}, {$use: other-call}]}
    body: {messages: {$use: messages}}

- id: turn-out-of-order
  rule: roles.counted
  tags: [variations]
  says: A message counts as a string and as text parts, also where users and replies do not take turns.
  models: one
  pattern: in-every-form
  may_refuse: true
  each:
    last-assistant: {messages: [{$use: question}, {$use: assistant}]}
    first-assistant: {messages: [{$use: assistant}, {$use: question}]}
    user-before-user: {messages: [{$use: user}, {$use: question}]}
    user-after-user: {messages: [{$use: question}, {$use: user}]}
    reply-after-reply: {messages: [{$use: question}, {$use: reply}, {$use: assistant}, {$use: follow-up}]}
    reply-before-a-call: {body: {$use: round, messages: [{$use: question}, {$use: assistant}, {$use: calling}, {$use: result}]}}
    user-after-a-result: {body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result}, {$use: user}]}}
  let: *messages

- id: developer
  rule: roles.developer
  tags: [variations]
  says: A developer message counts, as a string and as text parts.
  endpoint: tokenize
  models: one
  pattern: in-every-form
  let: {body: {messages: [{role: developer, content: {$use: content}}, {$use: question}]}}

- id: round
  rule: tools.history
  tags: [variations]
  says: The text beside a call, and a result, count as a string and as text parts.
  models: one
  pattern: in-every-form
  each:
    beside-a-call: {messages: [{$use: question}, {$use: beside-call}, {$use: result}]}
    beside-an-earlier-call: {messages: [{$use: question}, {$use: beside-call}, {$use: result}, {$use: reply}, {$use: follow-up}]}
    beside-a-second-call: {messages: [{$use: question}, {$use: second-call}, {$use: other-result}, {$use: beside-call}, {$use: result}]}
    result-of-a-call-without-text: {messages: [{$use: question}, {$use: calling, content: null}, {$use: filled-result}]}
    earlier-result: {messages: [{$use: question}, {$use: calling}, {$use: filled-result}, {$use: reply}, {$use: follow-up}]}
    result-before-a-second-call: {messages: [{$use: question}, {$use: calling}, {$use: filled-result}, {$use: second-call}, {$use: other-result}]}
  let: &rounds {<<: *messages, body: {$use: round, messages: {$use: messages}}}

- id: parallel-round
  rule: tools.history
  tags: [variations]
  says: With two calls in one turn, its text and each result count as a string and as text parts.
  models: one
  pattern: in-every-form
  may_refuse: true
  each:
    beside-the-calls: {messages: [{$use: question}, {$use: two-calls, content: {$use: content}}, {$use: result}, {$use: other-result}]}
    first-result: {messages: [{$use: question}, {$use: two-calls}, {$use: filled-result}, {$use: other-result}]}
    second-result: {messages: [{$use: question}, {$use: two-calls}, {$use: result}, {$use: other-result, content: {$use: content}}]}
    results-in-another-order: {messages: [{$use: question}, {$use: two-calls}, {$use: other-result}, {$use: filled-result}]}
  let: *rounds

- id: beside-reasoning
  rule: roles.counted
  says: The text of a turn that also has reasoning counts, as a string and as text parts.
  models: one
  tags: [provider, variations]
  pattern: in-every-form
  each:
    reply: {messages: [{$use: question}, {$use: assistant, reasoning_content: The timetable will say.}, {$use: follow-up}]}
    call: {messages: [{$use: question}, {$use: beside-call, reasoning_content: The timetable will say.}, {$use: result}]}
  let: *rounds

- id: beside-other-fields
  rule: roles.counted
  tags: [variations]
  says: A message with a name, or with the null fields that OpenAI's SDK sends back, counts as a string and as text parts.
  endpoint: tokenize
  models: one
  pattern: in-every-form
  may_refuse: true
  each:
    named-system: {messages: [{$use: system, name: harbour_master}, {$use: question}]}
    named-user: {messages: [{$use: user, name: passenger}]}
    named-reply: {messages: [{$use: question}, {$use: assistant, name: clerk}, {$use: follow-up}]}
    named-result: {messages: [{$use: question}, {$use: calling}, {$use: filled-result, name: tide_table}]}
    reply-with-nulls:
      messages:
        - {$use: question}
        - {$use: assistant, refusal: null, audio: null, function_call: null, tool_calls: null, reasoning_content: null, annotations: []}
        - {$use: follow-up}
    reply-with-no-calls: {messages: [{$use: question}, {$use: assistant, refusal: null, tool_calls: []}, {$use: follow-up}]}
    call-with-nulls: {messages: [{$use: question}, {$use: beside-call, refusal: null, function_call: null}, {$use: result}]}
  let: *rounds

- id: beside-an-empty-part
  rule: roles.counted
  says: An empty text part does not take the other parts with it.
  models: one
  tags: [provider, variations]
  pattern: counts-though-unusual
  may_refuse: true
  each:
    system: {messages: [{$use: system}, {$use: question}]}
    user: {messages: [{$use: user}]}
    reply: {messages: [{$use: question}, {$use: assistant}, {$use: follow-up}]}
    beside-a-call: {messages: [{$use: question}, {$use: beside-call}, {$use: result}]}
    result: {messages: [{$use: question}, {$use: calling}, {$use: filled-result}]}
  let:
    <<: *rounds
    content: [{type: text, text: ""}, {$use: part}, {type: text, text: ""}]
    ordinary: {$use: body, with: {content: {$use: passage}}}

- id: call-beside
  rule: tools.history
  tags: [variations]
  says: A call counts whatever form the text of its turn has.
  models: one
  pattern: counts-though-unusual
  each:
    one-part: {content: [{$use: lead-part}]}
    two-parts: {content: [{$use: lead-part}, {$use: lead-part}]}
  let: &long-call
    more: {}
    content: I will look it up.
    long-call: {$use: call, function: {name: tide_table, arguments: {$json: {harbour: {$use: passage}}}}}
    body:
      $use: round
      messages: [{$use: question}, {$use: more, role: assistant, content: {$use: content}, tool_calls: [{$use: long-call}]}, {$use: result}]
    ordinary: {$use: round-with-arguments, with: {arguments: {harbour: {$use: passage}}}}

- id: call-beside-little
  rule: tools.history
  says: A call counts though its turn has only white space or reasoning beside it.
  models: one
  tags: [provider, variations]
  pattern: counts-though-unusual
  may_refuse: true
  each:
    white-space: {content: "\n\n"}
    empty-part: {content: [{type: text, text: ""}]}
    only-reasoning: {content: null, more: {reasoning_content: The timetable will say.}}
  let: *long-call

- id: last-call
  rule: tools.history
  # llama-server, by its documented default, continues the text of a last assistant message and leaves out its calls.
  tags: [variations, provider]
  says: A call counts though its result has not come yet.
  models: one
  pattern: counts
  may_refuse: true
  let: {<<: *long-call, body: {$use: round, messages: [{$use: question}, {$use: calling, tool_calls: [{$use: long-call}]}]}}
