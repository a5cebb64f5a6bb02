# The points that the API leaves open and that move a count, each with its allowed readings.
# For each model and endpoint, the probe shows which reading the target takes; it is then held to that one.
# The first reading is the reference's. A reading that `skips` leaves such requests out of the exact comparison.

thinking:
  probe: {$use: chat}
  readings:
    default: {}
    disabled: {options: {enable_thinking: false, thinking: false, thinking_mode: disabled}}
    enabled: {options: {enable_thinking: true, thinking: true, thinking_mode: enabled}}
    effort-none: {options: {reasoning_effort: none, thinking_effort: null}}
    effort-minimal: {options: {reasoning_effort: minimal}}
    effort-low: {options: {reasoning_effort: low, thinking_effort: low}}
    effort-medium: {options: {reasoning_effort: medium, thinking_effort: medium, medium_effort: true}}
    effort-high: {options: {reasoning_effort: high, thinking_effort: high}}
    effort-xhigh: {options: {reasoning_effort: xhigh}}
    effort-max: {options: {reasoning_effort: max, thinking_effort: max}}

reply-opening:
  models: Kimi-K3*
  probe: {$use: chat}
  readings:
    counted: {}
    left-out: {uncounted_ending: 3}

long-runs:
  models: Kimi-*
  probe: {messages: [{role: user, content: {$repeat: {text: harbour, times: 11000}}}]}
  readings:
    cut: {}
    whole: {uncut: true}

spellings-in-text:
  probe: {text: {$use: special-spellings}}
  readings:
    token: {}
    plain: {plain_text: true}

spellings-in-messages:
  probe: {messages: [{role: user, content: {$use: special-spellings}}]}
  readings:
    as-the-encoder: {}
    plain: {spellings: plain}
    token: {spellings: token}

parts:
  probe: {messages: [{role: user, content: &parts [{type: text, text: ferr}, {type: text, text: "ies."}, {type: text, text: "7"}, {type: text, text: "7 "}, {type: text, text: tides}, {$times: {count: 9, items: [{type: text, text: the}]}}]}]}
  readings:
    as-the-template: {}
    nothing: {join: {user: "", assistant: ""}}
    newline: {join: {user: "\n", assistant: "\n"}}
    blank-line: {join: {user: "\n\n", assistant: "\n\n"}}
    space: {join: {user: " ", assistant: " "}}

assistant-parts:
  probe: {messages: [{$use: question}, {role: assistant, content: *parts}, {$use: follow-up}]}
  readings:
    as-user-parts: {}
    nothing: {join: {assistant: ""}}
    newline: {join: {assistant: "\n"}}
    blank-line: {join: {assistant: "\n\n"}}
    space: {join: {assistant: " "}}

system-parts:
  probe: {messages: [{role: system, content: *parts}, {$use: question}]}
  readings:
    as-the-template: {}
    nothing: {join: {system: ""}}
    newline: {join: {system: "\n"}}
    blank-line: {join: {system: "\n\n"}}
    space: {join: {system: " "}}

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
    as-sent: {}
    sorted: {sort: tools}
    functions-sorted: {sort: functions}
    schemas-sorted: {sort: schemas}

result-names:
  probe: &plain-round
    $use: round
    messages: [{$use: question}, {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: "{}"}}]}, {$use: result}]
  readings:
    as-sent: {}
    from-the-call: {name_results: true}

call-without-text:
  probe:
    $use: round
    messages: [{$use: question}, {role: assistant, content: null, tool_calls: [{$use: call, function: {name: tide_table, arguments: "{}"}}]}, {$use: result}]
  readings:
    empty-text: {}
    no-text-unless-sent: {no_text: unless-sent}
    no-text: {no_text: always}

# A string is allowed only where the template prints it as it is. Elsewhere it is encoded twice, which is a fault.
arguments:
  probe:
    $use: round
    messages:
      - {$use: question}
      - $use: calling
        tool_calls: [{$use: call, function: {name: tide_table, arguments: '{"port":  "Brést 潮", "days": [1,2, {"z": true,"a": "x!"}],"at": 7}'}}]
      - {$use: result}
  readings:
    object: {}
    sorted-object: {sort_arguments: true}
    string-as-sent: {arguments: as-sent}
    spaced-string: {arguments: {}}
    packed-string: {arguments: {separators: [",", ":"]}}
    escaped-string: {arguments: {ensure_ascii: true}}
    escaped-packed-string: {arguments: {ensure_ascii: true, separators: [",", ":"]}}
    sorted-string: {sort_arguments: true, arguments: {}}
    sorted-packed-string: {sort_arguments: true, arguments: {separators: [",", ":"]}}

result-parts:
  probe:
    <<: *plain-round
    messages: [{$use: question}, {$use: calling}, {$use: result, content: *parts}]
  readings:
    as-the-template: {}
    nothing: {join: {tool: ""}}
    newline: {join: {tool: "\n"}}
    blank-line: {join: {tool: "\n\n"}}
    space: {join: {tool: " "}}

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
    as-the-template: {}
    dropped: {drop_thinking: true}
    kept: {options: {clear_thinking: false, truncate_history_thinking: false, preserve_thinking: true, preserved_thinking: true}}
    other: {skips: thinking}

last-assistant:
  probe: {messages: [{$use: question}, {$use: reply}]}
  readings:
    new-reply: {}
    no-new-reply: {last_assistant: closed}
    other: {skips: last-assistant}
