# Values that any case takes with {$use: name}. A snippet may itself use names that the case supplies.

question: {role: user, content: When does the ferry leave?}
reply: {role: assistant, content: It leaves at noon.}
follow-up: {role: user, content: And when does it return?}
chat: {messages: [{$use: question}]}
user-turn: {messages: [{role: user, content: {$use: passage}}]}
bare-text: {text: {$use: passage}}
part: {type: text, text: {$use: passage}}
lead-part: {type: text, text: Look at this.}

schema: {type: object, properties: {harbour: {type: string}}, required: [harbour]}
tool: {type: function, function: {name: tide_table, description: Gives the tides of a harbour, parameters: {$use: schema}}}
other-tool: {type: function, function: {name: timetable, description: Gives the sailings of a harbour, parameters: {$use: schema}}}
# Some templates insist on call ids of nine letters and digits.
call: {id: call00001, type: function, function: {name: tide_table, arguments: '{"harbour": "Brest"}'}}
calling: {role: assistant, content: I will look it up., tool_calls: [{$use: call}]}
result: {role: tool, tool_call_id: call00001, content: High water is at six.}
round: {tools: [{$use: tool}], messages: [{$use: question}, {$use: calling}, {$use: result}]}
other-call: {$use: call, id: call00002}
other-result: {$use: result, tool_call_id: call00002}
# Empty arguments are spelt alike in both formats, whether a server passes them on as text or as an object.
bare-call: {$use: call, function: {name: tide_table, arguments: "{}"}}
tool-with-parameters: {type: function, function: {name: pick, description: Picks one, parameters: {$use: parameters}}}
chat-with-parameters: {$use: chat, tools: [{$use: tool-with-parameters}]}
round-with-arguments:
  $use: round
  messages:
    - {$use: question}
    - {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {$use: arguments}}}}]}
    - {$use: result}
described-string: {type: string, description: {$use: passage}}

anthropic-tool: {name: tide_table, description: Gives the tides of a harbour, input_schema: {$use: schema}}
tool-use: {type: tool_use, id: call00001, name: tide_table, input: {harbour: Brest}}
using: {role: assistant, content: [{$use: tool-use}]}
tool-result: {type: tool_result, tool_use_id: call00001, content: High water is at six.}
thinking-block: {type: thinking, thinking: The timetable will say., signature: c2lnbmF0dXJl}
text-document: {type: document, source: {type: text, media_type: text/plain, data: {$use: passage}}}
search-result: {type: search_result, source: "https://pages.invalid/tides", title: Tides, content: [{$use: part}]}
# A round in the Messages format, with the blocks of the `turn` that calls and of the one that brings the `results`.
round-of-blocks:
  tools: [{$use: anthropic-tool}]
  messages: [{$use: question}, {role: assistant, content: {$use: turn}}, {role: user, content: {$use: results}}]
reply-of-blocks: {messages: [{$use: question}, {role: assistant, content: {$use: turn}}, {$use: follow-up}]}

# The only special spellings that a request with a determined count may hold.
special-spellings: "a<|endoftext|>b<|im_end|>c</s>d[EOS]e<|end_message|>f<|end_of_msg|>g[e~[h〈|EOS|〉i<｜end▁of▁sentence｜>j<|eot_id|>k"

# Each line ends in white space that tokenizers keep together, across the line end.
spaced-lines: "tide \n  \nlantern\n\nsea harbour.\n\nbuoy sea buoy\r\n\r\nsea lantern\n    \nferry pier quay;\n\n\nferry \n \n"

encoding: png
padding: 0
small-image: {$image: {size: [28, 28]}}
image-turn: {messages: [{role: user, content: [{$use: lead-part}, {$use: image}]}]}
image-result:
  tools: [{$use: tool}]
  messages:
    - {$use: question}
    - {$use: calling}
    - {role: tool, tool_call_id: call00001, content: [{$use: lead-part}, {$use: image}]}

# What $words draws from.
vocabulary: >-
  harbour ferry tide morning weather stone window garden bridge market winter summer letter answer river island
  captain anchor lantern orchard meadow pebble thunder kettle ribbon saddle copper violet distant quiet narrow
  heavy bright carried opened followed counted waited mended painted under beyond between slowly often never
