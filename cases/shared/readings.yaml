# The points that the API leaves open and that move a count, each with its allowed readings.
# For each model and route, the probe shows which reading the target takes; it is then held to that one.
# The first reading is the reference's. A reading that `skips` leaves such requests out of the exact comparison.
# A point moves chats, unless `moves` says otherwise. One that goes `by_format` may differ between two request formats.
# After any change but to `says`, make the recorded counts again (docs/exact.md).

thinking:
  probe: {$use: chat}
  readings:
    default: {says: thinking is as the template's default}
    disabled: {says: thinking is off, options: {enable_thinking: false, thinking: false, thinking_mode: disabled}}
    enabled: {says: thinking is on, options: {enable_thinking: true, thinking: true, thinking_mode: enabled}}
    effort-none: {says: the thinking effort is none, options: {reasoning_effort: none, thinking_effort: null}}
    effort-minimal: {says: the thinking effort is minimal, options: {reasoning_effort: minimal}}
    effort-low: {says: the thinking effort is low, options: {reasoning_effort: low, thinking_effort: low}}
    effort-medium: {says: the thinking effort is medium, options: {reasoning_effort: medium, thinking_effort: medium, medium_effort: true}}
    effort-high: {says: the thinking effort is high, options: {reasoning_effort: high, thinking_effort: high}}
    effort-xhigh: {says: the thinking effort is xhigh, options: {reasoning_effort: xhigh}}
    effort-max: {says: the thinking effort is max, options: {reasoning_effort: max, thinking_effort: max}}

reply-opening:
  models: Kimi-K3*
  probe: {$use: chat}
  readings:
    counted: {says: the reply's three opening tokens count}
    left-out: {says: the reply's three opening tokens do not count, uncounted_ending: 3}

long-runs:
  moves: [texts, chats]
  models: Kimi-*
  probe: {messages: [{role: user, content: {$repeat: {text: harbour, times: 11000}}}]}
  readings:
    cut: {says: long texts are cut as Moonshot cuts them}
    whole: {says: long texts are encoded uncut, uncut: true}

spellings-in-text:
  moves: [texts]
  probe: {text: {$use: special-spellings}}
  readings:
    token: {says: a special token's spelling in a text is that token}
    plain: {says: a special token's spelling in a text is plain text, plain_text: true}

spellings-in-messages:
  moves: [texts, chats]
  probe: {messages: [{role: user, content: {$use: special-spellings}}]}
  readings:
    as-the-encoder: {says: a special token's spelling in a message is read as by the model's own encoder}
    plain: {says: a special token's spelling in a message is plain text, spellings: plain}
    token: {says: a special token's spelling in a message is that token, spellings: token}

parts:
  probe: {messages: [{role: user, content: &parts [{type: text, text: ferr}, {type: text, text: "ies."}, {type: text, text: "7"}, {type: text, text: "7 "}, {type: text, text: tides}, {$times: {count: 9, items: [{type: text, text: the}]}}]}]}
  readings:
    as-the-template: {says: text parts are joined as the template joins them}
    nothing: {says: text parts are joined by nothing, join: {user: "", assistant: ""}}
    newline: {says: text parts are joined by a newline, join: {user: "\n", assistant: "\n"}}
    blank-line: {says: text parts are joined by a blank line, join: {user: "\n\n", assistant: "\n\n"}}
    space: {says: text parts are joined by a space, join: {user: " ", assistant: " "}}

assistant-parts:
  probe: {messages: [{$use: question}, {role: assistant, content: *parts}, {$use: follow-up}]}
  readings:
    as-user-parts: {says: an assistant's text parts are joined as a user's are}
    nothing: {says: an assistant's text parts are joined by nothing, join: {assistant: ""}}
    newline: {says: an assistant's text parts are joined by a newline, join: {assistant: "\n"}}
    blank-line: {says: an assistant's text parts are joined by a blank line, join: {assistant: "\n\n"}}
    space: {says: an assistant's text parts are joined by a space, join: {assistant: " "}}

system-parts:
  probe: {messages: [{role: system, content: *parts}, {$use: question}]}
  readings:
    as-the-template: {says: a system message's text parts are joined as the template joins them}
    nothing: {says: a system message's text parts are joined by nothing, join: {system: ""}}
    newline: {says: a system message's text parts are joined by a newline, join: {system: "\n"}}
    blank-line: {says: a system message's text parts are joined by a blank line, join: {system: "\n\n"}}
    space: {says: a system message's text parts are joined by a space, join: {system: " "}}

key-order:
  probe:
    messages: [{$use: question}]
    tools:
      - type: function
        function:
          name: plan
          description: "Plans a trip!"
          parameters:
            type: object
            required: [to]
            properties:
              to: {type: string, enum: [Brest], description: "Where?"}
              days: {type: integer, minimum: 1, description: Days, default: 3}
              bags: {type: array, items: {type: boolean}}
  readings:
    as-sent: {says: a tool's keys keep their order}
    sorted: {says: a tool's keys are sorted, sort: tools}
    functions-sorted: {says: the keys of a tool's function are sorted, sort: functions}
    schemas-sorted: {says: the keys of a tool's schema are sorted, sort: schemas}

result-names:
  probe: &plain-round
    $use: round
    messages: [{$use: question}, {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: "{}"}}]}, {$use: result}]
  readings:
    as-sent: {says: a tool result is given no name}
    from-the-call: {says: a tool result is given its call's name, name_results: true}

call-without-text:
  by_format: true
  probe:
    $use: round
    messages: [{$use: question}, {role: assistant, content: null, tool_calls: [{$use: call, function: {name: tide_table, arguments: "{}"}}]}, {$use: result}]
  readings:
    empty-text: {says: a call without text gets an empty text}
    no-text-unless-sent: {says: a call without text gets none unless it was sent, no_text: unless-sent}
    no-text: {says: a call without text gets none, no_text: always}

# A string is allowed only where the template prints it as it is. Elsewhere it is encoded twice, which is a fault.
arguments:
  by_format: true
  probe:
    $use: round
    messages:
      - {$use: question}
      - $use: calling
        tool_calls: [{$use: call, function: {name: tide_table, arguments: '{"port":  "Brést 潮", "days": [1,2, {"z": true,"a": "x!"}],"at": 7}'}}]
      - {$use: result}
  readings:
    object: {says: call arguments are an object}
    sorted-object: {says: call arguments are sorted by key, sort_arguments: true}
    string-as-sent: {says: call arguments stay the string that was sent, arguments: as-sent}
    spaced-string: {says: call arguments are written as spaced JSON, arguments: {}}
    packed-string: {says: call arguments are written as packed JSON, arguments: {separators: [",", ":"]}}
    escaped-string: {says: call arguments are written as ASCII JSON, arguments: {ensure_ascii: true}}
    escaped-packed-string: {says: call arguments are written as packed ASCII JSON, arguments: {ensure_ascii: true, separators: [",", ":"]}}
    sorted-string: {says: call arguments are written as sorted JSON, sort_arguments: true, arguments: {}}
    sorted-packed-string: {says: call arguments are written as sorted and packed JSON, sort_arguments: true, arguments: {separators: [",", ":"]}}

result-parts:
  probe:
    <<: *plain-round
    messages: [{$use: question}, {$use: calling}, {$use: result, content: *parts}]
  readings:
    as-the-template: {says: a tool result's text parts are joined as the template joins them}
    nothing: {says: a tool result's text parts are joined by nothing, join: {tool: ""}}
    newline: {says: a tool result's text parts are joined by a newline, join: {tool: "\n"}}
    blank-line: {says: a tool result's text parts are joined by a blank line, join: {tool: "\n\n"}}
    space: {says: a tool result's text parts are joined by a space, join: {tool: " "}}

earlier-thinking:
  probe:
    $use: round
    messages:
      - {$use: question}
      - {$use: reply, reasoning_content: The timetable says noon.}
      - {$use: follow-up}
      - {$use: calling, reasoning_content: "The tide decides that, so I had better look it up first."}
      - {$use: result}
  readings:
    as-the-template: {says: earlier reasoning counts wherever the template keeps it}
    dropped: {says: earlier reasoning (reasoning_content) is dropped even in a tool round, drop_thinking: true}
    kept: {says: all earlier reasoning is kept, options: {clear_thinking: false, truncate_history_thinking: false, preserve_thinking: true, preserved_thinking: true}}
    other: {says: earlier reasoning is kept or dropped by a rule of the server's own, skips: thinking}

last-assistant:
  probe: {messages: [{$use: question}, {$use: reply}]}
  readings:
    new-reply: {says: a new reply opens after a last assistant message}
    no-new-reply: {says: no new reply opens after a last assistant message, last_assistant: closed}
    other: {says: a last assistant message is laid out in a way of the server's own, skips: last-assistant}
