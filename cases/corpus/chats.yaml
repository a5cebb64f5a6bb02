# Conversations that take each branch of a chat template: group, then name. Exact counts and baselines both use them.
# Baselines keep counts by these names, so a conversation is never changed or removed: add a new one.

plain:
  hello: {messages: [{role: user, content: Hello}]}
  question: {$use: chat}
  in-order: {messages: [{role: user, content: the people of the world have been waiting for something important}]}
  scrambled: {messages: [{role: user, content: hte lpoepe fo eht dlrwo avhe ebne gitnawi rfo nmhtgseoi tropmnati}]}
  padded: {messages: [{role: user, content: "\n  When does it leave?  \n\n"}]}
  scripts: {messages: [{role: user, content: "De\u0301ja\u0300 vu: 潮汐表, прилив, 🌊 \uFB01ne\r\n<b>&\"'/"}]}
  long: {messages: [{role: user, content: {$words: 9000}}]}
system:
  short: {messages: [{role: system, content: Be brief.}, {$use: question}]}
  padded: {messages: [{role: system, content: "\n  Be brief.  \n\n"}, {$use: question}]}
  long: {messages: [{role: system, content: {$words: 200}}, {$use: question}]}
  bare-word: {messages: [{role: system, content: "1st"}, {$use: question}]}
  developer: {messages: [{role: developer, content: Be brief.}, {$use: question}]}
later-system:
  second: {messages: [{role: system, content: Be brief.}, {role: system, content: Be kind.}, {$use: question}]}
  midway: {messages: [{$use: question}, {$use: reply}, {role: system, content: Be brief.}, {$use: follow-up}]}
history:
  one-reply: {messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}
  padded-reply: {messages: [{$use: question}, {role: assistant, content: "\n  At noon.  \n\n"}, {$use: follow-up}]}
  bare-word: {messages: [{$use: question}, {role: assistant, content: "12"}, {role: user, content: thanks}]}
  many-replies: {messages: [{$times: {count: 12, items: [{$use: question}, {$use: reply}]}}, {$use: follow-up}]}
  last-reply: {messages: [{$use: question}, {$use: reply}]}
same-role:
  users: {messages: [{$use: question}, {$use: follow-up}]}
  assistants: {messages: [{$use: question}, {$use: reply}, {$use: reply}, {$use: follow-up}]}
names:
  user: {messages: [{$use: question, name: passenger}]}
parts:
  user: {messages: [{role: user, content: &parts [{type: text, text: The fer}, {type: text, text: "ry left."}, {type: text, text: " When?\n"}]}]}
  system: {messages: [{role: system, content: *parts}, {$use: question}]}
  assistant: {messages: [{$use: question}, {role: assistant, content: *parts}, {$use: follow-up}]}
thinking:
  earlier: {messages: [{$use: question}, {$use: reply, reasoning_content: The timetable says noon.}, {$use: follow-up}]}
  last: {messages: [{$use: question}, {$use: reply, reasoning_content: The timetable says noon.}]}
  in-text: {messages: [{$use: question}, {role: assistant, content: "<think>\nThe timetable says noon.\n</think>\n\nAt noon."}, {$use: follow-up}]}
images:
  inline: {$use: image-turn, with: {image: {$image: {size: [309, 85]}}}}
  linked: {$use: image-turn, with: {image: {$image: {url: "https://images.invalid/harbour.png"}}}}
tools:
  one: {$use: chat, tools: [{$use: tool}]}
  ten:
    $use: chat
    tools: [{$times: {count: 10, items: [{type: function, function: {name: {$join: [tool_, {$use: index}]}, description: One of ten, parameters: {$use: schema}}}]}}]
  escapable:
    $use: chat
    tools:
      - type: function
        function:
          name: translate
          description: "  Traduit 潮汐 and/or <b>&</b> 'it' \"so\" 🌊\nin two lines  "
          parameters: {type: object, properties: {mode: {type: string, enum: [é/è, <潮>], description: Où & <quand>/'là'}}}
  keywords:
    $use: chat
    tools:
      - type: function
        function:
          name: book
          description: Books a crossing
          parameters:
            type: object
            properties:
              who: {$ref: "#/$defs/Person"}
              seats: {type: integer, minimum: 1, maximum: 9, default: 2}
              deck: {anyOf: [{type: string, enum: [upper, lower]}, {type: "null"}]}
              bags: {type: array, items: {type: number, description: Kilos}, maxItems: 3}
              note: {type: [string, "null"]}
            required: [who]
            additionalProperties: false
            $defs: {Person: {type: object, properties: {name: {type: string, minLength: 1}}, required: [name]}}
  annotations:
    $use: chat
    tools:
      - type: function
        function:
          name: book
          description: Books a crossing
          parameters: {$schema: "https://json-schema.org/draft/2020-12/schema", title: Booking, type: object, properties: {day: {title: Day, type: string, format: date}}}
  no-parameters: {$use: chat, tools: [{type: function, function: {name: now, description: Gives the time, parameters: {type: object, properties: {}}}}]}
  no-description: {$use: chat, tools: [{type: function, function: {name: now, parameters: {$use: schema}}}]}
  loose-schemas:
    $use: chat
    tools:
      - type: function
        function:
          name: mcp__harbour-office__listBerths_v2
          description: Lists berths
          parameters: {type: object, properties: {tags: {type: array}, extra: {type: object}, any: {}, type: {type: string}, items: {const: 1.5}}}
  strict: {$use: chat, tools: [{type: function, function: {name: tide_table, description: Gives the tides, parameters: {$use: schema}, strict: true}}]}
