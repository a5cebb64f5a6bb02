# Where the API leaves a choice, a server may take either side. Both of its endpoints should take the same one.

- id: reasoning
  rule: parity.endpoints
  tags: [variations]
  says: Earlier reasoning is kept on both endpoints, or dropped on both.
  endpoint: tokenize
  pattern: on-both-endpoints
  each:
    in-a-round: {messages: [{$use: question}, {$use: calls, reasoning_content: {$words: 20}}, {$use: result}]}
    in-an-earlier-turn:
      messages:
        - {$use: question}
        - {$use: calls, reasoning_content: {$words: 20}}
        - {$use: result}
        - {$use: reply, reasoning_content: {$words: 60}}
        - {$use: follow-up}
  let: &round
    calls: {$use: calling, tool_calls: [{$use: bare-call}]}
    parts: [{type: text, text: ferr}, {type: text, text: ies.}, {type: text, text: "7 "}, {$times: {count: 9, items: [{type: text, text: the}]}}]
    body: {$use: round, messages: {$use: messages}}

- id: choice
  rule: parity.endpoints
  tags: [variations]
  says: Both endpoints treat this conversation alike.
  endpoint: tokenize
  models: one
  pattern: on-both-endpoints
  each:
    reasoning-without-tools: {body: {messages: [{$use: question}, {$use: reply, reasoning_content: {$words: 20}}, {$use: follow-up}]}}
    reasoning-beside-a-call-without-text: {messages: [{$use: question}, {$use: calls, content: null, reasoning_content: {$words: 20}}, {$use: result}]}
    parts-in-system: {messages: [{role: system, content: {$use: parts}}, {$use: question}]}
    parts-in-a-reply: {messages: [{$use: question}, {role: assistant, content: {$use: parts}}, {$use: follow-up}]}
    parts-beside-a-call: {messages: [{$use: question}, {$use: calls, content: {$use: parts}}, {$use: result}]}
    parts-in-a-result: {messages: [{$use: question}, {$use: calls}, {$use: result, content: {$use: parts}}]}
    one-part-in-a-result: {messages: [{$use: question}, {$use: calls}, {$use: result, content: [{$use: lead-part}]}]}
    call-without-text: {messages: [{$use: question}, {$use: calls, content: null}, {$use: result}]}
    special-spellings: {messages: [{role: system, content: {$use: special-spellings}}, {role: user, content: {$use: special-spellings}}]}
    special-spellings-in-a-result: {messages: [{$use: question}, {$use: calls}, {$use: result, content: {$use: special-spellings}}]}
    outer-white-space:
      messages:
        - {role: system, content: &spaced "\n \t\n Be brief. \n\t \n"}
        - {role: user, content: *spaced}
        - {$use: calls, content: *spaced}
        - {$use: result, content: *spaced}
    key-order:
      parameters:
        type: object
        required: [to]
        properties:
          to: {type: string, enum: [Brest], description: "Where?"}
          days: {type: integer, minimum: 1, description: Days, default: 3}
          bags: {type: array, items: {type: boolean}}
      body: {$use: chat-with-parameters}
    schema-keywords:
      parameters:
        $schema: "https://json-schema.org/draft/2020-12/schema"
        title: Trip
        type: object
        properties: {to: {$ref: "#/$defs/Port"}, day: {type: [string, "null"], format: date, description: "潮汐 <&> é/"}}
        $defs: {Port: {type: string, minLength: 1}}
        additionalProperties: false
      body: {$use: chat-with-parameters}
  let: *round

- id: choice-or-refusal
  rule: parity.endpoints
  tags: [variations]
  says: Both endpoints treat this conversation alike, if they count it.
  endpoint: tokenize
  models: one
  pattern: on-both-endpoints
  may_refuse: true
  each:
    last-assistant: {body: {messages: [{$use: question}, {$use: reply}]}}
    last-assistant-with-reasoning: {body: {messages: [{$use: question}, {$use: reply, reasoning_content: {$words: 20}}]}}
    same-role-twice: {body: {messages: [{$use: question}, {$use: follow-up}, {$use: reply}, {$use: reply}, {$use: follow-up}]}}
    later-system: {body: {messages: [{$use: question}, {$use: reply}, {role: system, content: {$words: 20}}, {$use: follow-up}]}}
    empty-result: {messages: [{$use: question}, {$use: calls}, {$use: result, content: ""}]}
    user-after-a-result: {messages: [{$use: question}, {$use: calls}, {$use: result}, {$use: follow-up}]}
    two-calls: {messages: [{$use: question}, {$use: calls, tool_calls: [{$use: bare-call}, {$use: bare-call, id: call00002}]}, {$use: result}, {$use: other-result}]}
    tool-without-description: {body: {$use: chat, tools: [{type: function, function: {name: pick, parameters: {$use: schema}}}]}}
  let: *round

- id: arguments
  rule: parity.endpoints
  tags: [variations]
  says: The order of a call's arguments, and their letters beyond ASCII, are treated alike on both endpoints.
  endpoint: tokenize
  models: one
  let:
    body: {$use: round, messages: [{$use: question}, {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$use: text}}}]}, {$use: result}]}
    spaced: '{"port": "Brést 潮", "days": [1, 2, {"z": true, "a": "x!"}], "at": 7}'
  requests:
    count_tokens: {$use: body, with: {text: {$use: spaced}}, $http: {endpoint: count_tokens}}
    spaced-on-tokenize: {$use: body, with: {text: {$use: spaced}}}
    packed-on-tokenize: {$use: body, with: {text: '{"port":"Brést 潮","days":[1,2,{"z":true,"a":"x!"}],"at":7}'}}
  expect:
    - among: {of: count_tokens, in: [spaced-on-tokenize, packed-on-tokenize]}