system-with-tools:
  short: {tools: [{$use: tool}], messages: [{role: system, content: Be brief.}, {$use: question}]}
history-with-tools:
  one-reply: {tools: [{$use: tool}], messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}
calls:
  with-text: {$use: round, messages: [{$use: question}, {$use: calling}]}
  without-text: {$use: round, messages: [{$use: question}, &bare {role: assistant, content: null, tool_calls: [{$use: call}]}]}
  parallel: {$use: round, messages: [{$use: question}, &two {$use: calling, tool_calls: [{$use: call}, {$use: call, id: call00002}]}]}
  # With one name alone, a change next to it may count the same by luck.
  common-name:
    tools: [&weather {type: function, function: {name: get_weather, description: get the weather, parameters: {type: object, properties: {location: {type: string}}}}}]
    messages:
      - {$use: question}
      - &asking {role: assistant, content: checking, tool_calls: [{$use: call, function: {name: get_weather, arguments: {$json: {location: "75001"}}}}]}
  every-type:
    $use: round
    messages:
      - {$use: question}
      - &typed
        $use: calling
        tool_calls:
          - $use: call
            function:
              name: tide_table
              arguments: {$json: {port: "Brést 潮 <&>/\n\"x\"", days: 3, depth: 1.5, exact: true, via: null, stops: [a, 2], boat: {name: Île, crew: []}}}
results:
  round: {$use: round}
  without-text: {$use: round, messages: [{$use: question}, *bare, {$use: result}]}
  empty-text: {$use: round, messages: [{$use: question}, {$use: calling, content: ""}, {$use: result}]}
  every-type: {$use: round, messages: [{$use: question}, *typed, {$use: result, content: '{"high": "06:12", "潮": [1, 2]}'}]}
  odd-argument-names:
    $use: round
    messages:
      - {$use: question}
      - {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {.env: a, ./file: b, -v: c, "a&b": d, "x.": e}}}}]}
      - {$use: result}
  crlf: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: "high\r\nsix \r\n\r\n\tlow 7\r\n  \r\nnoon"}]}
  padded: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: "\n  At six.  \n\n"}]}
  parts: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: *parts}]}
  empty: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: ""}]}
  parallel: {$use: round, messages: [{$use: question}, *two, {$use: result}, {$use: result, tool_call_id: call00002, content: Low at noon.}]}
  answered: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result}, {$use: reply}, {$use: follow-up}]}
  common-name: {tools: [*weather], messages: [{$use: question}, *asking, {$use: result, content: "18"}]}
  paths:
    tools: [{type: function, function: {name: read, description: "Reads a/b/c, and/or </p>", parameters: {type: object, properties: {files: {type: array, items: {enum: [/usr/local/bin, ./src/main.py]}}}}}}]
    messages:
      - {$use: question}
      - {$use: calling, tool_calls: [{$use: call, function: {name: read, arguments: {$json: {files: [/usr/local/bin, "https://ferries.invalid/a/b?x=<1>&y='é'"]}}}}]}
      - {$use: result}
  makers-ids:
    tools: [{type: function, function: {name: WebFetch, description: Fetches a page, parameters: {$use: schema}}}]
    messages:
      - {$use: question}
      - {$use: calling, tool_calls: [{id: "functions.WebFetch:0", type: function, function: &fetch {name: WebFetch, arguments: '{"harbour": "Brest"}'}}]}
      - {$use: result, tool_call_id: "functions.WebFetch:0"}
      - {$use: calling, tool_calls: [{id: toolu_01A09q90qw90lq917835lq9, type: function, function: *fetch}]}
      - {$use: result, tool_call_id: toolu_01A09q90qw90lq917835lq9}
  long-id:
    $use: round
    messages:
      - {$use: question}
      - {$use: calling, tool_calls: [{$use: call, id: &long-id "call_3f9c1e7a-52b4-4d08-9a61-c0de7b2f8e45|fc.tide_table:12"}]}
      - {$use: result, tool_call_id: *long-id}
  text-as-one-part:
    $use: round
    messages:
      - {$use: question}
      - {$use: calling, content: [{type: text, text: I will look it up.}]}
      - {$use: result, content: [{type: text, text: High water is at six.}]}
  twice-without-text:
    $use: round
    messages:
      - {$use: question}
      - *bare
      - {$use: result}
      - {role: assistant, tool_calls: [{$use: call, id: call00002}]}
      - {$use: result, tool_call_id: call00002}
  without-tools: {messages: [{$use: question}, {$use: calling}, {$use: result}]}
thinking-in-a-round:
  current: {$use: round, messages: [{$use: question}, {$use: calling, reasoning_content: The table will say.}, {$use: result}]}
  earlier: {$use: round, messages: [{$use: question}, {$use: calling, reasoning_content: The table will say.}, {$use: result}, {$use: reply}, {$use: follow-up}]}
